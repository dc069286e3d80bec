package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/reads"
	"github.com/prunelint/prunelint/internal/resolve"
	"github.com/prunelint/prunelint/internal/upstream"
)

// shape is what a field of a kustomization may name.
type shape uint8

const (
	fileOrFolder shape = iota
	fileOnly
	folderOnly
)

var (
	// repositoryURL parts an entry into all up to the end of its host, and the rest.
	repositoryURL = regexp.MustCompile(`(?i)^((?:https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])(.+)$`)
	// repositoryPaths part the rest into the repository and the folder. The first that matches counts.
	repositoryPaths = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]*)(.*)$`), regexp.MustCompile(`^(.*?)//(.*)$`),
		regexp.MustCompile(`^(.*?\.git)(.*)$`), regexp.MustCompile(`^([^/]+/[^/]+)(.*)$`),
	}
	fileName = regexp.MustCompile(`(?i)\.(ya?ml|json)(/raw)?$`)
)

// parseRemote returns the source of a remote entry, and its folder there, as
// kustomize's repospec.go does. The source is zero if it cannot be fetched.
func parseRemote(entry string, want shape) (ref upstream.Ref, dir string) {
	address, query, _ := strings.Cut(strings.TrimPrefix(entry, "git::"), "?")
	var file upstream.Ref
	if want != folderOnly && (strings.HasPrefix(entry, "https://") || strings.HasPrefix(entry, "http://")) {
		file = upstream.Ref{Kind: upstream.File, URL: entry}
	}
	parts := repositoryURL.FindStringSubmatch(address)
	if parts == nil || want == fileOnly || file.Kind != "" && fileName.MatchString(address) {
		return file, ""
	}
	rule := slices.IndexFunc(repositoryPaths, func(r *regexp.Regexp) bool { return r.MatchString(parts[2]) })
	if rule < 0 {
		return file, ""
	}
	host, split := parts[1], repositoryPaths[rule].FindStringSubmatch(parts[2])
	switch {
	case strings.HasPrefix(strings.ToLower(host), "github.com"):
		host = "https://github.com/"
	case !strings.Contains(host, "://"):
		host = host[:len(host)-1] + ":"
	}
	values, _ := url.ParseQuery(query) // kustomize too goes on with what it can read
	submodules, err := strconv.ParseBool(values.Get("submodules"))
	ref = upstream.Ref{
		Kind: upstream.Git, Rules: upstream.Kustomize, URL: host + split[1],
		Version: cmp.Or(values.Get("ref"), values.Get("version")), Submodules: submodules || err != nil,
	}
	if rule == len(repositoryPaths)-1 && ref.Version == "" && (host != "https://github.com/" || strings.HasPrefix(split[2], "/releases/")) {
		ref.OrFile = file.URL
	}
	return ref, path.Clean(strings.TrimLeft(split[2], "/"))
}

// mount is a remote source among the files of a build.
type mount struct {
	// at is the entry, in the repository, that leads to it, and shown names it in messages.
	at     object.Place
	shown  string
	isFile bool
}

// reach is locate for an entry that may be remote.
func (l *layer) reach(entry string, at object.Place, want shape) found {
	if !remoteEntry.MatchString(entry) || l.hooks.Remote == nil {
		return l.locate(l.dir, entry)
	}
	ref, dir := parseRemote(entry, want)
	if ref.Kind == "" || object.HasVariable(entry) || strings.Contains(entry, "{{") || dir != "" && !fs.ValidPath(dir) {
		return l.locate(l.dir, entry)
	}
	at, shown := l.anchor(at), strings.TrimSpace(resolve.DisplayURL(entry))
	files, stored, err := l.hooks.Remote(l.fsys, ref)
	if remote := (object.Remote{Ref: ref, Place: at, Missing: err != nil}); !slices.Contains(l.out.Remotes, remote) {
		l.out.Remotes = append(l.out.Remotes, remote)
	}
	if err != nil {
		return found{err: gap("%q is remote and not stored; %s.", shown, resolve.WayOut(err))}
	}
	root := l.fsys.Mount(strings.Join([]string{stored.Content, entry, at.File}, "\x00"), files.FS)
	l.mounts[root] = mount{at, ref.Shown(), stored.File != ""}
	f := l.locate(root, cmp.Or(stored.File, dir))
	if errors.Is(f.err, fs.ErrNotExist) {
		f.err = gap("%q %s.", shown, resolve.NotInCopy)
	}
	return f
}

// anchor returns the place that a person can edit: in a remote base, its entry.
func (b *build) anchor(p object.Place) object.Place {
	if m, ok := b.mounts[reads.MountOf(p.File)]; ok {
		return m.at
	}
	return p
}

func isMounted(file string) bool { return reads.MountOf(file) != "" }

// anchored moves the objects of remote bases to their entries.
func (b *build) anchored(objects []object.Object) []object.Object {
	for i := range objects {
		origin := &objects[i].Origin
		if len(b.mounts) > 0 {
			origin.Patches = slices.DeleteFunc(slices.Clone(origin.Patches), func(p object.Place) bool { return isMounted(p.File) })
		}
		if isMounted(origin.File) || isMounted(origin.Kustomization) {
			if root := reads.MountOf(origin.File); root != "" && !b.mounts[root].isFile {
				origin.RemoteFile = strings.TrimPrefix(origin.File, root+"/")
			}
			origin.Place = b.anchor(origin.Place)
			origin.Form, origin.Pinned, origin.Kustomization = object.Generated, true, origin.File
		}
	}
	return objects
}

// unmounted returns a build's gaps, faults and files with no mounted folder in them.
func (b *build) unmounted(batch object.Batch) object.Batch {
	if len(b.mounts) == 0 {
		return batch
	}
	var pairs []string
	for root, m := range b.mounts {
		pairs = append(pairs, root+"/", m.shown+"//", root, m.shown)
	}
	show := strings.NewReplacer(pairs...).Replace
	where := func(text string, p object.Place) string {
		if isMounted(p.File) {
			text += " This is in " + p.File + "."
		}
		return show(text)
	}
	for i, g := range batch.Gaps {
		batch.Gaps[i].Reason = where(g.Reason, g.Place)
	}
	for i, f := range batch.Faults {
		batch.Faults[i].Message = where(f.Message, f.Place)
		if f.Object != nil {
			batch.Faults[i].Object = &b.anchored([]object.Object{*f.Object})[0]
		}
	}
	batch.Files = slices.DeleteFunc(batch.Files, isMounted)
	return batch.Moved(b.anchor)
}
