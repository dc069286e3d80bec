package report

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var attacks = []string{
	"\x1b[2J", "\x1b]8;;https://evil.example\a", "\u009b31m", "\x9b", "\x7f", "\r", "\n", "\n\n", "\t", " ", " ", "\u202e", "\u2066", "\u2028", "\u200b",
	"::error::evil", "::stop-commands::evil", ":", "##[error]evil", "#", "[", "]", "##vso[task.evil]", "%0A", ",title=evil",
	"[evil](https://evil.example)", "![](//evil.example)", "[evil]: x", "https://evil.example", "www.evil.example", "me@evil.example", "@evil", "#1234",
	"<img src=x>", "</details>", "<!--", "&#64;evil", "`", "``", "```", "`a`", "\\", "(", ")", ".", "*evil*", "_evil_", "~~evil~~", "# evil", "> evil", "| a |", "$x$", "{0}",
}

// hostileTexts returns each attack, and seeded mixtures of them.
func hostileTexts() []string {
	texts := append([]string{}, attacks...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var text strings.Builder
		for range 2 + random.IntN(6) {
			text.WriteString(attacks[random.IntN(len(attacks))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

// hostileReports have text in every field that a manifest or a file name can reach: diff's, and lint's.
func hostileReports(text string) []*Report {
	at, victim := Location{text, 1, 2, 1, 4, text}, Object{text, text, text, text}
	f := Finding{
		Rule: "rule", Severity: lint.Error, Fingerprint: "f", Message: text, Remedy: text, Apps: []string{text, text}, Clusters: []string{text}, Object: victim, Location: at,
		Related: []Related{{text, victim, at}, {Message: text}}, Fix: &Fix{Title: text, Risk: text},
	}
	refused, lost := f, f
	refused.NoFix = text
	node := &graph.Node{Object: object.Object{ID: object.ID{GroupKind: object.GroupKind{Kind: "Kind"}, Name: text}}}
	edit := object.Set(object.At(text, "key"), object.String(strings.ToValidUTF8(text, "")))
	protection := change.Protection{Node: node, Text: "mark " + node.String() + text, Edits: []object.Edit{edit}}
	lost.Toll, lost.Related = change.Toll{Harm: change.Volumes, Count: 1}, nil
	lost.Deletion = &change.Remedy{Edited: "the edit " + text, Own: text, Selector: text, EditSelector: text, Protections: []change.Protection{protection}, Instead: &protection}
	other := lost
	other.Object.Name += "2"
	entries, gaps := []Entry{{victim, text, text, text, ""}}, []Gap{{text, at}, {Reason: text}}
	return []*Report{
		{Findings: []Finding{f, refused, lost, other}, Gaps: gaps, Change: &Change{
			Base: text, Notices: []string{text}, Harmless: entries, Unknown: entries, Unmanaged: entries, Accepted: entries,
		}},
		{Findings: []Finding{f, refused, f, f}, Fixed: []Finding{f}, Gaps: gaps},
	}
}

// hostile writes both reports.
func hostile(t *testing.T, format Format, text string, opts Options) (out string) {
	t.Helper()
	for _, r := range hostileReports(text) {
		out += written(t, format, r, opts) + "\nend\n"
	}
	return out
}

func TestTerminalAndLogObeyNothing(t *testing.T) {
	obeyed := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x{9f}\x{200b}\x{2028}\x{202e}\x{2066}]|##\[|##vso\[`)
	command := regexp.MustCompile(`(?m)^\s*::.*`)
	ours := regexp.MustCompile(`^::(error|notice) (file=[^,:]*,line=1,endLine=1,col=2,endColumn=4,)?title=prunelint%3A [a-z ]+::`)
	for _, text := range hostileTexts() {
		for _, format := range Formats {
			out := hostile(t, format, text, Options{Width: 12})
			if !utf8.ValidString(out) || obeyed.MatchString(out) {
				t.Fatalf("%s lets %q through as %q", format, text, obeyed.FindString(out))
			}
			commands := command.FindAllString(out, -1)
			for _, line := range commands {
				if format != GitHub || !ours.MatchString(line) || len(commands) != 14 {
					t.Fatalf("%s turns %q into the command %q", format, text, line)
				}
			}
		}
	}
}

func TestJSONKeepsTheText(t *testing.T) {
	for _, text := range append(hostileTexts(), "\U000e0041") {
		var decoded struct{ Gaps []Gap }
		if err := json.Unmarshal([]byte(written(t, JSON, hostileReports(text)[0], Options{})), &decoded); err != nil {
			t.Fatal(err)
		}
		if got := decoded.Gaps[0].Reason; got != string([]rune(text)) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMarkdownRendersNothingOfTheirs(t *testing.T) {
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code, tag := regexp.MustCompile(`(?s)<code>.*?</code>`), regexp.MustCompile(`<[^>]*>`)
	// outline is the rendered report without its code spans.
	outline := func(text string) string {
		var rendered strings.Builder
		if err := gfm.Convert([]byte(hostile(t, Markdown, text, Options{})), &rendered); err != nil {
			t.Fatal(err)
		}
		return code.ReplaceAllString(rendered.String(), "")
	}
	want := strings.Join(tag.FindAllString(outline("harmless"), -1), "")
	for _, text := range hostileTexts() {
		text += "x" // a blank text leaves out its line
		got := outline(text)
		if strings.Join(tag.FindAllString(got, -1), "") != want || strings.ContainsAny(got, "@#$") {
			t.Fatalf("%q renders, outside code spans, as:\n%s", text, got)
		}
	}
}

func TestInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		`Job shop/a is "gone": run (x).`: `Job shop/a is "gone": run (x).`,
		"Run `prunelint fix`, now":       "Run `prunelint fix`, now",
		"ask @me about a[0].":            "ask `@me` about `a[0]`.",
		"see GH-12 :tada: a`b":           "see `GH-12` `:tada:` `` a`b ``",
	} {
		if got := inMarkdown(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	r, long := manyFindings(2000), strings.Repeat("@\x00 ", 50)
	r.Change = &Change{Base: strings.Repeat(long, 100)}
	for i := range r.Findings {
		r.Findings[i].Location.File += strings.Repeat("x", i)
		r.Gaps = append(r.Gaps, Gap{long + r.Findings[i].Fingerprint, r.Findings[i].Location})
		r.Change.Harmless = append(r.Change.Harmless, Entry{r.Findings[i].Object, long, long, long, ""})
	}
	r.Change.Unknown, r.Change.Notices = r.Change.Harmless, []string{long, long}
	r.Fixed, r.Change.Accepted, r.Change.Unmanaged = r.Findings, r.Change.Harmless, r.Change.Harmless
	last := &r.Findings[len(r.Findings)-1]
	last.Severity, last.Message = lint.Error, "The worst. "+strings.Repeat(long, 1000)
	for range 20 {
		last.Related = append(last.Related, Related{Message: last.Message, Location: Location{File: last.Message}})
	}

	out := written(t, Markdown, r, Options{})
	if len(out) > 65_536 {
		t.Errorf("it has %d bytes", len(out))
	}
	for _, want := range []string{"The worst.", "more that do not fit", "Not checked (2000 gaps)", "Found 1 error and 1999 warnings"} {
		if !strings.Contains(out, want) {
			t.Errorf("it lacks %q", want)
		}
	}
}
