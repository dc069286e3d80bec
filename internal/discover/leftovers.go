package discover

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// findLeftovers sets aside the charts, kustomizations and files that nothing deploys while
// apps deploy their like. It finds none where apps may be missing, as when a generator is not run.
func (s *rootSearch) findLeftovers(_, guesses []*candidate) {
	deployed := s.deployedMembers()
	if len(deployed) == 0 || slices.ContainsFunc(deployed, (*member).mayHideApps) {
		return
	}
	guesses = slices.DeleteFunc(slices.Clone(guesses), func(c *candidate) bool { return c.isAside() || c.App.Source == "." })
	reasons := s.chartsLeft(guesses, deployed)
	maps.Copy(reasons, s.foldersLeft(guesses, deployed))
	maps.Copy(reasons, s.filesLeft(guesses, deployed))
	for c, reason := range reasons {
		if !s.repo.Scripted(c.App.Source) {
			c.aside = inventory.Evidence{Path: c.App.Source, Reason: reason}
		}
	}
}

func (m *member) mayHideApps() bool {
	return m.App.Partial && m.App.Deployer.Traits().GeneratesApps || strings.Contains(m.App.Source, "${")
}

// peers holds the files or folders that have something in common.
type peers[K comparable] map[K]map[string]bool

func (p peers[K]) add(key K, name string) {
	if p[key] == nil {
		p[key] = map[string]bool{}
	}
	p[key][name] = true
}

func (p peers[K]) example(key K) string { return slices.Min(slices.Collect(maps.Keys(p[key]))) }

// outnumbered returns a reason for each candidate in whose parent folder at least as
// many others are deployed as are not, and no fewer than least.
func outnumbered(candidates []*candidate, deployed peers[string], least int, noun string) map[*candidate]string {
	left, reasons := peers[string]{}, map[*candidate]string{}
	for _, c := range candidates {
		left.add(path.Dir(c.App.Source), c.App.Source)
	}
	for _, c := range candidates {
		if folder := path.Dir(c.App.Source); len(deployed[folder]) >= max(least, len(left[folder])) {
			reasons[c] = "no app deploys this " + noun + ", while one deploys " + deployed.example(folder) + " beside it"
		}
	}
	return reasons
}

// chartsLeft passes over a chart that an app takes by its name from a registry, as it may be published there.
func (s *rootSearch) chartsLeft(guesses []*candidate, members []*member) map[*candidate]string {
	deployed, charts, published := peers[string]{}, map[string]bool{}, map[string]bool{}
	for _, t := range s.trees {
		for key, m := range t.deploys {
			if key = fileOf(key); !charts[key] && path.Base(key) == inventory.ChartFile && m.App.Undeployed == "" && !hasBareDefaults(t.roots[0].App) {
				charts[key] = true
				deployed.add(path.Dir(path.Dir(key)), path.Dir(key))
			}
		}
	}
	for _, m := range members {
		if r := m.App.Release; r != nil && r.Remote {
			published[r.Chart] = true
		}
	}
	return outnumbered(slices.DeleteFunc(slices.Clone(guesses), func(c *candidate) bool {
		return c.App.DiscoveredBy != graph.Chart || slices.ContainsFunc(c.App.Nodes, definesApp) || installsTool(c.App) || published[c.App.Name]
	}), deployed, 1, "chart")
}

// hasBareDefaults reports whether an app is a chart whose real values, which may switch
// other apps on, are not known.
func hasBareDefaults(app *graph.App) bool {
	return app.DiscoveredBy == graph.Chart && !slices.ContainsFunc(app.ValuesFiles, func(file string) bool { return file != path.Join(app.Source, "values.yaml") })
}

// foldersLeft judges bases, and of those that build on nothing else the parts of a deployed tree
// and the namesakes of an app that takes its manifests from another repository.
// Any other kustomization may be an overlay whose app is defined elsewhere.
func (s *rootSearch) foldersLeft(guesses []*candidate, members []*member) map[*candidate]string {
	deployed, remote, folderOf := peers[string]{}, map[string]bool{}, map[string]string{}
	for dir, file := range s.repo.Kustomizations {
		folderOf[file] = dir
	}
	for _, m := range members {
		if c := m.App.Checkouts; m.App.Release != nil && m.App.Release.Remote || len(c) == 1 && (c[0].Folder == "" || resolve.IsStored(c[0].Tree)) {
			remote[m.App.Name] = installedAs[m.App.Name] == ""
		}
		for _, file := range m.Inputs() {
			if dir, ok := folderOf[file]; ok {
				deployed.add(path.Dir(dir), dir)
			}
		}
	}
	return outnumbered(slices.DeleteFunc(slices.Clone(guesses), func(c *candidate) bool {
		dir := c.App.Source
		if c.App.DiscoveredBy != graph.Overlay || inventory.IsEnvironment(dir) || c.mayBootstrap() {
			return true
		}
		above, below := repo.Nearest(s.repo.Kustomizations, dir)
		isPart := (below && above != "." && deployed[path.Dir(above)][above] || remote[path.Base(dir)]) &&
			!slices.ContainsFunc(c.Inputs(), func(file string) bool { return !repo.Within(file, dir) })
		return !isPart && strings.TrimSuffix(path.Base(path.Dir(dir)), "s") != "base"
	}), deployed, leastPeers, "kustomization")
}

// leastPeers is how many deployed files or folders make a pattern.
const leastPeers = 2

// filesLeft judges the files that a kustomization does not list. Their like have objects of
// the same kinds, and lie in the same folder or have the same name in a folder beside it. An
// Application's like may also lie beside the kustomization above, if they have its destination.
func (s *rootSearch) filesLeft(guesses []*candidate, members []*member) map[*candidate]string {
	type likeness struct {
		object.GroupKind
		pattern, destination string
	}
	destination := func(n *graph.Node) string {
		return "to " + n.Get("spec", "destination").Pick("name", "server").String()
	}
	patterns := func(file string) (beside, across string) {
		return path.Dir(file), path.Join(path.Dir(path.Dir(file)), "*", path.Base(file))
	}
	files := slices.DeleteFunc(slices.Clone(guesses), func(c *candidate) bool {
		return !c.isLoose() || !s.isUnlisted(c) || len(c.App.Nodes) == 0 || c.mayBootstrap() || inventory.IsEnvironment(strings.TrimSuffix(c.Key, path.Ext(c.Key)))
	})
	if len(files) == 0 {
		return nil
	}
	deployed, reasons := peers[likeness]{}, map[*candidate]string{}
	for _, m := range members {
		for _, n := range m.App.Nodes {
			if file := n.Origin.File; s.repo.Named[file] && !n.Origin.Pinned {
				beside, across := patterns(file)
				deployed.add(likeness{n.GroupKind, beside, ""}, file)
				deployed.add(likeness{n.GroupKind, across, ""}, file)
				if n.GroupKind == kinds.Application {
					deployed.add(likeness{n.GroupKind, beside, destination(n)}, file)
				}
			}
		}
	}
	for _, c := range files {
		beside, across := patterns(c.Key)
		// In a folder beside it, the file may be for another cluster, or the folder an app's own.
		tried := []func(*graph.Node) likeness{func(n *graph.Node) likeness { return likeness{n.GroupKind, beside, ""} }}
		if s.repo.Kustomizations[beside] == "" && !inventory.IsEnvironment(beside) {
			above, _ := repo.Nearest(s.repo.Kustomizations, c.Key)
			tried = append(tried,
				func(n *graph.Node) likeness { return likeness{n.GroupKind, above, destination(n)} },
				func(n *graph.Node) likeness { return likeness{n.GroupKind, across, ""} })
		}
		for _, like := range tried {
			if !slices.ContainsFunc(c.App.Nodes, func(n *graph.Node) bool { return len(deployed[like(n)]) < leastPeers }) {
				reasons[c] = "no kustomization lists " + c.Key + ", while one lists " + deployed.example(like(c.App.Nodes[0]))
			}
		}
	}
	return reasons
}

// mayBootstrap reports whether a candidate defines apps that may define more than releases, as
// what is applied by hand to start a cluster does.
func (c *candidate) mayBootstrap() bool {
	return c.tree != nil && slices.ContainsFunc(c.tree.members, func(m *member) bool {
		unseen := len(m.App.Gaps) > 0 && len(m.App.Nodes) == 0 && m.App.Release == nil
		return unseen || m.App.Deployer.Traits().GeneratesApps || installsTool(m.App) ||
			slices.ContainsFunc(m.App.Nodes, func(n *graph.Node) bool { return definesApp(n) && !appKinds[n.GroupKind].Packaged })
	})
}
