package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
)

// jsonVersion changes only if a field of the JSON output goes or changes its meaning.
const jsonVersion = 1

type jsonFinding struct {
	Rule        lint.RuleName `json:"rule"`
	Severity    string        `json:"severity"`
	Message     string        `json:"message"`
	Fingerprint string        `json:"fingerprint"`
	Apps        []string      `json:"apps"`
	Clusters    []string      `json:"clusters"`
	Object      Object        `json:"object,omitzero"`
	Location    Location      `json:"location"`
	From        From          `json:"from,omitzero"`
	Related     []Related     `json:"related"`
	Fix         *jsonFix      `json:"fix,omitempty"`
}

type jsonFix struct {
	Title string `json:"title"`
	Safe  bool   `json:"safe"`
}

type jsonChange struct {
	Base      string         `json:"base"`
	Notices   []string       `json:"notices"`
	Harmless  []Entry        `json:"harmless"`
	Unknown   []Entry        `json:"unknown"`
	Unmanaged []Entry        `json:"unmanaged"`
	Accepted  []Entry        `json:"accepted"`
	Plan      []*clusterPlan `json:"plan"`
}

func writeReportJSON(w io.Writer, r *Report, _ Options) error {
	out := startDocument(w, "findings", r.Findings, jsonFindingOf)
	out.field("gaps", notNull(r.Gaps))
	if c := r.Change; c != nil {
		out.field("change", jsonChange{c.Base, notNull(c.Notices), notNull(c.Harmless), notNull(c.Unknown), notNull(c.Unmanaged), notNull(c.Accepted), notNull(r.plan())})
	}
	if len(r.Sources) > 0 {
		out.field("sources", collect.Map(r.Sources, Source.json))
	}
	out.field("summary", r.Summary)
	return out.endDocument()
}

func jsonFindingOf(f Finding) jsonFinding {
	out := jsonFinding{
		Rule: f.Rule, Severity: f.Severity.String(), Message: join(f.Message, f.Remedy, f.whyNotFixed()), Fingerprint: f.Fingerprint,
		Apps: notNull(f.Apps), Clusters: notNull(f.Clusters),
		Object: f.Object, Location: f.Location, From: f.From, Related: notNull(f.Related),
	}
	if f.hasFix() {
		out.Fix = &jsonFix{f.Fix.Title, f.Fix.Risk == ""}
	}
	return out
}

func itself[T any](item T) T { return item }

func notNull[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// jsonWriter writes indented JSON in pieces, safe for a terminal or a CI log. The
// first error stays until finish.
type jsonWriter struct {
	w       *bufio.Writer
	scratch bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newJSONWriter(w io.Writer) *jsonWriter {
	j := &jsonWriter{w: bufio.NewWriter(w)}
	j.encoder = json.NewEncoder(&j.scratch)
	j.encoder.SetEscapeHTML(false)
	return j
}

func (j *jsonWriter) raw(text string) { _, _ = j.w.WriteString(text) } // finish returns the error

func (j *jsonWriter) value(indent string, v any) {
	if j.err != nil {
		return
	}
	j.scratch.Reset()
	j.encoder.SetIndent(indent, "  ")
	if j.err = j.encoder.Encode(v); j.err == nil {
		_, j.err = j.w.Write(inertJSON(bytes.TrimSpace(j.scratch.Bytes())))
	}
}

// startDocument writes the version and the main list, which it encodes one item
// at a time, so that it needs no memory to speak of.
func startDocument[T, J any](w io.Writer, name string, items []T, encode func(T) J) *jsonWriter {
	j := newJSONWriter(w)
	j.raw(fmt.Sprintf("{\n  \"version\": %d,\n  %q: ", jsonVersion, name))
	j.array("  ", len(items), func(i int) any { return encode(items[i]) })
	return j
}

func (j *jsonWriter) endDocument() error {
	j.raw("\n}")
	return j.finish()
}

// field adds to a document.
func (j *jsonWriter) field(name string, v any) {
	j.raw(",\n  \"" + name + "\": ")
	j.value("  ", v)
}

func (j *jsonWriter) array(indent string, n int, item func(i int) any) {
	j.raw("[")
	for i := range n {
		if i > 0 {
			j.raw(",")
		}
		j.raw("\n  " + indent)
		j.value("  "+indent, item(i))
	}
	if n > 0 {
		j.raw("\n" + indent)
	}
	j.raw("]")
}

func (j *jsonWriter) finish() error {
	if j.err != nil {
		return j.err
	}
	j.raw("\n")
	return j.w.Flush()
}

// inertJSON escapes what encoding/json lets through and a terminal or a CI log
// would obey. Such text occurs only inside strings, whose values stay the same.
func inertJSON(text []byte) []byte {
	if bytes.Contains(text, []byte("##")) {
		text = bytes.ReplaceAll(text, []byte("##"), []byte(`\u0023\u0023`))
	}
	hidden := func(r rune) bool { return r != '\n' && needsSpelling(r) }
	if !bytes.ContainsFunc(text, hidden) {
		return text
	}
	var out bytes.Buffer
	for _, r := range string(text) {
		if !hidden(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}
