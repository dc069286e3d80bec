package helm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/source"
)

// Edit proposes a template whose document at startLine renders as the edited
// object. The caller proves it with a fresh render. That shows only the current
// values, so Edit refuses, with the reason, what others could make wrong.
// Lines before startLine stay where they are.
func Edit(template []byte, startLine int, rendered *object.Object, edits []object.Edit) ([]byte, error) {
	body := rendered.Body
	for _, edit := range edits {
		edited, err := body.Apply(edit)
		if err != nil {
			return nil, err
		}
		if edited == body {
			continue
		}
		e := editor{outline: ScanTemplate(template).outline(startLine), before: body, after: edited}
		if err := e.edit(rendered.Origin.At, edit); err != nil {
			return nil, fmt.Errorf("cannot edit %s in the template: %w", edit.Path, err)
		}
		template, body = e.result(), edited
	}
	return template, nil
}

// editor collects the splices for one edit.
type editor struct {
	*outline
	// before and after are the rendered object.
	before, after object.Value
	splices       []splice
}

// splice replaces text. Its line breaks are \n.
type splice struct {
	start, end int
	text       string
}

func (e *editor) splice(start, end int, text string) {
	e.splices = append(e.splices, splice{start, end, text})
}

func (e *editor) result() []byte {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	copied := 0
	for _, s := range e.splices {
		if line, _, _ := strings.Cut(e.text[min(s.start, max(strings.LastIndexByte(e.text, '\n')-1, 0)):], "\n"); strings.HasSuffix(line, "\r") {
			s.text = strings.ReplaceAll(s.text, "\n", "\r\n")
		}
		out = append(append(out, e.text[copied:s.start]...), s.text...)
		copied = s.end
	}
	return append(out, e.text[copied:]...)
}

var (
	errPrinted  = errors.New("it comes from the values or from another template")
	errBranches = errors.New("several branches write it")
	errLayout   = errors.New("its line shares actions or structure with other fields")
)

func (e *editor) edit(item object.Path, edit object.Edit) error {
	top, rest := e.deepest(e.root, item)
	kinds := e.step(top, object.Step{Key: "kind"})
	switch {
	case rest != "" || len(kinds) == 0:
		return errors.New("another template writes the object")
	case !edit.Path.Within(object.At("metadata")) && (len(kinds) > 1 || !e.isLiteral(kinds[0])):
		return errors.New("the values choose the object's kind")
	case edit.Op == object.RemoveOp:
		return e.remove(top, edit.Path)
	case edit.Path == object.At("spec", "ttlSecondsAfterFinished") && e.isOptionalHook(top):
		return errors.New("the values choose whether the Job is a hook, and any other Job would run again after its TTL")
	}
	return e.set(top, "", edit.Path)
}

func (e *editor) isOptionalHook(top *row) bool {
	hook, rest := e.deepest(top, object.AnnotationPath("helm.sh/hook"))
	spec, _ := e.deepest(top, object.At("spec"))
	return rest == "" && len(hook.branch.below(spec.branch)) > 0
}

// isLiteral reports whether a row's value has no action, on its line or below.
func (e *editor) isLiteral(r *row) bool {
	return !strings.ContainsAny(e.masked[r.start:e.lastRow(r).lineEnd], printed+silent)
}

// lastRow returns the last row that is surely part of r.
func (e *editor) lastRow(r *row) *row {
	inside := e.inside(r)
	if r.valueEnd > r.valueStart {
		inside = slices.DeleteFunc(inside, func(in *row) bool { return in.column == unknownColumn })
	}
	if len(inside) == 0 {
		return r
	}
	return inside[len(inside)-1]
}

// isStringMap reports whether a path leads to annotations or labels, where a
// key from the values may follow one that is written, and overrides it.
func isStringMap(path object.Path) bool {
	parent := path.Parent()
	return parent == parent.Parent().Key("metadata") && (path == parent.Key("annotations") || path == parent.Key("labels"))
}

// set writes what lies at the path at + rest. Row r is at the path at.
func (e *editor) set(r *row, at, rest object.Path) error {
	if rest == "" {
		return e.replace(r, at)
	}
	step, below := rest.Cut()
	next := at + rest[:len(rest)-len(below)]
	found := e.step(r, step)
	isRendered := e.before.At(next).Type() != object.Missing
	if len(found) == 0 {
		if isRendered || step.IsIndex {
			return errPrinted
		}
		return e.insert(r, at, step.Key)
	}
	child := found[0]
	optional := len(child.branch.below(r.branch)) > 0 && r != e.root
	takesEntry := isStringMap(next) && below != ""
	switch written, _ := e.deepest(child, below); {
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
func (e *editor) replace(r *row, at object.Path) error {
	if !e.isLiteral(r) {
		return errPrinted
	}
	value, end := e.after.At(at), e.lastRow(r).valueEnd
	text, err := marshal(value)
	switch old := e.text[r.valueStart:r.valueEnd]; {
	case err != nil:
		return err
	case value.Len() > 0 || strings.Contains(text, "\n"):
		if r.kind != keyRow || value.Type() == object.StringType {
			return errLayout
		}
		e.splice(e.colonEnd(r), end, "\n"+indent(text, e.childColumn(r)))
	case old == "":
		e.splice(e.colonEnd(r), end, " "+text)
	case text == value.Str() && (old[0] == '"' || old[0] == '\'') && !strings.ContainsAny(text, `"'\`):
		e.splice(r.valueStart, end, old[:1]+text+old[:1])
	default:
		e.splice(r.valueStart, end, text)
	}
	return nil
}

func (e *editor) colonEnd(r *row) int {
	return len(strings.TrimRight(e.masked[:r.valueStart], " \t"))
}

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
		strings.Trim(e.masked[lineStart:opening], " \t") != "" ||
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

func (e *editor) nextLine(offset int) int {
	if i := strings.IndexByte(e.masked[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(e.masked)
}

// remove deletes the lines of a path, with those of the keys that hold only it.
func (e *editor) remove(top *row, path object.Path) error {
	chain := []*row{top}
	for _, step := range path.Steps() {
		switch found := e.step(chain[len(chain)-1], step); len(found) {
		case 0:
			return errPrinted
		case 1:
			chain = append(chain, found[0])
		default:
			return errBranches
		}
	}
	if slices.ContainsFunc(chain[len(chain)-1].branch.below(top.branch), func(b *branch) bool { return b.keyword == "range" }) {
		return errPrinted
	}
	for len(chain) > 2 && len(e.children(chain[len(chain)-2])) == 1 {
		chain = chain[:len(chain)-1]
	}
	r := chain[len(chain)-1]
	last := e.lastRow(r)
	if last == r && strings.Contains(e.masked[r.start:r.lineEnd], printed) && strings.Contains(e.text[r.start:r.lineEnd], ".Values") {
		return errPrinted
	}
	// The ends of conditions that were opened inside go too.
	end := e.nextLine(last.lineEnd)
	for e.actions.branchAt(end) != r.branch {
		next := e.nextLine(end)
		if next == end || strings.Trim(e.masked[end:next], blanks+silent) != "" {
			return errLayout
		}
		end = next
	}
	if strings.Trim(e.masked[r.lineStart:r.start], " ") != "" {
		return errLayout
	}
	e.splice(r.lineStart, end, "")
	return nil
}

// marshal returns a value as block YAML without a final line break.
func marshal(v object.Value) (string, error) {
	text, err := yaml.String(source.Node(v))
	if err == nil && strings.Contains(text, "{{") {
		err = errors.New("the new value would run as a template")
	}
	return strings.TrimSuffix(text, "\n"), err
}

func indent(text string, column int) string {
	margin := strings.Repeat(" ", column)
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}
