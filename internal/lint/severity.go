package lint

// Severity is how much harm a finding means. Higher is worse.
type Severity uint8

const (
	// Off is the severity of a rule that does not run.
	Off Severity = iota
	// Note is worth knowing. It is hidden by default and never fixed.
	Note
	// Warning means real harm on some later event.
	Warning
	// Error means harm as soon as the manifests are applied, or despite a marker.
	Error
	// Never is a threshold that no finding reaches.
	Never
)

// String returns the severity as flags, config and reports spell it.
func (s Severity) String() string {
	return [...]string{"off", "note", "warning", "error", "never"}[s]
}
