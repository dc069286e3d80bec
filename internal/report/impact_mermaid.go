package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/prunelint/prunelint/internal/deletion"
)

var mermaidFills = map[deletion.Outcome]string{"deleted": "#fdd", "stuck": "#fea", "unknown": "#eee", "left": "#def", "kept": "#dfd"}

func writeImpactMermaid(w io.Writer, impact *Impact) error {
	p := newPrinter(w, Options{})
	p.line("flowchart LR")
	nodes := 0
	var draw func(b *branch, parent string)
	draw = func(b *branch, parent string) {
		id := fmt.Sprint("n", nodes)
		nodes++
		label, left, right := string(b.Outcome), "[", "]"
		if b.Race {
			label += " (a race)"
		}
		if b.Incomplete {
			label += ", perhaps with more"
		}
		if b.Data != "" {
			label, left, right = label+", with "+b.Data, "[(", ")]"
		}
		p.line("  ", id, left, `"`, inMermaid(b.title()), "<br>", inMermaid(label), `"`, right, ":::", string(b.Outcome))
		if parent != "" {
			p.line("  ", parent, ` -->|"`, inMermaid(b.Reason), `"| `, id)
		}
		for _, child := range b.children {
			draw(child, id)
		}
	}
	for _, root := range impact.tree() {
		draw(root, "")
	}
	if len(impact.Gaps) > 0 {
		p.line(`  gaps["`, count(len(impact.Gaps), "gap"), ` could not be read or rendered"]:::unknown`)
	}
	for _, outcome := range outcomes {
		p.line("  classDef ", string(outcome), " fill:", mermaidFills[outcome], ",color:#000")
	}
	return p.flush()
}

// inMermaid returns s as the text of a quoted label. Whatever could end the
// label, or be read as HTML, Markdown or a directive, becomes an entity.
func inMermaid(s string) string {
	var b strings.Builder
	for _, r := range Plain(s) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
