package templatefile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// Outline is the YAML structure of one document of a template, as far as its
// indentation shows it without rendering.
type Outline struct {
	*Template
	Root *Row
	// Rows are in the order of the text. The rows of every branch that the
	// document may take are there, one after the other.
	Rows []*Row
}

// RowKind says what starts a Row.
type RowKind uint8

// The kinds of row.
const (
	KeyRow     RowKind = iota
	ItemRow            // a list's dash
	PrintedRow         // an action that prints lines of its own
	TextRow            // anything else, such as a line of a block scalar
)

// UnknownColumn is the column of an action whose output brings its own indentation.
const UnknownColumn = -2

// Row is a line, or a part of one, that starts a YAML node.
type Row struct {
	Kind   RowKind
	index  int
	Column int
	Key    string
	Branch *Branch
	// These are offsets. The value is empty if it is on the next lines, and the
	// line's end is before its line break.
	LineStart, Start, ValueStart, ValueEnd, LineEnd int
}

// holds reports whether r's indentation puts a later row inside it. A list may
// stand at the column of its key.
func (r *Row) holds(later *Row) bool {
	return later.Column == UnknownColumn || later.Column > r.Column || later.Column == r.Column && r.Kind == KeyRow && later.Kind == ItemRow
}

var (
	keyPattern    = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|([^\s"'#{\[][^#]*?)) *:(?:[ \t]+|$|\x02)`)
	dashPattern   = regexp.MustCompile(`^-(?: +|$)`)
	indentPattern = regexp.MustCompile(`(?:^|[|(]\s*)(n?)indent (\d{1,3})\b`)
	// valuePattern takes a value without the comment behind it.
	valuePattern = regexp.MustCompile(`^(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*'|[^#\s](?:\S|[ \t]+[^#\s])*)?`)
)

// Outline returns the outline of the document that starts at a line.
func (t *Template) Outline(startLine int) *Outline {
	if o := t.outlines[startLine]; o != nil {
		return o
	}
	o := &Outline{Template: t}
	t.outlines[startLine] = o
	offset := t.lines.Offset(max(startLine, 1), 1)
	o.Root = &Row{index: -1, Column: -1, LineStart: offset, Start: offset, ValueStart: offset, ValueEnd: offset, LineEnd: offset}
	for line := range strings.Lines(o.Masked[offset:]) {
		if !o.addLine(offset, strings.TrimRight(line, "\r\n")) {
			break
		}
		offset += len(line)
	}
	return o
}

// addLine reports whether the document goes on.
func (o *Outline) addLine(lineStart int, line string) bool {
	rest := strings.TrimLeft(line, " \t"+Silent)
	lineEnd := lineStart + len(line)
	r := Row{LineStart: lineStart, Start: lineEnd - len(rest), LineEnd: lineEnd}
	r.Column = strings.Count(line[:len(line)-len(rest)], " ")
	r.Branch = o.Actions.BranchAt(r.Start)
	switch {
	case rest == "" || rest[0] == '#' || len(o.Rows) > 0 && r.Branch.excludes(o.Root.Branch):
		return true
	case r.Column == 0 && strings.HasPrefix(rest, "---"):
		return len(o.Rows) == 0
	case len(o.Rows) == 0:
		o.Root.Branch = r.Branch
	}
	for dash := dashPattern.FindString(rest); dash != ""; dash = dashPattern.FindString(rest) {
		o.add(r, ItemRow, r.Start+len(dash))
		r.Start, r.Column, rest = r.Start+len(dash), r.Column+len(dash), rest[len(dash):]
	}
	if match := keyPattern.FindStringSubmatch(rest); match != nil {
		r.Key = match[1] + match[2] + match[3]
		if len(o.Rows) > 0 && r.Key == o.Rows[0].Key && r.Column == o.Rows[0].Column {
			// Either the key again under another condition, or the next document.
			return len(o.Rows) == 1
		}
		key := o.add(r, KeyRow, r.Start+len(strings.TrimSuffix(match[0], Silent)))
		if value := o.Masked[key.ValueStart:key.ValueEnd]; value != "" && strings.Trim(value, Printed) == "" {
			if column, ownLines := o.printedColumn(key.ValueStart, r.Column); ownLines {
				r.Start, r.Column, r.Key, key.ValueEnd = key.ValueStart, column, "", key.ValueStart
				o.add(r, PrintedRow, r.Start)
			}
		}
	} else if strings.HasPrefix(rest, Printed) {
		r.Column, _ = o.printedColumn(r.Start, r.Column)
		o.add(r, PrintedRow, r.Start)
	} else if rest != "" {
		o.add(r, TextRow, r.Start)
	}
	return true
}

func (o *Outline) add(r Row, kind RowKind, valueStart int) *Row {
	r.Kind, r.index, r.ValueStart = kind, len(o.Rows), valueStart
	r.ValueEnd = valueStart + len(valuePattern.FindString(o.Masked[valueStart:r.LineEnd]))
	o.Rows = append(o.Rows, &r)
	return &r
}

// printedColumn returns the column of the lines that the action at an offset
// prints, and whether it starts them with a line break.
func (o *Outline) printedColumn(offset, written int) (column int, ownLines bool) {
	found := o.Actions.From(offset)
	if len(found) == 0 {
		return UnknownColumn, false
	}
	if matches := indentPattern.FindAllStringSubmatch(found[0].Code, -1); len(matches) > 0 {
		last := matches[len(matches)-1]
		column, _ = strconv.Atoi(last[2])
		return column, last[1] == "n"
	}
	if written == 0 || TrimsLeft(o.Text[offset:]) {
		return UnknownColumn, false
	}
	return written, false
}

// Inside returns the rows that r may hold, at any depth.
func (o *Outline) Inside(r *Row) []*Row {
	var rows []*Row
	for _, later := range o.Rows[r.index+1:] {
		if later.Branch.excludes(r.Branch) {
			continue
		}
		if !r.holds(later) {
			break
		}
		rows = append(rows, later)
	}
	return rows
}

// LastRow returns the last row that is surely part of r.
func (o *Outline) LastRow(r *Row) *Row {
	for _, in := range slices.Backward(o.Inside(r)) {
		if r.ValueEnd == r.ValueStart || in.Column != UnknownColumn {
			return in
		}
	}
	return r
}

// Children returns the rows directly in r. An action of unknown indentation is
// one of them unless the rows around it show that it lies deeper.
func (o *Outline) Children(r *Row) []*Row {
	var children []*Row
	var last *Row // the last child of known indentation
	rows := o.Inside(r)
	for i, next := range rows {
		if next.Column != UnknownColumn {
			if last == nil || !last.holds(next) {
				children, last = append(children, next), next
			}
			continue
		}
		fillsKey := i > 0 && rows[i-1].Kind == KeyRow && rows[i-1].ValueStart == rows[i-1].ValueEnd
		goesOn := i+1 < len(rows) && last != nil && rows[i+1].Column > last.Column
		if !fillsKey && !goesOn {
			children = append(children, next)
		}
	}
	return children
}

// Step returns the rows for a key of r, one for each branch that writes it, or
// the row for an item if no condition or action before it can shift the index.
func (o *Outline) Step(r *Row, step object.Step) []*Row {
	var found []*Row
	children := o.Children(r)
	if step.IsIndex && len(children) == 1 && children[0].Kind == ItemRow {
		return children // under any condition, and for every turn of a range
	}
	for i, child := range children {
		switch {
		case !step.IsIndex:
			if child.Kind == KeyRow && child.Key == step.Key {
				found = append(found, child)
			}
		case child.Kind != ItemRow || len(child.Branch.Below(r.Branch)) > 0:
			return nil
		case i == step.Index:
			return []*Row{child}
		}
	}
	return found
}

// Deepest follows a path from r as far as any branch writes it.
func (o *Outline) Deepest(r *Row, path object.Path) (found *Row, rest object.Path) {
	found, rest = r, path
	if path == "" {
		return found, rest
	}
	step, below := path.Cut()
	// Branches may share what follows them, so their numbers multiply level by level.
	const maxBranches = 4
	children := o.Step(r, step)
	for _, child := range children[:min(len(children), maxBranches)] {
		if deeper, left := o.Deepest(child, below); len(left) < len(rest) {
			found, rest = deeper, left
		}
	}
	return found, rest
}
