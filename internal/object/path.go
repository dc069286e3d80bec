package object

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Path leads from the root of a value to a part of it. The empty Path is the
// root, and p + q follows p and then q. Build one with At, never from a literal.
type Path string

// Step is one key or list index of a Path.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

const keyStep, indexStep = 'k', 'i'

// At returns the path through the given map keys.
func At(keys ...string) Path { return Path("").Key(keys...) }

// Key extends the path by map keys.
func (p Path) Key(keys ...string) Path { return p.extend(keyStep, keys...) }

// Index extends the path by a list index.
func (p Path) Index(i int) Path { return p.extend(indexStep, strconv.Itoa(i)) }

func (p Path) extend(tag byte, steps ...string) Path {
	path := append(make([]byte, 0, 128), p...)
	for _, text := range steps {
		path = append(binary.AppendUvarint(append(path, tag), uint64(len(text))), text...)
	}
	return Path(path)
}

// Cut splits off the first step of a path that is not empty.
func (p Path) Cut() (Step, Path) {
	text, rest := unpack(string(p[1:]))
	if p[0] == keyStep {
		return Step{Key: text}, Path(rest)
	}
	index, _ := strconv.Atoi(text) // written by Index
	return Step{Index: index, IsIndex: true}, Path(rest)
}

// Steps returns the path's steps in order.
func (p Path) Steps() []Step {
	var steps []Step
	for p != "" {
		var step Step
		step, p = p.Cut()
		steps = append(steps, step)
	}
	return steps
}

// Parent returns the path without its last step.
func (p Path) Parent() (parent Path) {
	for rest := p; rest != ""; _, rest = rest.Cut() {
		parent = p[:len(p)-len(rest)]
	}
	return parent
}

// Within reports whether p is ancestor or lies below it.
func (p Path) Within(ancestor Path) bool { return strings.HasPrefix(string(p), string(ancestor)) }

// String writes the path as in metadata.annotations["helm.sh/hook"] or spec.containers[0].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p.Steps() {
		switch {
		case step.IsIndex:
			fmt.Fprintf(&b, "[%d]", step.Index)
		case step.Key == "" || strings.ContainsAny(step.Key, `./[]" `):
			fmt.Fprintf(&b, "[%q]", step.Key)
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// Last returns the last step of a path that is not empty.
func (p Path) Last() Step {
	step, _ := p[len(p.Parent()):].Cut()
	return step
}
