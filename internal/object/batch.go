package object

import (
	"slices"
	"strings"
)

// Batch is what reading or rendering yields.
type Batch struct {
	Objects []Object
	Gaps    []Gap
	Faults  []Fault
	// Files are the repository's files that were read for it.
	Files []string
	// Remotes are the sources outside the repository that were asked for.
	Remotes []Remote
	// Settings are all that a chart yields when it is asked which values may reach a goal.
	Settings []Edit
	// Denied are the APIs that a chart has asked for, and that a cluster may well serve.
	Denied []string
	// Alone and Unused are among a chart's Files. The former are templates that bear on no
	// other, and the latter give the same result whatever they say.
	Alone, Unused []string
	// Transient is set when the machine had a part in the result, as when a worker
	// died or a run was interrupted. The same input may give another next time.
	Transient bool
}

// Add appends everything in other.
func (b *Batch) Add(other Batch) {
	b.Objects = append(b.Objects, other.Objects...)
	b.Gaps = append(b.Gaps, other.Gaps...)
	b.Faults = append(b.Faults, other.Faults...)
	b.Files = append(b.Files, other.Files...)
	b.Remotes = append(b.Remotes, other.Remotes...)
	b.Settings = append(b.Settings, other.Settings...)
	b.Denied = append(b.Denied, other.Denied...)
	b.Transient = b.Transient || other.Transient
}

// Without drops objects, and the faults in them. It leaves b unchanged.
func (b Batch) Without(drop func(*Object) bool) Batch {
	for i := range b.Objects {
		if drop(&b.Objects[i]) {
			b.Objects = slices.DeleteFunc(slices.Clone(b.Objects), func(o Object) bool { return drop(&o) })
			break
		}
	}
	b.Faults = slices.DeleteFunc(slices.Clone(b.Faults), func(f Fault) bool { return f.Object != nil && drop(f.Object) })
	return b
}

// Excused returns b for a render that rests on a guess, and so finds no fault. One
// that may hide objects becomes a gap.
func (b Batch) Excused() Batch {
	b.Gaps = slices.Clip(b.Gaps)
	for _, fault := range b.Faults {
		if fault.Kind == RenderFailed || fault.Object == nil {
			b.Gaps = append(b.Gaps, Gap{Reason: "A render that rests on a guess fails. " + fault.Message, Place: fault.Place})
		}
	}
	b.Faults = nil
	return b
}

// Moved returns a copy with every place moved. A file that moves to another tree
// is no longer among Files.
func (b Batch) Moved(move func(Place) Place) Batch {
	moveObject := func(o Object) Object {
		o.Origin.Place = move(o.Origin.Place)
		if o.Origin.Kustomization != "" {
			o.Origin.Kustomization = move(Place{File: o.Origin.Kustomization}).File
		}
		o.Origin.Patches = slices.Clone(o.Origin.Patches)
		for i, patch := range o.Origin.Patches {
			o.Origin.Patches[i] = move(patch)
		}
		return o
	}
	out := Batch{Objects: make([]Object, len(b.Objects)), Settings: b.Settings, Denied: b.Denied, Transient: b.Transient}
	for i, o := range b.Objects {
		out.Objects[i] = moveObject(o)
	}
	for _, gap := range b.Gaps {
		gap.Place = move(gap.Place)
		out.Gaps = append(out.Gaps, gap)
	}
	for _, fault := range b.Faults {
		if fault.Place = move(fault.Place); fault.Object != nil {
			fault.Object = new(moveObject(*fault.Object))
		}
		out.Faults = append(out.Faults, fault)
	}
	for _, remote := range b.Remotes {
		remote.Place = move(remote.Place)
		out.Remotes = append(out.Remotes, remote)
	}
	for _, file := range b.Files {
		if moved := move(Place{File: file}); moved.Tree == "" {
			out.Files = append(out.Files, moved.File)
		}
	}
	return out
}

// Gap is something that could not be read or rendered offline, through no
// fault of the repository.
type Gap struct {
	// Reason says what is unknown and, where there is a way, how to close the gap.
	Reason string
	Place  Place
}

// Fault is a mistake in the repository that stops an object or a render.
type Fault struct {
	Kind FaultKind
	// Message names the cause, and Remedy the way out. Both are sentences.
	Message, Remedy string
	Place           Place
	// Object is the manifest at fault, where enough of it could be read.
	Object *Object
	// CutShort says that a limit, or the death of a worker, ended the render. The
	// deployer may well render it, and deploy what was not seen.
	CutShort bool
}

// FaultKind tells faults apart for the rules that report them.
type FaultKind uint8

// The kinds of fault.
const (
	InvalidManifest FaultKind = iota
	RenderFailed
)

// HasVariable reports whether text holds a ${NAME}, which a deployer may fill in.
func HasVariable(text string) bool { return strings.Contains(text, "${") }
