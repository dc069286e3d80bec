package fixers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/templatefile"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Template proposes a Helm template in which the document at each change's Place.Line
// renders as its edited Target. The caller proves it with a fresh render. That shows
// only the current values, so Template refuses what others could make wrong.
// refused[i] says why changes[i] was not made, or is nil.
//
// Changes come from the bottom of the template up, as the lines above one stay where they are.
func Template(data []byte, changes ...Change) (out []byte, refused []error) {
	text := string(data)
	refused = make([]error, len(changes))
	for i := 0; i < len(changes); {
		if edited, made := editApart(text, changes[i:]); made > 0 {
			text, i = edited, i+made
			continue
		}
		text, refused[i] = editInTurn(text, changes[i])
		i++
	}
	return []byte(text), refused
}

// editInTurn scans the template again for each edit. It returns text as it is if one fails.
func editInTurn(text string, c Change) (string, error) {
	edited, body := text, c.Target.Body
	for _, edit := range c.Edits {
		after, err := body.Apply(edit)
		if err != nil {
			return text, err
		}
		if after == body {
			continue
		}
		e := newTemplateEditor(templatefile.Scan(edited), c.Place.Line, body, after)
		if err = e.edit(c.Target.Origin.At, edit); err == nil {
			edited, err = e.result()
		}
		if err != nil {
			return text, fmt.Errorf("cannot edit %s in the template: %w", edit.Path, err)
		}
		body = after
	}
	return edited, nil
}

// editApart makes the leading changes with one scan, for as long as each is one edit
// that succeeds, to a document above those before it.
func editApart(text string, changes []Change) (edited string, made int) {
	template, floor := templatefile.Scan(text), len(text)+1
	all := templateEditor{buffer: bufferOf(template)}
	for _, c := range changes {
		if len(c.Edits) != 1 {
			break
		}
		after, err := c.Target.Body.Apply(c.Edits...)
		e := newTemplateEditor(template, c.Place.Line, c.Target.Body, after)
		if err != nil || after == e.before || len(e.Rows) == 0 || e.Rows[len(e.Rows)-1].LineEnd >= floor ||
			e.edit(c.Target.Origin.At, c.Edits[0]) != nil ||
			slices.ContainsFunc(e.splices, func(s splice) bool { return s.start < e.Root.Start || s.end >= floor }) {
			break
		}
		all.splices, floor = append(all.splices, e.splices...), e.Root.Start
		made++
	}
	if edited, err := all.result(); err == nil {
		return edited, made
	}
	return text, 0
}

// templateEditor collects the splices for one edit.
type templateEditor struct {
	*templatefile.Outline
	buffer
	// before and after are the rendered object.
	before, after object.Value
}

func newTemplateEditor(t *templatefile.Template, startLine int, before, after object.Value) *templateEditor {
	return &templateEditor{t.Outline(startLine), bufferOf(t), before, after}
}

func bufferOf(t *templatefile.Template) buffer {
	return buffer{text: t.Masked, original: t.Text, lineEnd: cmp.Or(firstLineEnd(t.Text), "\n")}
}

func (e *templateEditor) result() (string, error) {
	// Two branches may share the lines that follow them, and ask for the same splice.
	e.splices = collect.Distinct(e.splices)
	if text, ok := e.spliced(); ok {
		return text, nil
	}
	return "", errLayout
}

// anyAction holds the bytes that cover actions in a masked template.
const anyAction = templatefile.Printed + templatefile.Silent

var (
	errPrinted  = errors.New("it comes from the values or from another template")
	errBranches = errors.New("several branches write it")
	errLayout   = errors.New("its line shares actions or structure with other fields")
)

func (e *templateEditor) edit(item object.Path, edit object.Edit) error {
	top, rest := e.Deepest(e.Root, item)
	kinds := e.Step(top, object.Step{Key: "kind"})
	switch {
	case rest != "" || len(kinds) == 0:
		return errors.New("another template writes the object")
	case !edit.Path.Within(object.At("metadata")) && (len(kinds) > 1 || !e.isLiteral(kinds[0])):
		return errors.New("the values choose the object's kind")
	case edit.Op == object.RemoveOp:
		return e.remove(top, edit.Path)
	case strings.Contains(edit.Path.String()+e.after.At(edit.Path).String(), "{{"):
		return errors.New("the new value would run as a template")
	case edit.Path == object.At("spec", "ttlSecondsAfterFinished") && e.isOptionalHook(top):
		return errors.New("the values choose whether the Job is a hook, and any other Job would run again after its TTL")
	}
	return e.set(top, "", edit.Path)
}

func (e *templateEditor) isOptionalHook(top *templatefile.Row) bool {
	hook, rest := e.Deepest(top, object.AnnotationPath(deployer.HelmHookKey))
	spec, _ := e.Deepest(top, object.At("spec"))
	return rest == "" && len(hook.Branch.Below(spec.Branch)) > 0
}

// isLiteral reports whether a row's value has no action, on its line or below.
func (e *templateEditor) isLiteral(r *templatefile.Row) bool {
	return !strings.ContainsAny(e.Masked[r.Start:e.LastRow(r).LineEnd], anyAction)
}

// isStringMap reports whether a path leads to annotations or labels, where a
// key from the values may follow one that is written, and overrides it.
func isStringMap(path object.Path) bool {
	parent := path.Parent()
	return parent == parent.Parent().Key("metadata") && (path == parent.Key("annotations") || path == parent.Key("labels"))
}

// set writes what lies at the path at + rest. Row r is at the path at.
func (e *templateEditor) set(r *templatefile.Row, at, rest object.Path) error {
	if rest == "" {
		return e.replace(r, at)
	}
	step, below := rest.Cut()
	next := at + rest[:len(rest)-len(below)]
	found := e.Step(r, step)
	isRendered := e.before.At(next).Type() != object.Missing
	if len(found) == 0 {
		if isRendered || step.IsIndex {
			return errPrinted
		}
		return e.insert(r, at, step.Key)
	}
	child := found[0]
	optional := len(child.Branch.Below(r.Branch)) > 0 && r != e.Root
	takesEntry := isStringMap(next) && below != ""
	switch written, _ := e.Deepest(child, below); {
	case len(found) == 1 && optional && takesEntry && written == child && e.before.At(at+rest).Type() == object.Missing:
		return e.hoist(r, child, next, below)
	case !isRendered && (optional || len(found) > 1):
		if takesEntry && written != child {
			next = at + rest
		}
		return fmt.Errorf("the template writes %s under a condition, so look for the value that turns it on", next)
	case len(found) > 1 && !takesEntry:
		return errBranches
	}
	for _, child := range found {
		if err := e.set(child, next, below); err != nil {
			return err
		}
	}
	return nil
}

// replace changes a value that is written in full.
func (e *templateEditor) replace(r *templatefile.Row, at object.Path) error {
	if !e.isLiteral(r) {
		return errPrinted
	}
	value, end := e.after.At(at), e.LastRow(r).ValueEnd
	if value.Len() > 0 && r.Kind == templatefile.KeyRow {
		e.put(e.colonEnd(r), end, e.linesIn(r, value))
		return nil
	}
	if value.Len() > 0 || strings.Contains(value.Str(), "\n") {
		return errLayout
	}
	switch old, text := e.Text[r.ValueStart:r.ValueEnd], kubectlStyle.inline(yamlfile.Node(value), 0, false); {
	case old == "":
		e.put(e.colonEnd(r), end, " "+text)
	case text == value.Str() && (old[0] == '"' || old[0] == '\'') && !strings.ContainsAny(text, `"'\`):
		e.put(r.ValueStart, end, old[:1]+text+old[:1])
	default:
		e.put(r.ValueStart, end, text)
	}
	return nil
}

func (e *templateEditor) colonEnd(r *templatefile.Row) int {
	return len(strings.TrimRight(e.Masked[:r.ValueStart], " \t"))
}

// remove deletes the lines of a path, with those of the keys that hold only it.
func (e *templateEditor) remove(top *templatefile.Row, path object.Path) error {
	chain := []*templatefile.Row{top}
	for _, step := range path.Steps() {
		switch found := e.Step(chain[len(chain)-1], step); len(found) {
		case 0:
			return errPrinted
		case 1:
			chain = append(chain, found[0])
		default:
			return errBranches
		}
	}
	if slices.ContainsFunc(chain[len(chain)-1].Branch.Below(top.Branch), func(b *templatefile.Branch) bool { return b.Keyword == "range" }) {
		return errPrinted
	}
	for len(chain) > 2 && len(e.Children(chain[len(chain)-2])) == 1 {
		chain = chain[:len(chain)-1]
	}
	r := chain[len(chain)-1]
	last := e.LastRow(r)
	if last == r && strings.Contains(e.Masked[r.Start:r.LineEnd], templatefile.Printed) && strings.Contains(e.Text[r.Start:r.LineEnd], ".Values") {
		return errPrinted
	}
	// The ends of conditions that were opened inside go too.
	end := e.nextLine(last.LineEnd)
	for e.Actions.BranchAt(end) != r.Branch {
		next := e.nextLine(end)
		if next == end || strings.Trim(e.Masked[end:next], templatefile.Blanks+templatefile.Silent) != "" {
			return errLayout
		}
		end = next
	}
	if strings.Trim(e.Masked[r.LineStart:r.Start], " ") != "" {
		return errLayout
	}
	e.put(r.LineStart, end, "")
	return nil
}
