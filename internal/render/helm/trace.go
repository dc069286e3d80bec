package helm

import (
	"reflect"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// trace is what one template drew on, besides its values.
type trace struct {
	// wholeScope says that it may have printed all of its scope.
	chance, wholeScope bool
	// mutates says that it has changed a map or a list, which may be another template's too.
	mutates bool
	// sought are the objects that it looked up.
	sought []object.ID
	// denied are the APIs that it asked for in vain.
	denied []string
	// open has the template, then the template files that it is in the middle of including.
	open []*chartTemplate
}

// tracing is the trace of the running template. A worker runs one at a time,
// and apiVersions has to stay a plain list for the templates that range over it.
var tracing = new(trace)

func hasAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// anyString reports whether any string in decoded values passes a test.
func anyString(values any, test func(string) bool) bool {
	switch v := values.(type) {
	case string:
		return test(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return anyString(item, test) })
	case map[string]any:
		for _, item := range v {
			if anyString(item, test) {
				return true
			}
		}
	}
	return false
}

// anyText reports whether a template, or a value or a file that may be run as one, passes a test.
func (r *rendering) anyText(test func(string) bool) bool {
	for _, t := range r.templates {
		if (len(t.live.Data) > 0 || strings.Contains(t.text, "define")) && test(t.text) {
			return true
		}
	}
	return anyString(r.merged, test) || slices.ContainsFunc(r.runnable, test)
}

func (r *rendering) mentions(words ...string) bool {
	return r.anyText(func(text string) bool { return hasAny(text, words) })
}

// takesRelease reports whether a text takes .Release as a whole.
func takesRelease(text string) bool {
	return strings.Contains(text, `"Release"`) || strings.Count(text, ".Release") > strings.Count(text, ".Release.")
}

// mutator returns a template function that leaves a trace of its calls.
func mutator(f reflect.Value) reflect.Value {
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		if tracing.mutates = true; f.Type().IsVariadic() {
			return f.CallSlice(args)
		}
		return f.Call(args)
	})
}
