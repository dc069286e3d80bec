package render

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

// question is what a step asks that its files do not say. One field is set.
type question struct {
	Chart   resolve.Ref     `json:",omitzero"`
	Stored  upstream.Ref    `json:",omitzero"`
	StandIn helm.Dependency `json:",omitzero"`
}

// dependOn makes a step's result hold for only as long as a question has its answer.
func (t *Tree) dependOn(log *reads.Log, q question) {
	text, _ := json.Marshal(q) // plain strings
	log.Add(reads.Read{Op: reads.Resolve, Name: string(text), Digest: t.answer(string(text))})
}

// answer identifies what a question leads to, or the reason why there is nothing.
func (t *Tree) answer(text string) string {
	return t.answers.Get(text, func() string {
		var q question
		_ = json.Unmarshal([]byte(text), &q) // as dependOn wrote it
		switch {
		case q.StandIn.Name != "":
			return t.standIn(q.StandIn)
		case q.Stored.Kind != "":
			_, entry, err := t.runner.Resolver.Stored().Get(q.Stored)
			if err != nil {
				return err.Error()
			}
			return entry.Content + entry.File
		}
		tree, archive, err := t.runner.Resolver.Chart(q.Chart)
		if err != nil {
			return err.Error()
		}
		return string(tree.ID) + "\x00" + archive + tree.Snapshot.Digest(archive)
	})
}

// Remotes is resolve.Remotes for the tree that a reference led to, which may be nil.
func (t *Tree) Remotes(ref resolve.Ref, err error, at object.Place) []object.Remote {
	if t == nil {
		return resolve.Remotes(ref, nil, err, at)
	}
	return resolve.Remotes(ref, t.Tree, err, at)
}

// stored returns the stored copy of a source, and makes a step's result depend on it.
func (t *Tree) stored(log *reads.Log, ref upstream.Ref) (*resolve.Tree, store.Entry, error) {
	t.dependOn(log, question{Stored: ref})
	return t.runner.Resolver.Stored().Get(ref)
}

// dependency gives Helm a chart that another one depends on.
func (t *Tree) dependency(log *reads.Log, d helm.Dependency) helm.Found {
	found := helm.Found{Ref: resolve.ChartIn(upstream.Helm, d.Repository, d.Name, d.Version).Upstream}
	if found.Ref.Kind == "" {
		return found
	}
	tree, _, err := t.stored(log, found.Ref)
	if err == nil {
		found.Archive, err = fs.ReadFile(tree.FS, tree.Files[0])
	}
	if err != nil {
		t.dependOn(log, question{StandIn: d})
		found.WayOut, found.StandIn = resolve.WayOut(err), t.standIn(d)
	}
	return found
}

// standIn returns the folder of the tree's chart that is most like a dependency,
// or nothing: the one with its version, or else the highest in its range.
func (t *Tree) standIn(d helm.Dependency) (folder string) {
	within, err := semver.NewConstraint(d.Range)
	if err != nil {
		return ""
	}
	versionOf := func(dir string) (*semver.Version, error) { return semver.NewVersion(t.Describe(dir).Version) }
	fitting := slices.DeleteFunc(slices.Clone(t.charts()[d.Name]), func(dir string) bool {
		version, err := versionOf(dir)
		// A wrapper often has the name and the version of the chart that it wraps.
		wraps := slices.ContainsFunc(t.Describe(dir).Dependencies, func(own helm.Dependency) bool { return own.Name == d.Name })
		return err != nil || !within.Check(version) || wraps
	})
	if i := slices.IndexFunc(fitting, func(dir string) bool { return t.Describe(dir).Version == d.Version }); i >= 0 {
		return fitting[i]
	}
	folder, _ = upstream.Highest(fitting, within, versionOf)
	return folder
}

func (t *Tree) listCharts() map[string][]string {
	charts := map[string][]string{}
	for _, file := range t.Files {
		if path.Base(file) == "Chart.yaml" {
			name := t.Describe(path.Dir(file)).Name
			charts[name] = append(charts[name], path.Dir(file))
		}
	}
	return charts
}
