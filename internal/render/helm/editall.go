package helm

import (
	"slices"

	"github.com/prunelint/prunelint/internal/object"
)

// Change holds the arguments of one Edit.
type Change struct {
	StartLine int
	Rendered  *object.Object
	Edits     []object.Edit
}

// EditAll does what Edit would for each change in turn. They come from the
// bottom of the template up, and refused[i] is nil if changes[i] was made.
// Single edits to separate documents share one scan.
func EditAll(template []byte, changes []Change) (out []byte, refused []error) {
	refused = make([]error, len(changes))
	for i := 0; i < len(changes); {
		var made int
		if template, made = editApart(template, changes[i:]); made > 0 {
			i += made
			continue
		}
		c := changes[i]
		if out, refused[i] = Edit(template, c.StartLine, c.Rendered, c.Edits); refused[i] == nil {
			template = out
		}
		i++
	}
	return template, refused
}

// editApart makes the leading changes, for as long as each is one edit that
// succeeds, to a document above those before it.
func editApart(template []byte, changes []Change) (out []byte, made int) {
	all := editor{outline: &outline{Template: ScanTemplate(template)}}
	floor := len(template) + 1
	for _, c := range changes {
		if len(c.Edits) != 1 {
			break
		}
		after, err := c.Rendered.Body.Apply(c.Edits...)
		e := editor{outline: all.Template.outline(c.StartLine), before: c.Rendered.Body, after: after}
		if err != nil || after == e.before || len(e.rows) == 0 || e.rows[len(e.rows)-1].lineEnd >= floor ||
			e.edit(c.Rendered.Origin.At, c.Edits[0]) != nil ||
			slices.ContainsFunc(e.splices, func(s splice) bool { return s.start < e.root.start || s.end >= floor }) {
			break
		}
		all.splices, floor = append(all.splices, e.splices...), e.root.start
		made++
	}
	if out, err := all.result(); err == nil {
		return out, made
	}
	return template, 0
}
