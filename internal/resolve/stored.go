package resolve

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

const (
	storedPrefix = "stored:"
	// FetchIt is the way out of a gap for a source that is not stored.
	FetchIt = "run `prunelint fetch`"
	// NotInCopy is said of a path that a stored source lacks. That is no fault, as the copy may be old.
	NotInCopy = "is not in the stored copy; correct it, or run `prunelint fetch --refresh`"
)

// Stored is the store as one run sees it. It gives one answer for a reference,
// whatever is fetched meanwhile. A nil Stored holds nothing.
type Stored struct {
	store  *store.Store
	copies memo.Map[upstream.Ref, storedCopy]
}

type storedCopy struct {
	tree  *Tree
	entry store.Entry
	err   error
}

// NewStored returns a view of s.
func NewStored(s *store.Store) *Stored { return &Stored{store: s} }

// Get returns the files of a source and what it resolved to, or store.ErrNotStored.
// A chart or a file is the tree's one file.
func (s *Stored) Get(ref upstream.Ref) (*Tree, store.Entry, error) {
	if s == nil {
		return nil, store.Entry{}, store.ErrNotStored
	}
	c := s.copies.Get(ref.Normal(), func() (c storedCopy) {
		var files repo.Tree
		if c.entry, c.err = s.store.Lookup(ref); c.err == nil {
			files, c.err = s.store.Open(withoutVersion(ref, c.entry))
		}
		if c.err == nil {
			c.tree = newTree(files)
			c.tree.ID = object.TreeID(storedPrefix + c.entry.Content)
			// So that no file is taken for the one of its name in the work tree.
			c.tree.origin = func(name string) (object.TreeID, string) {
				return c.tree.ID, strings.TrimSuffix(ref.Shown()+"//"+name, "//.")
			}
		}
		return c
	})
	return c.tree, c.entry, c.err
}

var archiveVersion = regexp.MustCompile(`-v?\d+\.\d.*\.tgz$`)

// withoutVersion names all versions of a chart's archive alike, so that the gaps
// of two renders, which quote it, can be compared.
func withoutVersion(ref upstream.Ref, e store.Entry) store.Entry {
	if ref.Kind.IsChart() {
		e.File = archiveVersion.ReplaceAllString(e.File, ".tgz")
	}
	return e
}

// IsStored reports whether a tree comes from the store.
func IsStored(id object.TreeID) bool { return strings.HasPrefix(string(id), storedPrefix) }

// IsStored reports whether the tree comes from the store.
func (t *Tree) IsStored() bool { return IsStored(t.ID) }

// Stored returns the resolver's view of the store.
func (r *Resolver) Stored() *Stored { return r.options.Stored }

// WayOut returns a clause for an error of Stored.Get.
func WayOut(err error) string {
	if errors.Is(err, store.ErrNotStored) {
		return FetchIt
	}
	return err.Error()
}

// upstream returns how a source is fetched. It is zero for one that cannot be,
// as when its URL or its version is unknown offline.
func (ref Ref) upstream() upstream.Ref {
	ref = ref.normal()
	from := ref.Upstream
	switch {
	case from.Kind != "":
	case ref.Kind == Git:
		from = upstream.Ref{Kind: upstream.Git, Rules: upstream.ArgoCD, URL: ref.URL, Version: strings.TrimPrefix(ref.Version, "origin/"), Submodules: true}
	case ref.Kind == Artifact && strings.HasPrefix(ref.URL, "oci://"):
		from = upstream.Ref{Kind: upstream.Artifact, Rules: upstream.ArgoCD, URL: ref.URL, Version: ref.Version}
	}
	isRepository := strings.Contains(from.URL, ":") && !strings.HasPrefix(from.URL, "file:")
	if from.URL == "" || isOpen(from.URL+from.Name+from.Asked()) || from.Kind == upstream.Git && !isRepository {
		return upstream.Ref{}
	}
	return from
}

// fetched returns the stored copy of a source that is not in this repository. Else
// it completes the miss with the ways out: to fetch it, or otherwise, and also.
func (r *Resolver) fetched(ref Ref, miss *Miss, otherwise, also string) (*Tree, error) {
	isOwn := func(url string) bool { return normalURL(url) == normalURL(ref.URL) }
	if from := ref.upstream(); from.Kind != "" && (r.certain || !slices.ContainsFunc(r.options.Own, isOwn)) {
		tree, _, err := r.options.Stored.Get(from)
		if err == nil {
			return tree, nil
		}
		miss.Fetchable, otherwise = true, WayOut(err)
	}
	miss.Why += "; " + prose.Join(", or ", otherwise, also)
	return nil, miss
}

// Remotes returns what the resolver has asked of the store to give an answer, for
// a reference that is written at a place. That is one source or none.
func Remotes(ref Ref, tree *Tree, err error, at object.Place) []object.Remote {
	if miss, ok := errors.AsType[*Miss](err); ok && miss.Fetchable || err == nil && tree.IsStored() {
		return []object.Remote{{Ref: ref.upstream(), Place: at, Missing: err != nil}}
	}
	return nil
}
