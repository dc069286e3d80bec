package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/discover/argocd/appset"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/resolve"
)

const localServer = "kubernetes.default.svc"

// secretTemplates says where the kinds that make a Secret describe it.
var secretTemplates = map[object.GroupKind]object.Path{
	{Group: "bitnami.com", Kind: "SealedSecret"}:           object.At("spec", "template"),
	{Group: "external-secrets.io", Kind: "ExternalSecret"}: object.At("spec", "target", "template"),
}

// registered returns the cluster that o, or the Secret made from it, registers with Argo CD.
func registered(o *object.Object) (c appset.Cluster, ok bool) {
	secret := o.Body
	if at, makesSecret := secretTemplates[o.GroupKind]; makesSecret && o.Body.At(at).Exists() {
		secret = o.Body.At(at)
	} else if o.GroupKind != kinds.Secret && (!makesSecret || o.Kind == "SealedSecret") {
		return c, false // only an ExternalSecret passes its own labels on
	}
	c.Labels, c.Annotations = secret.Get("metadata", "labels"), secret.Get("metadata", "annotations")
	if c.Labels.Get(appset.SecretLabel).Str() != "cluster" {
		return c, false
	}
	if secret.Get("data").Contains("ENC[") {
		secret = secret.Without("data")
	}
	data, _ := tool.DataOf(&object.Object{ID: o.ID, Body: secret})
	maps.DeleteFunc(data, func(_, text string) bool {
		return strings.HasPrefix(text, "ENC[") || strings.HasPrefix(text, "<") || strings.Contains(text, "{{") || object.HasVariable(text)
	})
	if c.Name, c.Server, c.Project = data["name"], data["server"], data["project"]; c.Name == "" {
		c.Name, c.Basis = strings.TrimPrefix(o.Name, "cluster-"), appset.Encrypted
		c.Name = strings.TrimSuffix(strings.TrimSuffix(c.Name, "-secret"), "-cluster")
	}
	return c, true
}

// provides lets an ApplicationSet find the objects that make cluster Secrets.
func provides(o *object.Object) (*object.Object, bool) {
	_, makesSecret := secretTemplates[o.GroupKind]
	return o, makesSecret && o.Body.Contains(appset.SecretLabel)
}

// registration is a cluster, with the object that registers it.
type registration struct {
	appset.Cluster
	by *object.Object
}

// writtenClusters leaves out those of tests and scaffolds.
var writtenClusters = tool.Analysis(func(r *tool.Repository) (written []registration) {
	for _, o := range r.Written {
		if c, ok := registered(o); ok && !r.IsAside(o.Origin.File) {
			written = append(written, registration{c, o})
		}
	}
	return written
})

// clustersFor returns the clusters that an ApplicationSet's generators may pick. A Secret
// that its own tree of apps renders counts as rendered, and casts doubt on the others.
func clustersFor(d *tool.Definition) (clusters []appset.Cluster) {
	var rendered []registration
	for _, o := range d.Known {
		if c, ok := registered(o); ok {
			rendered = append(rendered, registration{c, o})
		}
	}
	slices.SortFunc(rendered, func(a, b registration) int {
		return cmp.Or(cmp.Compare(a.by.Name, b.by.Name), cmp.Compare(a.by.Body.String(), b.by.Body.String()))
	})
	remote := false
	for _, c := range rendered {
		remote = remote || serverName(c.Server) != localServer
		clusters = append(clusters, c.Cluster)
	}
	for _, c := range writtenClusters(d.Repository) {
		if remote || serverName(c.Server) == localServer && d.Named[c.by.Origin.File] {
			c.Basis = appset.Elsewhere
		}
		if !slices.ContainsFunc(rendered, func(other registration) bool { return other.by.Origin.Place == c.by.Origin.Place }) {
			clusters = append(clusters, c.Cluster)
		}
	}
	return withConfigured(d.Repository, collect.DistinctBy(clusters, func(c appset.Cluster) string { return c.Name }))
}

// withConfigured adds the config's clusters, each laid over a Secret's of the same name.
func withConfigured(r *tool.Repository, clusters []appset.Cluster) []appset.Cluster {
	for _, entry := range r.Config.Clusters {
		i := slices.IndexFunc(clusters, func(c appset.Cluster) bool { return c.Name == entry.Name })
		if i < 0 {
			i, clusters = len(clusters), append(clusters, appset.Cluster{Name: entry.Name})
		}
		c := &clusters[i]
		c.Basis, c.Server = appset.Listed, cmp.Or(entry.Server, c.Server)
		c.Labels, c.Annotations = c.Labels.Merge(entry.Labels), c.Annotations.Merge(entry.Annotations)
		if c.Name == appset.LocalName {
			c.Server = cmp.Or(c.Server, appset.LocalServer)
		}
	}
	return clusters
}

// clusterAliases maps the other spellings of a destination to the one that names its cluster.
type clusterAliases map[string]string

// aliasesOf joins the names and servers of the cluster Secrets and of the config.
var aliasesOf = tool.Analysis(func(r *tool.Repository) clusterAliases {
	clusters := collect.Map(writtenClusters(r), func(c registration) appset.Cluster { return c.Cluster })
	aliases := clusterAliases{}
	for _, c := range withConfigured(r, clusters) {
		switch server := serverName(c.Server); server {
		case "":
		case localServer:
			aliases[c.Name] = tool.InCluster
		default:
			aliases[server] = c.Name
		}
	}
	return aliases
})

// cluster names the destination of an Application that lies in the cluster home.
func (a clusterAliases) cluster(destination object.Value, home string) string {
	name := cmp.Or(serverName(destination.Get("server").Str()), destination.Get("name").Text())
	switch name = cmp.Or(a[name], name); name {
	case "", tool.InCluster, localServer:
		return home
	}
	return name
}

// serverName returns one spelling of an API server's URL.
func serverName(url string) string {
	name := strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(resolve.DisplayURL(url), "https://"), "/"), ":443")
	if name == localServer+".cluster.local" || name == "kubernetes.default" {
		return localServer
	}
	return name
}
