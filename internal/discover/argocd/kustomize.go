package argocd

import (
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/object"
)

// kustomizeOptions returns the source's, with their variables filled in and without the components that may be missing.
func (s *source) kustomizeOptions(dir tool.Path) object.Value {
	options := s.value.Get("kustomize")
	expanded := options.Pick("images", "commonLabels")
	if options.Get("commonAnnotationsEnvsubst").IsTrue() {
		expanded = options.Pick("images", "commonLabels", "commonAnnotations")
	}
	expanded, _ = expanded.MapStrings(func(text string) (object.Value, error) { return object.String(s.expand(text)), nil }) // it cannot fail
	if options.Get("ignoreMissingComponents").IsTrue() {
		expanded = expanded.With("components", dir.Present(options.Get("components")))
	}
	return options.Merge(expanded)
}

// kustomizeEdit turns an Application's kustomize options into kustomization fields.
func kustomizeEdit(options object.Value) object.Value {
	var labels, replicas []object.Value
	if pairs := options.Get("commonLabels"); pairs.Len() > 0 {
		labels = append(labels, object.Map().With("pairs", pairs).
			With("includeSelectors", object.Bool(!options.Get("labelWithoutSelector").IsTrue())).
			With("includeTemplates", object.Bool(options.Get("labelIncludeTemplates").IsTrue())))
	}
	for _, entry := range options.Get("replicas").Items() {
		if count, err := strconv.ParseInt(entry.Get("count").Text(), 10, 32); err == nil {
			replicas = append(replicas, entry.With("count", object.Int(count)))
		}
	}
	images := collect.Map(options.Get("images").Strings(), imageEntry)
	edit := options.With("labels", object.List(labels...)).With("replicas", object.List(replicas...)).With("images", object.List(images...))
	return edit.Pick("namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches", "components", "labels", "replicas", "images")
}

// imageEntry reads [old=]name[:tag][@digest].
func imageEntry(text string) object.Value {
	old, name, renamed := strings.Cut(text, "=")
	if !renamed {
		name = old
	}
	name, digest, _ := strings.Cut(name, "@")
	tag := ""
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	}
	if !renamed {
		old, name = name, ""
	}
	entry := object.Map().With("name", object.String(old)).With("newName", object.String(name)).
		With("newTag", object.String(tag)).With("digest", object.String(digest))
	return entry.Pick("name", "newName", "newTag", "digest") // those that are not empty
}
