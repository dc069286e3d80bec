package appset

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/gotemplate"
)

// params is one set of template parameters, in the types that text/template
// reads. Without goTemplate it is flat, and every value is a string.
type params = map[string]any

// params returns those in a map.
func (r *run) params(v object.Value) params {
	p, _ := gotemplate.Data[float64](v).(params)
	if r.goTemplate {
		return p
	}
	return flatten(p)
}

// combine returns a deep merge in which over wins.
func combine(base, over params) params {
	out := params{}
	maps.Copy(out, base)
	for key, value := range over {
		below, isMap := asParams(out[key])
		if above, ok := asParams(value); ok && isMap {
			value = combine(below, above)
		}
		out[key] = value
	}
	return out
}

// asParams takes a cluster's labels too. They keep their own type, for which
// a template's index gives an empty string where a key is missing.
func asParams(value any) (params, bool) {
	p, ok := value.(params)
	if labels, isLabels := value.(map[string]string); isLabels {
		p, ok = params{}, true
		for key, text := range labels {
			p[key] = text
		}
	}
	return p, ok
}

// flatten joins nested keys with dots and turns every value into a string.
func flatten(p params) params {
	flat := params{}
	var walk func(key string, value any)
	walk = func(key string, value any) {
		if nested, ok := asParams(value); ok {
			for name, item := range nested {
				walk(key+"."+name, item)
			}
		} else if list, ok := value.([]any); ok {
			for i, item := range list {
				walk(key+"."+strconv.Itoa(i), item)
			}
		} else {
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range p {
		walk(key, value)
	}
	return flat
}
