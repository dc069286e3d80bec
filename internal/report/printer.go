package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/prunelint/prunelint/internal/lint"
)

// style is the parameter of a terminal's colour sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
)

var severityStyles = map[lint.Severity]style{lint.Error: red, lint.Warning: yellow, lint.Note: cyan}

// printer writes lines of text for people. The first error stays until flush.
type printer struct {
	w    *bufio.Writer
	opts Options
	// fullSwitch names the way to see a list that is cut short.
	fullSwitch string
}

func newPrinter(w io.Writer, opts Options) *printer {
	return &printer{w: bufio.NewWriter(w), opts: opts, fullSwitch: "--notes"}
}

func (p *printer) flush() error { return p.w.Flush() }

// paint escapes s and gives it a style.
func (p *printer) paint(st style, s string) string {
	if s = Plain(s); !p.opts.Color || s == "" {
		return s
	}
	return "\x1b[" + string(st) + "m" + s + "\x1b[0m"
}

// line writes parts that have been through Plain or paint.
func (p *printer) line(parts ...string) {
	// Two harmless parts can meet to form a command.
	_, _ = p.w.WriteString(guardStart(guardLog(strings.Join(parts, ""))) + "\n") // flush returns the error
}

// place starts a line with a location, unless that is empty.
func (p *printer) place(at string) string {
	if at == "" {
		return ""
	}
	return p.paint(bold, at) + ": "
}

// sentence writes text after an escaped head, and indents the lines that wrap.
func (p *printer) sentence(head, text string, indent int) {
	if text = Plain(text); p.opts.Width == 0 || text == "" {
		p.line(head, text)
		return
	}
	var line strings.Builder
	line.WriteString(head)
	used, space := columns(head), ""
	for word := range strings.SplitSeq(text, " ") {
		if used > indent && used+len(space)+columns(word) > p.opts.Width {
			p.line(strings.TrimRight(line.String(), " "))
			line.Reset()
			line.WriteString(strings.Repeat(" ", indent))
			used, space = indent, ""
		}
		line.WriteString(space + word)
		used, space = used+len(space)+columns(word), " "
	}
	p.line(line.String())
}

// listed is how many items of a long list are shown.
const listed = 10

// list prints items by index: all of them, or else the first few and a count of the rest.
func (p *printer) list(all bool, n int, indent string, item func(i int)) {
	shown := n
	if !all && !p.opts.Notes && n > listed+1 {
		shown = listed
	}
	for i := range shown {
		item(i)
	}
	if shown < n {
		p.line(indent, p.paint(dim, fmt.Sprintf("and %d more: list with `%s`", n-shown, p.fullSwitch)))
	}
}

// gaps prints what was not checked, and an empty line. It prints nothing for none.
func (p *printer) gaps(gaps []Gap) {
	if len(gaps) == 0 {
		return
	}
	p.line(p.paint(yellow, "Not checked"), " (", count(len(gaps), "gap"), "):")
	compact := !p.opts.Notes && len(gaps) > listed
	for _, group := range groupGaps(gaps, compact) {
		p.sentence("  "+p.place(group[0].Location.String()), group[0].Reason, 4)
		if len(group) > 1 {
			p.sentence("    ", likeGaps(group), 4)
		}
	}
	if compact {
		p.line("  ", p.paint(dim, fmt.Sprintf("List each gap with `%s`.", p.fullSwitch)))
	}
	p.line()
}

// treeLines returns what is drawn before a child in a tree, and before all that is below that child.
func treeLines(isLast bool) (fork, stem string) {
	if isLast {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

// columns returns the terminal cells that escaped, and perhaps painted, text fills.
func columns(s string) int { return displaywidth.Options{ControlSequences: true}.String(s) }
