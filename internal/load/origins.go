package load

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

// origins decides which sources are this repository.
type origins struct {
	remotes map[string]bool
	// certain is set once some source's URL has matched a remote. Until then, a
	// source is taken to be local if its path is.
	certain bool
}

func newOrigins(remotes []string) origins {
	o := origins{remotes: map[string]bool{}}
	for _, remote := range remotes {
		o.remotes[normalURL(remote)] = true
	}
	delete(o.remotes, "")
	return o
}

// learn looks for the remotes among the URLs of a definition or source.
func (o *origins) learn(def *object.Object) {
	if o.certain || len(o.remotes) == 0 {
		return
	}
	spec := def.Get("spec")
	if def.GroupKind == kinds.ApplicationSet {
		spec = spec.Get("template", "spec")
	}
	urls := []object.Value{spec.Get("url"), spec.Get("repo"), spec.Get("git", "repo"), spec.Get("sync", "url"), spec.Get("fetch").Index(0).Get("git", "url")}
	for _, source := range append(spec.Get("sources").Slice(), spec.Get("source")) {
		urls = append(urls, source.Get("repoURL"))
	}
	o.certain = slices.ContainsFunc(urls, func(url object.Value) bool { return o.remotes[normalURL(url.Str())] })
}

// gitSource is a repository at a revision.
type gitSource struct {
	url, revision string
}

// remote returns a phrase that names the source and says why it is not this
// repository, or "" if it is. found says that what is wanted from it exists
// here, and is not the root.
func (o *origins) remote(s gitSource, found bool) string {
	matches := o.remotes[normalURL(s.url)]
	open := s.url == "" || hasVariable(s.url)
	switch {
	case matches && (found || isMainLine(s.revision)), !matches && found && (!o.certain || open):
		return ""
	case matches:
		return fmt.Sprintf("revision %s of this repository; check that revision out to lint it", s.revision)
	case open:
		return "a source whose URL is unknown offline; if it is this repository, name the folder under `apps` in the config"
	case o.certain:
		return displayURL(s.url) + ", which is another repository; lint it there"
	}
	return displayURL(s.url) + ", which matches no git remote; lint it there, or add the remote if it is this repository"
}

// isMainLine reports whether the work tree may be taken to stand for a revision.
func isMainLine(revision string) bool {
	revision = strings.TrimPrefix(strings.TrimPrefix(revision, "refs/heads/"), "origin/")
	return slices.Contains([]string{"", "HEAD", "main", "master", "trunk"}, revision)
}

var (
	urlParts = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?([^/:]*)(?::\d+/|[:/]|$)(.*)$`)
	userInfo = regexp.MustCompile(`://[^/]*@`)
	// sshPaths undo the ways in which hosts spell a repository for ssh alone.
	sshPaths = strings.NewReplacer("ssh.dev.azure.com/v3/", "dev.azure.com/", "/_git/", "/", "ssh.github.com/", "github.com/", "altssh.", "", "/scm/", "/")
)

// normalURL returns one spelling for a repository's ssh and https URLs.
func normalURL(url string) string {
	parts := urlParts.FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	if url == "" || parts == nil {
		return url
	}
	return sshPaths.Replace(parts[1] + "/" + strings.TrimSuffix(strings.Trim(parts[2], "/"), ".git"))
}

// displayURL leaves out the parts of a URL that can hold a credential.
func displayURL(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return userInfo.ReplaceAllString(url, "://")
}

// locate returns the folder that a definition's path means, or records why
// there is none to render.
func (l *loader) locate(p *plan, s gitSource, name string, place object.Place) (dir string, ok bool) {
	dir = fromRoot(name)
	shown := dir
	defer func() { p.addSource(shown) }()
	if hasVariable(dir) || strings.Contains(dir, "{{") {
		p.gap(place, "The path %s of app %s holds a variable that is unknown offline.", dir, p.app.Name)
		return "", false
	}
	// A path that leaves its repository is wrong in any of them.
	if why := l.origins.remote(s, dir != "." && l.repo.present(dir)); why != "" && fs.ValidPath(dir) {
		shown = strings.TrimSuffix(strings.TrimPrefix(displayURL(s.url)+"//"+dir, "//"), "//.")
		p.gap(place, "App %s comes from %s.", p.app.Name, why)
		return "", false
	}
	if below := l.repo.Under(dir); len(below) == 0 || below[0] == dir {
		// Git lists nothing behind a link, or in a submodule.
		if dir = repo.Resolve(l.repo.FS, dir); l.repo.inEmptySubmodule(dir) {
			p.gap(place, "The path %s of app %s is in a Git submodule that is not checked out; run git submodule update --init.", dir, p.app.Name)
			return "", false
		}
	}
	return dir, p.checkPath(dir, place)
}

// inEmptySubmodule reports whether name is at or below an empty folder that is
// listed as a file, which is how Git lists a submodule.
func (v *volume) inEmptySubmodule(name string) bool {
	for dir := range above(name + "/") {
		if _, listed := slices.BinarySearch(v.Files, dir); listed {
			entries, err := fs.ReadDir(v.FS, dir)
			return err == nil && len(entries) == 0
		}
	}
	return false
}

// present reports whether something has the name, even if it cannot be read.
func (v *volume) present(name string) bool {
	_, err := fs.Stat(v.FS, name)
	return fs.ValidPath(name) && !errors.Is(err, fs.ErrNotExist)
}

// checkPath reports whether the app's path can be read, and records why not.
func (p *plan) checkPath(name string, place object.Place) bool {
	const remedy = "Correct the path, or remove the app."
	shown := p.volume.display(name)
	if !fs.ValidPath(name) || !repo.Within(name, p.volume.root) {
		p.fault(place, remedy, "The path %s of app %s leaves the repository.", shown, p.app.Name)
		return false
	}
	_, err := fs.Stat(p.volume.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		p.fault(place, remedy, "The path %s of app %s does not exist, so the app cannot sync.", shown, p.app.Name)
	} else if err != nil {
		p.gap(place, "The path %s of app %s was not read: %v.", shown, p.app.Name, err)
	}
	return err == nil
}

// addSource adds to the list of the app's sources.
func (p *plan) addSource(shown string) {
	p.app.Source = strings.TrimPrefix(p.app.Source+", "+shown, ", ")
}
