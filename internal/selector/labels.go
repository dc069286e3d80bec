package selector

import (
	"slices"

	"github.com/prunelint/prunelint/internal/object"
)

// Labels returns the value of a label, and whether there is one.
type Labels func(key string) (value string, ok bool)

// LabelsOf returns the labels in a map.
func LabelsOf(labels object.Value) Labels {
	return func(key string) (string, bool) {
		value := labels.Get(key)
		return value.Text(), value.Exists()
	}
}

// Include reports whether the labels have every entry of a map.
func (l Labels) Include(want object.Value) bool {
	for key, value := range want.Entries() {
		if have, ok := l(key); !ok || have != value.Text() {
			return false
		}
	}
	return true
}

// Match evaluates a Kubernetes label selector. A missing one selects everything.
func (l Labels) Match(selector object.Value) bool {
	for _, e := range selector.Get("matchExpressions").Items() {
		value, exists := l(e.Get("key").Str())
		listed := exists && slices.Contains(e.Get("values").Strings(), value)
		holds := map[string]bool{"In": listed, "NotIn": !listed, "Exists": exists, "DoesNotExist": !exists}
		if !holds[e.Get("operator").Str()] {
			return false
		}
	}
	return l.Include(selector.Get("matchLabels"))
}
