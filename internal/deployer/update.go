package deployer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// Update says how d applies target over the live object, from which some deployers read options too.
func Update(d Deployer, live, target *object.Object) Sync {
	if u, ok := d.(interface {
		update(live, target *object.Object) Sync
	}); ok {
		return u.update(live, target)
	}
	return d.Sync(target)
}

// LiveFields are fields that keep their live values when an object is updated.
// Each is a list of keys and indexes, with everyItem for all of a list.
type LiveFields [][]string

const everyItem = "[]"

var jqStep = regexp.MustCompile(`^\s*(?:\|\s*)?(?:\.([A-Za-z_]\w*)|\.?\[?"([^"\\]*)"\]?|\.?\[(\d*)\])\??`)

// IgnoredFields reads one of Argo CD's lists of differences to ignore. A jq expression
// that is more than a path is left out, so that its fields count as updated.
func IgnoredFields(entry object.Value) (fields LiveFields) {
	for _, pointer := range entry.Get("jsonPointers").Strings() {
		if strings.HasPrefix(pointer, "/") {
			fields = append(fields, object.PointerTokens(pointer))
		}
	}
	for _, rest := range entry.Get("jqPathExpressions").Strings() {
		var steps []string
		for m := jqStep.FindStringSubmatch(rest); m != nil; m = jqStep.FindStringSubmatch(rest) {
			step := cmp.Or(m[1], m[2], m[3], everyItem)
			steps, rest = append(steps, step), rest[len(m[0]):]
		}
		if steps != nil && strings.TrimSpace(rest) == "" {
			fields = append(fields, steps)
		}
	}
	return fields
}

// Applied returns what an update from live to target sends.
func (f LiveFields) Applied(live, target object.Value) object.Value {
	for _, steps := range f {
		target = withLive(live, target, steps)
	}
	return target
}

func withLive(live, target object.Value, steps []string) object.Value {
	switch {
	case len(steps) == 0:
		return live
	case target.Type() == object.ListType:
		items := target.Slice()
		for i, item := range live.Items() {
			if i < len(items) && (steps[0] == everyItem || steps[0] == strconv.Itoa(i)) {
				items[i] = withLive(item, items[i], steps[1:])
			}
		}
		return object.List(items...)
	case live.Get(steps[0]) == target.Get(steps[0]):
		return target
	}
	return target.With(steps[0], withLive(live.Get(steps[0]), target.Get(steps[0]), steps[1:]))
}
