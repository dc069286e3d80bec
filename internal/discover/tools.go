package discover

import (
	"maps"
	"slices"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/argocd"
	"github.com/prunelint/prunelint/internal/discover/carvel"
	"github.com/prunelint/prunelint/internal/discover/configsync"
	"github.com/prunelint/prunelint/internal/discover/configured"
	"github.com/prunelint/prunelint/internal/discover/fleet"
	"github.com/prunelint/prunelint/internal/discover/flux"
	"github.com/prunelint/prunelint/internal/discover/helmfile"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/discover/k3s"
	"github.com/prunelint/prunelint/internal/discover/resourceset"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/discover/unclaimed"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/resolve"
)

// discoverers are in order of precedence: where two find the same folder, the first has it.
var discoverers = []tool.Discoverer{
	configured.Discoverer,
	argocd.Discoverer,
	flux.Discoverer,
	resourceset.Discoverer,
	k3s.Discoverer,
	fleet.Discoverer,
	configsync.Discoverer,
	carvel.Discoverer,
	helmfile.Discoverer,
	unclaimed.Discoverer,
}

// appKinds holds the kinds that make apps.
var appKinds = func() map[object.GroupKind]tool.Kind {
	all := map[object.GroupKind]tool.Kind{}
	for _, d := range discoverers {
		for _, kind := range d.Kinds {
			all[kind.GroupKind] = kind
		}
	}
	return all
}()

func definesApp(n *graph.Node) bool {
	return n.Group != "" && appKinds[n.GroupKind].Apps != nil && n.Get("spec").Exists()
}

// signs joins what the discoverers look for in files.
func signs() inventory.Signs {
	all := inventory.Signs{Groups: []inventory.Sign{{Text: kinds.CRD.Group, Hints: inventory.DefinesKinds}}, Deployer: namedDeployer}
	for _, d := range discoverers {
		for _, kind := range d.Kinds {
			hints := inventory.DefinesApps
			if kind.Packaged {
				hints = inventory.DefinesReleases
			}
			all.Groups = append(all.Groups, inventory.Sign{Text: kind.Group, Hints: hints})
		}
		all.Groups = append(all.Groups, d.Signs.Groups...)
		all.Phrases = append(all.Phrases, d.Signs.Phrases...)
		all.FileNames = append(all.FileNames, d.Signs.FileNames...)
	}
	return all
}

func namedDeployer(document object.Value) deployer.Name {
	for _, d := range discoverers {
		if d.Signs.Deployer == nil {
			continue
		}
		if name := d.Signs.Deployer(document); name != "" {
			return name
		}
	}
	return ""
}

// sourceRefsOf returns the references by which a deploy tool's object names sources.
func sourceRefsOf(o *object.Object) (refs []resolve.Ref) {
	for _, d := range discoverers {
		ownKind := slices.ContainsFunc(d.Kinds, func(k tool.Kind) bool { return k.GroupKind == o.GroupKind })
		if d.Asks != nil && (ownKind || slices.ContainsFunc(d.Signs.Groups, func(s inventory.Sign) bool { return s.Text == o.Group })) {
			refs = append(refs, d.Asks(o)...)
		}
	}
	return refs
}

// learn adds to known what definitions can find once the nodes are deployed to a cluster.
func learn(known tool.Known, cluster string, nodes []*graph.Node) {
	add := func(o *object.Object, provided bool) {
		if !provided {
			return
		}
		// A bootstrap's own pin is newer in the work tree than in the revision that it names.
		key := tool.Reference{Cluster: cluster, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
		if known[key] == nil || !o.Origin.Pinned || o.Group == "" {
			known[key] = o
		}
	}
	for _, n := range nodes {
		add(&n.Object, (n.GroupKind == kinds.ConfigMap || n.GroupKind == kinds.Secret) && !resourceset.LacksData(&n.Object))
		for i := range discoverers {
			if provides := discoverers[i].Provides; provides != nil {
				add(provides(&n.Object))
			}
		}
	}
}

// listCandidates returns every discoverer's, without those that an earlier one's
// apps are known to deploy.
func listCandidates(r *tool.Repository) (all []*tool.Candidate) {
	if r.Snapshot {
		return unclaimed.Loose(r)
	}
	r.Presumed, r.Environments = map[string]tool.Presumed{}, map[string][]*tool.Candidate{}
	for _, d := range slices.Backward(discoverers) {
		if d.Presumes != nil && r.DefaultDeployer().Traits().Unknown {
			maps.Copy(r.Presumed, d.Presumes(r))
		}
	}
	deployed := map[string]bool{}
	for _, d := range discoverers {
		for _, list := range d.Candidates {
			found := slices.DeleteFunc(list(r), func(c *tool.Candidate) bool {
				return deployed[c.Key] || c.App.Guessed() && deployed[c.ChartKey()]
			})
			for _, c := range found {
				if c.App.Environment != "" {
					r.Environments[c.ChartKey()] = append(r.Environments[c.ChartKey()], c)
				}
				if by := c.App.DiscoveredBy; by == graph.Declared || by == graph.Overlay {
					for _, key := range c.Deploys() {
						deployed[key] = true
					}
				}
			}
			all = append(all, found...)
		}
	}
	return all
}
