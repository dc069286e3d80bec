package discover

import (
	"cmp"
	"path"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/repo"
)

// maxTries is how often a candidate is tried as a root before its tree is kept
// regardless, which ends the search where apps deploy one another in a ring.
const maxTries = 3

// candidate is a tool.Candidate, with what the search has found out about it.
type candidate struct {
	*tool.Candidate
	// hints are those of all the files that it may read.
	hints inventory.Hints
	// folder is, for a loose file, the folder that stands for its cluster.
	folder string
	// aside is the evidence that it is not deployed, if there is any.
	aside inventory.Evidence
	// deploys are the keys that its own definitions deploy, and bootstraps the definitions that deploy it.
	deploys    []string
	bootstraps []*graph.Node
	// previewed is the tree in which those were found, if that can go on from there.
	previewed *appTree
	// tree is the one that it is a root of, and tries counts those that it has been.
	tree  *appTree
	tries int
}

func (c *candidate) isLoose() bool { return c.App.DiscoveredBy == graph.Loose }

// rootSearch finds the candidates that nothing deploys, and the apps below them.
// What an app deploys shows only once its parent is rendered, so it guesses roots,
// expands them, and discards a tree whose root another tree turns out to deploy.
type rootSearch struct {
	*renderer
	candidates []*candidate
	trees      []*appTree
	// deployedBy lists, for a candidate's key, the trees that deploy it.
	deployedBy map[string][]*appTree
	// folders holds the loose files by candidate.folder.
	folders map[string][]*candidate
}

func newRootSearch(r *renderer, listed []*tool.Candidate) *rootSearch {
	s := &rootSearch{renderer: r, deployedBy: map[string][]*appTree{}, folders: map[string][]*candidate{}}
	s.candidates = parallel.Map(listed, func(listed *tool.Candidate) *candidate {
		c := &candidate{Candidate: listed}
		for _, file := range c.Inputs() {
			c.hints |= r.repo.Scans[file].Hints
		}
		if c.isGuess(r.repo) {
			c.aside = r.repo.Aside(c.Key)
		}
		return c
	})
	included := map[string]bool{}
	for _, c := range s.candidates {
		if c.App.DiscoveredBy == graph.Declared && !c.isAside() {
			for _, file := range s.borrowedBy(c.AppSpec) {
				included[file] = file != c.Key
			}
		}
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c *candidate) bool {
		return c.Key != "" && (included[c.Key] || !r.repo.Concerns(c.Key, c.hints))
	})
	s.groupLoose()
	return s
}

// groupLoose puts each loose file with the definitions that it lies among: in a
// cluster's folder, or else in the highest folder that has some.
func (s *rootSearch) groupLoose() {
	hasDefinitions := map[string]bool{}
	for _, o := range s.repo.Written {
		if kind := appKinds[o.GroupKind]; kind.ByFolder && !kind.Packaged && s.repo.MayBeLoose(o.Origin.File) {
			hasDefinitions[path.Dir(o.Origin.File)] = true
		}
	}
	for _, c := range s.candidates {
		if !c.isLoose() || c.isAside() {
			continue
		}
		if c.folder = clusterFolder(c.Key); c.folder == "" {
			c.folder = path.Dir(c.Key)
			for dir := range repo.Above(c.Key) {
				if hasDefinitions[dir] && dir != "." {
					c.folder = dir
				}
			}
		}
		s.folders[c.folder] = append(s.folders[c.folder], c)
	}
}

// members returns the apps of all trees.
func (s *rootSearch) members() []*member {
	return collect.FlatMap(s.trees, func(t *appTree) []*member { return t.members })
}

// isUnclaimed reports whether no tree deploys the candidate.
func (s *rootSearch) isUnclaimed(c *candidate) bool { return len(s.deployedBy[c.Key]) == 0 }

// run takes the candidates that are likeliest to deploy others first, so that few
// are rendered for nothing.
func (s *rootSearch) run() {
	for _, hints := range []inventory.Hints{inventory.DefinesApps, inventory.DefinesApps | inventory.DefinesReleases, 0} {
		for found := true; found && s.ctx.Err() == nil; {
			found = s.round(hints)
		}
	}
}

// round expands the roots among the candidates that have one of the hints, if any
// are given, and reports whether there were some.
func (s *rootSearch) round(hints inventory.Hints) bool {
	open := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool {
		return c.tree != nil || hints != 0 && c.hints&hints == 0 || !s.isUnclaimed(c)
	})
	s.render(specsOf(open)...)
	open = slices.DeleteFunc(open, func(c *candidate) bool {
		return c.App.DiscoveredBy == graph.Snapshot || !slices.ContainsFunc(c.App.Nodes, definesApp)
	})
	if len(open) == 0 {
		return false
	}
	for _, c := range open {
		for _, n := range c.App.Nodes {
			s.repo.Runner.Resolver.Learn(sourceRefsOf(&n.Object))
		}
	}
	trees := collect.Map(s.newTrees(s.likelyRoots(open)), func(t *appTree) *appTree { return cmp.Or(t.roots[0].previewed, t) })
	for _, c := range open {
		c.previewed = nil
	}
	parallel.Each(len(trees), func(i int) { trees[i].expand(s.renderer) })
	s.trees = append(s.trees, trees...)
	for _, t := range trees {
		s.settleClaims(t)
		for _, root := range t.roots {
			root.tree = t
			root.tries++
		}
		for key := range t.deploys {
			s.deployedBy[key] = append(s.deployedBy[key], t)
		}
	}
	s.trees = slices.DeleteFunc(s.trees, s.discard)
	return true
}

func specsOf(candidates []*candidate) []*tool.AppSpec {
	return collect.Map(candidates, func(c *candidate) *tool.AppSpec { return c.AppSpec })
}

// likelyRoots returns the candidates that no other one's own definitions deploy. If
// there are none, they deploy one another, and those that deploy most are taken.
func (s *rootSearch) likelyRoots(open []*candidate) (roots []*candidate) {
	trees := s.newTrees(open)
	parallel.Each(len(trees), func(i int) { trees[i].preview(s.repo) })
	for _, c := range open {
		c.deploys = slices.DeleteFunc(c.deploys, func(key string) bool { return c.isAside() && !s.repo.IsAside(key) })
	}
	deployed := map[string]bool{}
	take := func(c *candidate) {
		for _, key := range c.deploys {
			deployed[key] = deployed[key] || key != c.Key
		}
	}
	for _, c := range open {
		take(c)
	}
	if roots = slices.DeleteFunc(slices.Clone(open), func(c *candidate) bool { return deployed[c.Key] }); len(roots) > 0 {
		return roots
	}
	clear(deployed)
	slices.SortStableFunc(open, func(a, b *candidate) int { return len(b.deploys) - len(a.deploys) })
	for _, c := range open {
		if !deployed[c.Key] {
			roots = append(roots, c)
			take(c)
		}
	}
	return roots
}

// newTrees gives each root a tree, but for loose definitions that share their folder's.
func (s *rootSearch) newTrees(roots []*candidate) (trees []*appTree) {
	byFolder := map[string]*appTree{}
	for _, c := range roots {
		if !c.isLoose() || c.isAside() || s.isUnlisted(c) || !slices.ContainsFunc(c.App.Nodes, goesByFolder) {
			trees = append(trees, &appTree{roots: []*candidate{c}, beside: []*candidate{c}, name: cmp.Or(c.folder, c.App.Source)})
			continue
		}
		if byFolder[c.folder] == nil {
			byFolder[c.folder] = &appTree{beside: s.folders[c.folder], name: c.folder}
			trees = append(trees, byFolder[c.folder])
		}
		byFolder[c.folder].roots = append(byFolder[c.folder].roots, c)
	}
	for _, t := range trees {
		t.known, t.home = tool.Known{}, t.folderCluster()
		for _, c := range t.beside {
			learn(t.known, t.home, c.App.Nodes)
		}
	}
	return trees
}

func goesByFolder(n *graph.Node) bool { return appKinds[n.GroupKind].ByFolder && definesApp(n) }

// isUnlisted reports whether a loose file lies beside a kustomization, which does not list it.
func (s *rootSearch) isUnlisted(c *candidate) bool {
	_, beside := repo.Nearest(s.repo.Kustomizations, c.Key)
	return beside
}

// discard drops a tree if another one turns out to deploy one of its roots.
func (s *rootSearch) discard(t *appTree) bool {
	if !slices.ContainsFunc(t.roots, func(root *candidate) bool {
		return root.tries < maxTries && slices.ContainsFunc(s.deployedBy[root.Key], func(other *appTree) bool { return other != t })
	}) {
		return false
	}
	for _, root := range t.roots {
		root.tree = nil
	}
	for key := range t.deploys {
		s.deployedBy[key] = slices.DeleteFunc(s.deployedBy[key], func(other *appTree) bool { return other == t })
	}
	return true
}
