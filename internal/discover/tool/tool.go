// Package tool is what a deploy tool's discoverer is made of, and works with.
// A discoverer reads that tool's objects and files, and returns apps as data.
package tool

import (
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/inventory"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/internal/resolve"
)

// Discoverer describes one deploy tool. Every field is optional.
type Discoverer struct {
	// Kinds are those whose objects make apps.
	Kinds []Kind
	// Signs are what to look for in files, besides the groups of Kinds.
	Signs inventory.Signs
	// Asks returns the sources that one of the tool's objects names, with the paths that it takes from them.
	Asks func(o *object.Object) []resolve.Ref
	// Provides returns what definitions can find, by kind and name, once o is
	// deployed, if anything. ConfigMaps and Secrets always can be found.
	Provides func(o *object.Object) (*object.Object, bool)
	// Presumes returns the folders that the tool deploys in a way that cannot be followed.
	Presumes func(*Repository) map[string]Presumed
	// Candidates each list what is an app unless something else deploys it. One that
	// an earlier list's apps deploy is dropped.
	Candidates []func(*Repository) []*Candidate
}

// Kind is a kind whose objects, its definitions, make apps.
type Kind struct {
	object.GroupKind
	Apps func(*Definition) []*AppSpec
	// Fields, if set, accounts for those of its spec.
	Fields *Fields
	// Packaged is set if its apps are charts or packages, which seldom deploy other folders.
	Packaged bool
	// ByFolder is set if the definitions in one folder are taken to be in one cluster.
	ByFolder bool
	// Installs is set if it installs the tool, so that its app may hold it without a cycle.
	Installs bool
}

// Candidate is an app unless another app deploys it. A loose file or an export is
// one too, and is joined with its like at the end.
type Candidate struct {
	*AppSpec
	// Key is the file that another app deploys if it deploys the candidate. One
	// without a key is always an app.
	Key string
	// Dependency is set for a chart that another names by a file:// path.
	Dependency bool
}

// Presumed is a folder whose render is a guess, while its deployer is not.
type Presumed struct {
	Deployer deployer.Deployer
	// Recurse is set if the deployer also reads plain files in the folders below.
	Recurse bool
}

// Repository is what discoverers see of one revision.
type Repository struct {
	*inventory.Inventory
	Runner *render.Runner
	// Before is the base's graph, if this revision is the new side of a diff.
	Before *graph.Graph
	// Presumed joins what the discoverers presume.
	Presumed map[string]Presumed
	// Environments holds the candidates that are one environment of a chart, by their ChartKey.
	Environments map[string][]*Candidate

	results memo.Map[*byte, any]
}

// Analysis returns a function that computes something of a repository once.
func Analysis[T any](compute func(*Repository) T) func(*Repository) T {
	key := new(byte)
	return func(r *Repository) T { return r.results.Get(key, func() any { return compute(r) }).(T) }
}

// Resolve returns the files of a source, as resolve.Resolver.Tree does.
func (r *Repository) Resolve(ref resolve.Ref, holds func(*resolve.Tree) bool) (*render.Tree, error) {
	tree, err := r.Runner.Resolver.Tree(ref, holds)
	if err != nil {
		return nil, err
	}
	return r.Runner.In(tree), nil
}

// Kptfile makes a folder a kpt package.
const Kptfile = "Kptfile"

// DefaultDeployer returns the deployer of files that no app claims.
func (r *Repository) DefaultDeployer(files ...string) deployer.Deployer {
	d := deployer.Default(r.Config.Deployer)
	for _, file := range files {
		if _, packaged := repo.Nearest(r.ToolFiles[Kptfile], file); packaged && d.Traits().Unknown {
			return deployer.Unknown{Kptfile: true}
		}
	}
	return d
}
