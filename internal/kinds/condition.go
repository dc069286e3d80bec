package kinds

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// Field is a scalar in an object that is not empty.
type Field struct {
	Path object.Path
	Text string
}

// find returns the scalars that a dotted name leads to, through every item of
// the lists on the way.
func find(o *object.Object, name string) []Field {
	var fields []Field
	var walk func(v object.Value, path object.Path, rest string)
	walk = func(v object.Value, path object.Path, rest string) {
		switch {
		case v.Type() == object.ListType:
			for i, item := range v.Items() {
				walk(item, path.Index(i), rest)
			}
		case rest != "":
			key, rest, _ := strings.Cut(rest, ".")
			if child := v.Get(key); child.Exists() {
				walk(child, path.Key(key), rest)
			}
		case v.Text() != "":
			fields = append(fields, Field{path, v.Text()})
		}
	}
	walk(o.Body, "", name)
	return fields
}

// condition tests a field, or one key of the map at that field. With neither Is
// nor Lacks, it asks whether the field is set.
type condition struct {
	Field string   `json:"field"`
	Key   string   `json:"key"`
	Is    []string `json:"is"`
	Lacks []string `json:"lacks"`
}

func (c condition) holds(o *object.Object) bool {
	value := o.Get(strings.Split(c.Field, ".")...)
	if c.Is == nil && c.Lacks == nil {
		return value.Exists()
	}
	fields := find(o, c.Field)
	if c.Key != "" {
		fields = []Field{{Text: value.Get(c.Key).Text()}}
	}
	among := func(texts []string) bool {
		return slices.ContainsFunc(fields, func(f Field) bool { return slices.Contains(texts, f.Text) })
	}
	return (c.Is == nil || among(c.Is)) && !among(c.Lacks)
}

func anyHolds(conditions []condition, o *object.Object) bool {
	return slices.ContainsFunc(conditions, func(c condition) bool { return c.holds(o) })
}

func allHold(conditions []condition, o *object.Object) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(o) })
}
