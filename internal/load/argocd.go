package load

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/load/appset"
	"github.com/prunelint/prunelint/internal/object"
)

const clusterSecretLabel = "argocd.argoproj.io/secret-type"

func (d *definition) application() []*plan {
	spec := d.node.Get("spec")
	p := d.start(d.node.Name, d.aliases.cluster(spec.Get("destination"), d.cluster), argoDeployer(&d.node.Object))
	p.namespace, p.lastWins = spec.Get("destination", "namespace").Str(), true
	sources := spec.Get("sources").Slice()
	for i, source := range sources {
		(&argoSource{d, p, source, object.At("sources").Index(i)}).add()
	}
	switch dry := spec.Get("sourceHydrator", "drySource"); {
	case len(sources) > 0:
	case dry.Exists():
		(&argoSource{d, p, dry, object.At("sourceHydrator", "drySource")}).add()
	case spec.Get("source").Exists():
		(&argoSource{d, p, spec.Get("source"), object.At("source")}).add()
	default:
		p.gap(d.at(""), "App %s names no source.", p.app.Name)
	}
	return []*plan{p}
}

func argoDeployer(app *object.Object) deployer.ArgoCD {
	const finalizer = deployer.ArgoFinalizer
	policy, finalizers := app.Get("spec", "syncPolicy"), app.Finalizers()
	automated := policy.Get("automated")
	d := deployer.ArgoCD{
		Background:  slices.Contains(finalizers, finalizer+"/background"),
		Automated:   automated.Exists() && !automated.Get("enabled").IsFalse(),
		SyncOptions: policy.Get("syncOptions").Strings(),
	}
	d.Finalizer = d.Background || slices.Contains(finalizers, finalizer) || slices.Contains(finalizers, finalizer+"/foreground")
	if d.Automated {
		d.Prune, d.SelfHeal, d.AllowEmpty = automated.Get("prune").IsTrue(), automated.Get("selfHeal").IsTrue(), automated.Get("allowEmpty").IsTrue()
	}
	return d
}

// clusterAliases maps the other spellings of a destination to the one that names its cluster.
type clusterAliases map[string]string

const localServer = "kubernetes.default.svc"

// learn reads one of Argo CD's cluster Secrets.
func (a clusterAliases) learn(o *object.Object) {
	if o.GroupKind != kinds.Secret || o.Label(clusterSecretLabel) != "cluster" {
		return
	}
	data, encrypted := dataOf(o)
	switch name, server := data["name"], serverName(data["server"]); {
	case encrypted || name == "" || server == "":
	case server == localServer:
		a[name] = inCluster
	default:
		a[server] = name
	}
}

// cluster names the destination of an Application that lies in the cluster home.
func (a clusterAliases) cluster(destination object.Value, home string) string {
	name := cmp.Or(serverName(destination.Get("server").Str()), destination.Get("name").Text())
	switch name = cmp.Or(a[name], name); name {
	case "", inCluster, localServer:
		return home
	}
	return name
}

// serverName returns one spelling of an API server's URL.
func serverName(url string) string {
	name := strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(displayURL(url), "https://"), "/"), ":443")
	if name == localServer+".cluster.local" || name == "kubernetes.default" {
		return localServer
	}
	return name
}

func (d *definition) applicationSet() []*plan {
	set := deployer.ApplicationSet{ApplicationsSync: d.node.Get("spec", "syncPolicy", "applicationsSync").Str()}
	p := d.start("applicationset/"+d.node.Name, d.cluster, set)
	p.jobs = []job{generate{&d.node.Object, &d.origins}}
	return []*plan{p}
}

// generate is the run of an ApplicationSet's generators.
type generate struct {
	set     *object.Object
	origins *origins
}

func (j generate) run(_ context.Context, v *volume) object.Batch {
	var cluster string
	if v.opts.AssumeClusters {
		cluster = graph.AssumedCluster + j.set.Name
	}
	return appset.Generate(j.set, appset.Repository{
		Files: v.Files, Dirs: v.dirs(), Values: v.values, Cluster: cluster,
		Remote: func(url, revision string, found bool) string {
			return j.origins.remote(gitSource{url, revision}, found)
		},
	})
}

func (generate) entries() (files, kustomizations, charts []string) { return nil, nil, nil }
