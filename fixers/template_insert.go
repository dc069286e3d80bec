package fixers

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/templatefile"
)

// linesIn writes a map or list as the content of r, each line after a line break.
func (e *templateEditor) linesIn(r *templatefile.Row, v object.Value) string {
	return "\n" + strings.TrimSuffix(block(v, e.childColumn(r)), "\n")
}

// entry returns the lines of r's new key.
func (e *templateEditor) entry(r *templatefile.Row, at object.Path, key string) string {
	return e.linesIn(r, e.after.At(at.Key(key)).Below(key))
}

func (e *templateEditor) childColumn(r *templatefile.Row) int {
	for _, child := range e.Children(r) {
		if child.Column != templatefile.UnknownColumn {
			return child.Column
		}
	}
	return r.Column + 2
}

// insert adds a key that no branch writes to the map in r.
func (e *templateEditor) insert(r *templatefile.Row, at object.Path, key string) error {
	if r.Kind != templatefile.KeyRow || r == e.Root {
		return errLayout
	}
	if err := e.makeRoom(r, at, key); err != nil {
		return err
	}
	after, entry := r, e.entry(r, at, key)
	for _, child := range e.Children(r) {
		if isStringMap(at) || child.Key != "name" && child.Key != "namespace" || child.Branch != r.Branch || !e.standsAlone(child) {
			break
		}
		after = child
	}
	switch value := e.Masked[r.ValueStart:r.LineEnd]; {
	case after != r:
		e.put(after.LineEnd, after.LineEnd, entry)
	case strings.HasPrefix(value, templatefile.Printed) && r.ValueStart == r.ValueEnd:
		e.put(e.colonEnd(r), r.ValueStart, entry+"\n"+spaces(e.childColumn(r)))
	case strings.ContainsAny(value, anyAction):
		return errPrinted
	case slices.Contains([]string{"", "{}", "null", "~"}, e.Text[r.ValueStart:r.ValueEnd]):
		if r.ValueEnd > r.ValueStart {
			e.put(e.colonEnd(r), r.ValueEnd, "")
		}
		e.put(r.LineEnd, r.LineEnd, entry)
	default:
		return errors.New("the map that holds it is written on one line")
	}
	return nil
}

// standsAlone reports whether a line can be added right behind r.
func (e *templateEditor) standsAlone(r *templatefile.Row) bool {
	line := e.Text[r.Start:r.LineEnd]
	return r.ValueEnd > r.ValueStart && len(e.Inside(r)) == 0 && e.Actions.BranchAt(r.LineEnd) == r.Branch && !strings.HasSuffix(strings.TrimSpace(line), "-}}")
}

var dumpedPattern = regexp.MustCompile(`toYaml(?:Pretty)? ([.$][\w.]*)(?:[\s)|]|$)|^([.$][\w.]*) *\| *toYaml`)

// makeRoom checks that the actions in the map r bear another key beside their
// output, and guards those that print {} for an empty value, which does not.
func (e *templateEditor) makeRoom(r *templatefile.Row, at object.Path, key string) error {
	for _, child := range e.Children(r) {
		if child.Kind == templatefile.KeyRow && !strings.Contains(child.Key, templatefile.Printed) {
			continue
		}
		if !isStringMap(at) || child.Kind == templatefile.TextRow || child.Kind == templatefile.ItemRow {
			return fmt.Errorf("an action in %s may write %s under other values", at, key)
		}
		if child.Kind == templatefile.KeyRow {
			continue
		}
		code := e.Actions.From(child.Start)[0].Code
		var dumped string
		if match := dumpedPattern.FindStringSubmatch(code); match != nil {
			dumped = match[1] + match[2]
		}
		guards := child.Branch.Below(e.Root.Branch)
		switch {
		case dumped == "" && (len(guards) > 0 || !strings.Contains(code, "toYaml") && !strings.Contains(code, ".Values")):
		case slices.ContainsFunc(guards, func(b *templatefile.Branch) bool { return b.Tests(dumped) }):
		case dumped == "" || strings.Trim(e.Masked[child.Start:child.LineEnd], " "+templatefile.Printed) != "":
			return fmt.Errorf("an action in %s may print {} under other values", at)
		default:
			margin, start := spaces(e.childColumn(r)), child.Start
			opening := "{{- if " + dumped + " }}\n" + margin
			if child.LineStart != r.LineStart {
				opening, start = margin+"{{- if "+dumped+" }}\n", child.LineStart
			}
			e.put(start, start, opening)
			e.put(child.LineEnd, child.LineEnd, "\n"+margin+"{{- end }}")
		}
	}
	return nil
}

// hoist moves a key out of the conditions that it alone opens, and gives it the
// new entry there. What the conditions print then follows that entry.
func (e *templateEditor) hoist(parent, r *templatefile.Row, at, rest object.Path) error {
	conditions := r.Branch.Below(parent.Branch)
	opening := conditions[len(conditions)-1].Opening
	margin, startsLine := e.margin(opening)
	if slices.ContainsFunc(conditions, func(b *templatefile.Branch) bool { return b.Keyword != "if" && b.Keyword != "with" }) ||
		opening >= r.LineStart || !startsLine ||
		strings.Trim(e.Masked[opening:r.LineStart], templatefile.Blanks+templatefile.Silent) != "" || strings.Trim(e.Masked[r.LineStart:r.Start], " ") != "" ||
		strings.HasSuffix(strings.TrimSpace(e.Text[:opening]), "-}}") || strings.Contains(e.Text[opening:r.Start], "-}}") {
		return fmt.Errorf("%s shares its condition with other fields", at)
	}
	if err := e.makeRoom(parent, at.Parent(), r.Key); err != nil {
		return err
	}
	step, _ := rest.Cut()
	lineStart := opening - len(margin)
	e.put(lineStart, lineStart, e.Text[r.LineStart:e.colonEnd(r)]+e.entry(r, at, step.Key)+"\n")
	switch value := e.Masked[r.ValueStart:r.LineEnd]; {
	case r.ValueEnd > r.ValueStart:
		return errPrinted
	case value == "":
		e.put(r.LineStart, e.nextLine(r.LineEnd), "")
	default: // a comment, or an action that starts its own lines
		e.put(r.LineStart, r.ValueStart, spaces(e.childColumn(r)))
	}
	return e.makeRoom(r, at, step.Key)
}
