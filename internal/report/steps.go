package report

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// step is one thing to do about a deletion.
type step struct {
	// text is a sentence. If the step has a target, that follows text, and rest ends the sentence.
	text, target, rest string
	// paste is a line of YAML, or empty.
	paste string
	// earlier is set if the step must be deployed before the change.
	earlier bool
}

// steps are all needed to stop the finding's deletion, unless its alternative is taken.
func (f *Finding) steps() []step {
	steps := collect.Map(f.Deletion.Protections, stepOf)
	if f.Deletion.Caveat != "" {
		steps = append(steps, step{text: f.Deletion.Caveat})
	}
	return steps
}

func (f *Finding) alternative() step {
	if f.Deletion.Instead == nil {
		return step{}
	}
	return stepOf(*f.Deletion.Instead)
}

// stepOf gives a protection that sets one value as the line to paste.
func stepOf(p change.Protection) step {
	if len(p.Edits) == 0 {
		return step{text: p.Text}
	}
	edit, name := p.Edits[0], p.Node.String()
	text, rest, named := strings.Cut(prose.Capital(p.Text), " "+name)
	if !named {
		return step{text: text + ".", earlier: true}
	}
	s, parent := step{text: text, target: name, rest: rest + ".", earlier: true}, edit.Path.Parent()
	inList := slices.ContainsFunc(parent.Steps(), func(s object.Step) bool { return s.IsIndex })
	if len(p.Edits) == 1 && !inList && edit.Op == object.SetOp && edit.Value.Text() != "" {
		line, _ := yaml.Marshal(yamlfile.Node(edit.Value.Below(edit.Path.Last().Key))) // a scalar always encodes
		s.text, s.rest, s.paste = "Set this in "+cmp.Or(parent.String(), "the top")+" of", rest+":", strings.TrimSpace(string(line))
	}
	return s
}
