package object

import (
	"fmt"
	"slices"
)

// Op is what an Edit does at its path.
type Op uint8

// The operations. Set, Remove and Append give their meaning.
const (
	SetOp Op = iota
	RemoveOp
	AppendOp
)

// Edit is one change to an object.
type Edit struct {
	Op    Op
	Path  Path
	Value Value
}

// Set writes v at path, creating the maps on the way that are missing or null.
func Set(path Path, v Value) Edit { return Edit{SetOp, path, v} }

// Remove deletes the entry or item at path, if there is one, and then every
// map or list below the root that this leaves empty.
func Remove(path Path) Edit { return Edit{Op: RemoveOp, Path: path} }

// Append adds v to the list at path, creating it as Set would.
func Append(path Path, v Value) Edit { return Edit{AppendOp, path, v} }

// Apply returns v after the edits, in order. It defines what the fixers must produce.
func (v Value) Apply(edits ...Edit) (Value, error) {
	for _, edit := range edits {
		if edit.Op == RemoveOp && v.At(edit.Path).typ == Missing {
			continue
		}
		edited, err := v.apply(edit, edit.Path)
		if err != nil {
			return Value{}, fmt.Errorf("cannot edit %s: %w", edit.Path, err)
		}
		if edited.typ == Missing {
			edited = Value{typ: v.typ}
		}
		v = edited
	}
	return v, nil
}

// apply returns the missing value for a part that is to go.
func (v Value) apply(edit Edit, path Path) (Value, error) {
	if path == "" {
		if edit.Op != AppendOp {
			return edit.Value, nil
		}
		if v.Exists() && v.typ != ListType {
			return Value{}, fmt.Errorf("found a %s in place of a list", v.typ)
		}
		return List(append(v.Slice(), edit.Value)...), nil
	}
	step, rest := path.Cut()
	child := v.step(step)
	switch {
	case step.IsIndex && child.typ == Missing:
		return Value{}, fmt.Errorf("there is no item %d", step.Index)
	case !step.IsIndex && v.Exists() && v.typ != MapType:
		return Value{}, fmt.Errorf("found a %s in place of a map", v.typ)
	}
	child, err := child.apply(edit, rest)
	if err != nil {
		return Value{}, err
	}
	if v = v.replace(step, child); v.data == "" {
		return Value{}, nil
	}
	return v, nil
}

func (v Value) replace(step Step, child Value) Value {
	if !step.IsIndex {
		return v.With(step.Key, child)
	}
	items := v.Slice()
	if child.typ == Missing {
		return List(slices.Delete(items, step.Index, step.Index+1)...)
	}
	items[step.Index] = child
	return List(items...)
}

// With returns a map of v's entries with key set to value, or without key if
// value is missing.
func (v Value) With(key string, value Value) Value {
	entries := make([]Entry, 0, 16)
	for k, old := range v.Entries() {
		entries = append(entries, Entry{k, old})
	}
	return Map(append(entries, Entry{key, value})...)
}

// Without returns the map without the given keys.
func (v Value) Without(keys ...string) Value {
	for _, key := range keys {
		v = v.With(key, Value{})
	}
	return v
}
