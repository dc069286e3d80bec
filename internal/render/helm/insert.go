package helm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// entry returns the lines of r's new key, each after a line break.
func (e *editor) entry(r *row, at object.Path, key string) (string, error) {
	text, err := marshal(object.Map(object.Entry{Key: key, Value: e.after.At(at.Key(key))}))
	return "\n" + indent(text, e.childColumn(r)), err
}

func (e *editor) childColumn(r *row) int {
	for _, child := range e.children(r) {
		if child.column != unknownColumn {
			return child.column
		}
	}
	return r.column + 2
}

// insert adds a key that no branch writes to the map in r.
func (e *editor) insert(r *row, at object.Path, key string) error {
	if r.kind != keyRow || r == e.root {
		return errLayout
	}
	entry, err := e.entry(r, at, key)
	if err != nil {
		return err
	}
	if err := e.makeRoom(r, at, key); err != nil {
		return err
	}
	after := r
	for _, child := range e.children(r) {
		if isStringMap(at) || child.key != "name" && child.key != "namespace" || child.branch != r.branch || !e.standsAlone(child) {
			break
		}
		after = child
	}
	switch value := e.masked[r.valueStart:r.lineEnd]; {
	case after != r:
		e.splice(after.lineEnd, after.lineEnd, entry)
	case strings.HasPrefix(value, printed) && r.valueStart == r.valueEnd:
		// Before the splices of makeRoom, which may start at the same offset.
		e.splices = slices.Insert(e.splices, 0, splice{e.colonEnd(r), r.valueStart, entry + "\n" + indent("", e.childColumn(r))})
	case strings.ContainsAny(value, printed+silent):
		return errPrinted
	case slices.Contains([]string{"", "{}", "null", "~"}, e.text[r.valueStart:r.valueEnd]):
		if r.valueEnd > r.valueStart {
			e.splice(e.colonEnd(r), r.valueEnd, "")
		}
		e.splice(r.lineEnd, r.lineEnd, entry)
	default:
		return errors.New("the map that holds it is written on one line")
	}
	return nil
}

// standsAlone reports whether a line can be added right behind r.
func (e *editor) standsAlone(r *row) bool {
	line := e.text[r.start:r.lineEnd]
	return r.valueEnd > r.valueStart && len(e.inside(r)) == 0 && e.actions.branchAt(r.lineEnd) == r.branch && !strings.HasSuffix(strings.TrimSpace(line), "-}}")
}

var dumpedPattern = regexp.MustCompile(`toYaml(?:Pretty)? ([.$][\w.]*)(?:[\s)|]|$)|^([.$][\w.]*) *\| *toYaml`)

// makeRoom checks that the actions in the map r bear another key beside their
// output, and guards those that print {} for an empty value, which does not.
func (e *editor) makeRoom(r *row, at object.Path, key string) error {
	for _, child := range e.children(r) {
		if child.kind == keyRow && !strings.Contains(child.key, printed) {
			continue
		}
		if !isStringMap(at) || child.kind == textRow || child.kind == itemRow {
			return fmt.Errorf("an action in %s may write %s under other values", at, key)
		}
		if child.kind == keyRow {
			continue
		}
		code := e.actions.from(child.start)[0].code
		var dumped string
		if match := dumpedPattern.FindStringSubmatch(code); match != nil {
			dumped = match[1] + match[2]
		}
		guards := child.branch.below(e.root.branch)
		switch {
		case dumped == "" && (len(guards) > 0 || !strings.Contains(code, "toYaml") && !strings.Contains(code, ".Values")):
		case slices.ContainsFunc(guards, func(b *branch) bool { return b.tests(dumped) }):
		case dumped == "" || strings.Trim(e.masked[child.start:child.lineEnd], " "+printed) != "":
			return fmt.Errorf("an action in %s may print {} under other values", at)
		default:
			margin, start := indent("", e.childColumn(r)), child.start
			opening := "{{- if " + dumped + " }}\n" + margin
			if child.lineStart != r.lineStart {
				opening, start = margin+"{{- if "+dumped+" }}\n", child.lineStart
			}
			e.splice(start, start, opening)
			e.splice(child.lineEnd, child.lineEnd, "\n"+margin+"{{- end }}")
		}
	}
	return nil
}

// tests reports whether the branch is taken only if the value is not empty.
func (b *branch) tests(value string) bool {
	words := strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(b.condition))
	if value == "." {
		return slices.Contains(words, "with") || b.keyword == "range"
	}
	return slices.Contains(words, value) && !slices.Contains(words, "or") && slices.Contains(words, "not") == slices.Contains(words, "empty")
}

// hoist moves a key out of the conditions that it alone opens, and gives it the
// new entry there. What the conditions print then follows that entry.
func (e *editor) hoist(parent, r *row, at, rest object.Path) error {
	conditions := r.branch.below(parent.branch)
	opening := conditions[len(conditions)-1].opening
	lineStart := strings.LastIndexByte(e.masked[:opening], '\n') + 1
	if slices.ContainsFunc(conditions, func(b *branch) bool { return b.keyword != "if" && b.keyword != "with" }) ||
		opening >= r.lineStart || strings.Trim(e.masked[lineStart:opening], " \t") != "" ||
		strings.Trim(e.masked[opening:r.lineStart], blanks+silent) != "" || strings.Trim(e.masked[r.lineStart:r.start], " ") != "" ||
		strings.HasSuffix(strings.TrimSpace(e.text[:opening]), "-}}") || strings.Contains(e.text[opening:r.start], "-}}") {
		return fmt.Errorf("%s shares its condition with other fields", at)
	}
	if err := e.makeRoom(parent, at.Parent(), r.key); err != nil {
		return err
	}
	step, _ := rest.Cut()
	entry, err := e.entry(r, at, step.Key)
	if err != nil {
		return err
	}
	e.splice(lineStart, lineStart, e.text[r.lineStart:e.colonEnd(r)]+entry+"\n")
	switch value := e.masked[r.valueStart:r.lineEnd]; {
	case r.valueEnd > r.valueStart:
		return errPrinted
	case value == "":
		e.splice(r.lineStart, e.nextLine(r.lineEnd), "")
	default: // a comment, or an action that starts its own lines
		e.splice(r.lineStart, r.valueStart, indent("", e.childColumn(r)))
	}
	return e.makeRoom(r, at, step.Key)
}
