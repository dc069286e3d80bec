package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
)

// GitHub rejects a file that passes its limits on results and descriptions,
// and shows no more than ten locations of a result.
const (
	maxResults     = 25_000
	maxDescription = 1_020
	maxRelated     = 9
	maxMessage     = 4_000
)

// fingerprintKey is ours. GitHub's own key is left for its upload action to fill in.
const fingerprintKey = "prunelint/v1"

// sarifText keeps text from being read as a link or a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func inSARIF(text string) string { return sarifText.Replace(Plain(clip(text, maxMessage))) }

func writeSARIF(w io.Writer, r *Report, opts Options) error {
	driver := sarif.NewToolComponent().WithName("prunelint").WithVersion(opts.Version).WithRules(collect.Map(opts.Rules, sarifRule))
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	notify := func(level, text string, at Location) {
		notification := sarif.NewNotification().WithLevel(level).WithMessage(sarif.NewTextMessage(inSARIF(text)))
		if at.File != "" {
			notification.AddLocation(sarifLocation(at))
		}
		invocation.AddToolExecutionNotification(notification)
	}
	for _, gap := range r.unchecked() {
		notify("warning", "Not checked: "+gap.Reason, gap.Location)
	}
	for _, notice := range r.Change.notices() {
		notify("note", notice, Location{})
	}
	findings := r.shown(opts)
	if len(findings) > maxResults {
		notify("warning", fmt.Sprintf("Only the %d most severe of %d findings are listed, as GitHub takes no more. --format json has them all.",
			maxResults, len(findings)), Location{})
		findings = worstFirst(findings)[:maxResults]
	}

	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind("unicodeCodePoints").AddInvocation(invocation)
	for _, f := range findings {
		index := slices.IndexFunc(opts.Rules, func(rule lint.Rule) bool { return rule.Name == f.Rule })
		run.Results = append(run.Results, sarifResult(f).WithRuleIndex(index))
	}
	return writePruned(w, sarif.NewReport().AddRun(run))
}

func sarifRule(rule lint.Rule) *sarif.ReportingDescriptor {
	text := func(s string) *sarif.MultiformatMessageString { return sarif.NewMultiformatMessageString().WithText(s) }
	summary, level := clip(rule.Summary, maxDescription), rule.Severity.String()

	properties := sarif.NewPropertyBag()
	properties.Tags = []string{"kubernetes", string(rule.Pack)}
	properties.Properties = sarif.Properties{"precision": "high", "problem.severity": level}
	if rule.Severity == lint.Note {
		properties.Properties["problem.severity"] = "recommendation"
	}
	return sarif.NewReportingDescriptor().WithID(string(rule.Name)).WithName(string(rule.Name)).
		WithShortDescription(text(summary)).WithFullDescription(text(summary)).WithHelp(text(rule.Page).WithMarkdown(rule.Page)).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level)).WithProperties(properties)
}

func sarifResult(f *Finding) *sarif.Result {
	result := sarif.NewResult().WithRuleID(string(f.Rule)).WithLevel(f.Severity.String()).
		WithPartialFingerprints(map[string]string{fingerprintKey: f.Fingerprint}).AddLocation(sarifLocation(f.Location))

	// GitHub shows a related location only where the message links to it.
	var links []string
	for _, related := range f.Related {
		if related.Location.File == "" || len(links) == maxRelated {
			continue
		}
		id, text := len(links)+1, inSARIF(cmp.Or(related.text(), related.Location.String()))
		result.AddRelatedLocation(sarifLocation(related.Location).WithID(id).WithMessage(sarif.NewTextMessage(text)))
		links = append(links, fmt.Sprintf("[%s](%d)", strings.TrimSuffix(text, "."), id))
	}
	message := inSARIF(f.text())
	if len(links) > 0 {
		message += " See: " + strings.Join(links, "; ") + "."
	}
	result.WithMessage(sarif.NewTextMessage(message))

	if f.hasFix() && len(f.Fix.Replacements) > 0 {
		result.Fixes = append(result.Fixes, sarifFix(f.Fix))
	}
	return result
}

func sarifFix(fix *Fix) *sarif.Fix {
	description := fix.Title
	if fix.Risk != "" {
		description += " (unsafe: " + fix.Risk + ")"
	}
	out := sarif.NewFix().WithDescription(sarif.NewTextMessage(inSARIF(description)))
	for _, inFile := range collect.GroupBy(fix.Replacements, func(r Replacement) string { return r.Location.File }) {
		change := sarif.NewArtifactChange().WithArtifactLocation(sarifFile(inFile[0].Location.File))
		for _, r := range inFile {
			change.AddReplacement(sarif.NewReplacement().WithDeletedRegion(sarifRegion(r.Location)).
				WithInsertedContent(sarif.NewArtifactContent().WithText(r.Text)))
		}
		out.AddArtifactChange(change)
	}
	return out
}

// sarifLocation stands the repository in for no file: GitHub rejects a whole
// upload for one result without a location.
func sarifLocation(at Location) *sarif.Location {
	at = cmp.Or(at, StartOf("."))
	return sarif.NewLocation().WithPhysicalLocation(
		sarif.NewPhysicalLocation().WithArtifactLocation(sarifFile(at.File)).WithRegion(sarifRegion(at)))
}

func sarifFile(file string) *sarif.ArtifactLocation {
	segments := strings.Split(file, "/")
	for i, segment := range segments {
		// A colon in the first segment would start a scheme.
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return sarif.NewArtifactLocation().WithURI(strings.Join(segments, "/"))
}

func sarifRegion(at Location) *sarif.Region {
	return sarif.NewRegion().WithStartLine(at.Line).WithStartColumn(at.Column).WithEndLine(at.EndLine).WithEndColumn(at.EndColumn)
}

// writePruned writes a log without the empty values and the -1 that go-sarif
// writes for whatever is unset. GitHub wants an id of 0 or more.
func writePruned(w io.Writer, log *sarif.Report) error {
	data, err := json.Marshal(log)
	if err != nil {
		return fmt.Errorf("encode SARIF: %w", err)
	}
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		return fmt.Errorf("prune SARIF: %w", err)
	}
	prune(tree)
	out := newJSONWriter(w)
	out.value("", tree)
	return out.finish()
}

// prune reports whether v is unset, after removing the unset fields inside it.
func prune(v any) (unset bool) {
	switch v := v.(type) {
	case map[string]any:
		for key, field := range v {
			if prune(field) && key != "results" && key != "rules" {
				delete(v, key)
			}
		}
		return len(v) == 0
	case []any:
		for _, item := range v {
			prune(item)
		}
		return len(v) == 0
	}
	return v == -1.0
}
