package graph

import "github.com/prunelint/prunelint/internal/object"

// Setting is a value of a chart, with what a render shows it to do.
type Setting struct {
	// Edit sets it in the release's values.
	object.Edit
	// Nodes gain the wanted field by it, and nothing else changes.
	Nodes []*Node
	// Given is set if the release has a value of its own there, which wins over the chart's.
	Given bool
	// Field, of the app's definition, has the last word on the release's values, if one
	// does. It holds them as a map, or as text.
	Field object.Path
}

// String writes the setting as in crds.keep: true.
func (s *Setting) String() string { return s.Path.String() + ": " + s.Value.Text() }

// SettingFor returns the chart value that makes the edits to n, or nil.
func (n *Node) SettingFor(edits []object.Edit) *Setting {
	if n.App.Setting == nil || len(edits) != 1 || edits[0].Op != object.SetOp || !n.FromForeignChart() {
		return nil
	}
	return n.App.Setting(n, edits[0])
}

// Remote returns the stored base, repository or artifact that gives n, if one does.
func (n *Node) Remote() (object.Remote, bool) {
	if !n.Origin.Pinned {
		return object.Remote{}, false
	}
	for _, remote := range n.App.Remotes {
		if remote.Place == n.Origin.Place {
			return remote, true
		}
	}
	return object.Remote{}, false
}

// FromForeignChart reports whether n comes from a template that the work tree does not hold as text.
func (n *Node) FromForeignChart() bool {
	return n.Origin.Form == object.Generated && n.Origin.Template != ""
}
