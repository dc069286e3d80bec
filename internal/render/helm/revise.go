package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
)

// Revise returns the render of a release that differs from an earlier one only in some of that
// one's Alone files. It asks render for those only, and fails unless that is sure to give the same result.
func Revise(earlier object.Batch, edited []string, render func(only, omitted []string) object.Batch) (_ object.Batch, ok bool) {
	edited = collect.SortedSet(edited)
	batch := render(edited, slices.DeleteFunc(collect.SortedSet(earlier.Alone, earlier.Unused), func(file string) bool { return isAmong(edited, file) }))
	if !slices.Equal(batch.Alone, edited) {
		return batch, false
	}
	kept := collect.Filter(earlier.Objects, func(o object.Object) bool { return !o.Origin.InstallOnly && !isAmong(edited, o.Origin.File) })
	batch.Objects = slices.Concat(batch.Objects, kept)
	order := func(o object.Object) string {
		if o.Origin.InstallOnly {
			return ""
		}
		return o.Origin.Template
	}
	slices.SortStableFunc(batch.Objects, func(a, b object.Object) int { return cmp.Compare(order(a), order(b)) })
	batch.Files = earlier.Files
	return batch, true
}

func isAmong(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found
}

// wanted returns the names of the templates whose objects are asked for.
func (r *rendering) wanted() map[string]bool {
	isWanted := func(t *chartTemplate) bool { return r.Release.Only == nil || isAmong(r.Release.Only, t.path) }
	return collect.Set(collect.Filter(slices.Collect(maps.Values(r.templates)), isWanted), func(t *chartTemplate) string { return t.name })
}

// alone returns the files of the templates that change no value, define nothing, and that
// nothing includes. There are none if one template may bear on another in any other way:
// by the scope of a subchart, or because an upgrade has to be rendered.
func (in *install) alone() []string {
	entangled := in.readsRevision || in.readsEvent || in.mentions("Subcharts") || in.any(func(t *trace) bool {
		mayPassScope := t.mutates && len(in.root.Dependencies()) > 0
		return mayPassScope || t.chance || t.wholeScope || t.sought != nil || t.denied != nil
	})
	var files []string
	var rendered size
	for name, text := range in.output {
		rendered += size(len(text))
		if t := in.templates[name]; t != nil && t.packed == nil && !in.shared[t.path] && !hasAny(t.text, []string{"define", "block"}) {
			files = append(files, t.path)
		}
	}
	// Two renders make up a revised one, so each gets half of the limit.
	if entangled || max(rendered, in.produced) > in.Limits.Output/2 {
		return nil
	}
	return collect.SortedSet(files)
}

// unused returns the templates of the subcharts that are switched off, which Helm does not parse.
func (r *rendering) unused(all map[*common.File]location) (files []string) {
	used := collect.Set(slices.Collect(maps.Values(r.templates)), func(t *chartTemplate) string { return t.path })
	for file, at := range all {
		if strings.HasPrefix(file.Name, "templates/") && at.packed == nil && !used[at.path] && !r.shared[at.path] {
			files = append(files, at.path)
		}
	}
	return collect.SortedSet(files)
}
