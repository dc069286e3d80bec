package discover

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// controller is a deployer that runs in the cluster, and so may deploy any folder.
type controller struct {
	name deployer.Name
	// groups end the API groups of its definitions.
	groups []string
	// installed are the names of the namespace, chart or CRD with which it is installed.
	installed []string
}

var controllers = []controller{
	{deployer.ArgoCD{}.Name(), []string{"argoproj.io"}, []string{"argocd", "argo-cd", "argocd-apps", "openshift-gitops", "applications.argoproj.io"}},
	{deployer.Flux{}.Name(), []string{"fluxcd.io", "fluxcd.controlplane.io"}, []string{"flux-system", "flux2", "flux-operator", "kustomizations.kustomize.toolkit.fluxcd.io"}},
	{deployer.Fleet{}.Name(), []string{"fleet.cattle.io"}, []string{"cattle-fleet-system", "gitrepos.fleet.cattle.io"}},
	{deployer.Kapp{}.Name(), []string{"kappctrl.k14s.io", "packaging.carvel.dev"}, []string{"kapp-controller", "apps.kappctrl.k14s.io"}},
	{deployer.Kpt{}.Name(), []string{"configsync.gke.io"}, []string{"config-management-system", "rootsyncs.configsync.gke.io"}},
}

// controllerOf returns the one that a definition is written for, or "".
func controllerOf(definition *graph.Node) deployer.Name {
	for _, c := range controllers {
		if slices.ContainsFunc(c.groups, func(group string) bool { return strings.HasSuffix(definition.Group, group) }) {
			return c.name
		}
	}
	return ""
}

// installedAs maps controller.installed back to the controller.
var installedAs = func() map[string]deployer.Name {
	names := map[string]deployer.Name{}
	for _, c := range controllers {
		for _, name := range c.installed {
			names[name] = c.name
		}
	}
	return names
}()

// installsTool reports whether a chart is named after a controller, which cannot install itself at first.
func installsTool(app *graph.App) bool {
	return app.Release != nil && (installedAs[path.Base(app.Release.Chart)] != "" || installedAs[path.Base(app.Source)] != "")
}

// examples matches a file whose definitions may only show how others could deploy the repository.
var examples = regexp.MustCompile(`(?i)(^|/)(examples?|samples?|docs?)/`)

// guessDeployer weighs the evidence of what is deployed. Only a definition speaks for a
// controller, while any sign of another speaks against it.
func guessDeployer(r *tool.Repository, apps []*graph.App) (guess deployer.Guess) {
	seen := map[deployer.Name]bool{}
	var defined deployer.Name
	for _, app := range apps {
		if app.Undeployed != "" || app.DiscoveredBy == graph.Snapshot {
			continue
		}
		switch def := app.Definition; {
		case def != nil && controllerOf(def) != "":
			if seen[controllerOf(def)] = true; defined != controllerOf(def) && !examples.MatchString(def.Origin.File) {
				defined = controllerOf(def)
			}
		case app.DiscoveredBy != graph.Chart && !app.Deployer.Traits().Unknown && !app.Deployer.Traits().GeneratesApps:
			seen[app.Deployer.Name()] = true
		}
		if definesByValues(r, app) && !examples.MatchString(app.Place.File) {
			defined = deployer.ArgoCD{}.Name()
		}
		addSigns(seen, r, app)
	}
	delete(seen, "")
	guess.Seen = slices.Sorted(maps.Keys(seen))
	// Helm, and what only drives it, deploys nothing but charts.
	maps.DeleteFunc(seen, func(name deployer.Name, _ bool) bool {
		traits := deployer.Default(name).Traits()
		return traits.KeepsRelease && !traits.FoldersAreApps
	})
	if len(seen) == 1 {
		guess.Likely = defined
	}
	return guess
}

// appsChart is Argo CD's chart that makes Applications and ApplicationSets of its values.
const appsChart = "argocd-apps"

// definesByValues reports whether an unclaimed chart gives appsChart some, which shows without a render.
func definesByValues(r *tool.Repository, app *graph.App) bool {
	return slices.ContainsFunc(dependenciesOf(r, app), func(dependency helm.Dependency) bool {
		return dependency.Name == appsChart && slices.ContainsFunc(append([]string{path.Join(app.Source, "values.yaml")}, app.ValuesFiles...), func(file string) bool {
			documents, _ := r.Work.Values(file) // the render reports the error
			values := object.List(documents...).Index(0).Get(cmp.Or(dependency.Alias, appsChart))
			return values.Get("applications").Len()+values.Get("applicationsets").Len() > 0
		})
	})
}

// dependenciesOf returns those of an unclaimed chart.
func dependenciesOf(r *tool.Repository, app *graph.App) []helm.Dependency {
	if app.DiscoveredBy != graph.Chart {
		return nil
	}
	return r.Work.Describe(app.Source).Dependencies
}

// addSigns adds the controllers that an app installs, or that its objects are written for.
func addSigns(seen map[deployer.Name]bool, r *tool.Repository, app *graph.App) {
	if app.Release != nil {
		seen[installedAs[path.Base(app.Release.Chart)]] = true
	}
	for _, dependency := range dependenciesOf(r, app) {
		seen[installedAs[dependency.Name]] = true
	}
	for _, n := range app.Nodes {
		seen[installedAs[n.Namespace]] = true
		if n.GroupKind == kinds.Namespace || n.GroupKind == kinds.CRD {
			seen[installedAs[n.Name]] = true
		}
		if app.DiscoveredBy != graph.Declared {
			seen[deployer.WrittenFor(&n.Object)] = true
		}
	}
}

// infer gives the apps that nothing claims their likely deployer. One that only
// defines other apps is how the controller is started, and is applied by something else.
func infer(r *tool.Repository, apps []*graph.App, guess deployer.Guess) {
	for _, app := range apps {
		switch app.DiscoveredBy {
		case graph.Chart:
			if app.Deployer == deployer.Deployer(deployer.Helm{}) {
				app.Deployer = guess.ForChart(installsTool(app) || definesByValues(r, app) || slices.ContainsFunc(app.Nodes, definesApp))
			}
		case graph.Overlay, graph.Loose:
			if slices.ContainsFunc(app.Nodes, func(n *graph.Node) bool { return controllerOf(n) == "" }) {
				app.Deployer = guess.ForManifests(app.Deployer, app.DiscoveredBy == graph.Loose)
			}
		default:
		}
	}
}
