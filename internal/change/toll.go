package change

import (
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
)

// Harm is a kind of effect that a plan counts. Its value is its key in JSON.
type Harm string

// The harms.
const (
	Volumes   Harm = "volumes"
	Databases Harm = "databases"
	CRDs      Harm = "crds"
	OtherData Harm = "otherData"
	// Keys are generated Secrets that data depends on.
	Keys Harm = "keys"
	// Unbound volumes are retained, and lose their claims.
	Unbound Harm = "unboundVolumes"
	// EmptyStarts are workloads that leave their data behind.
	EmptyStarts Harm = "emptyStarts"
	// Unrendered apps lose objects that cannot be seen.
	Unrendered Harm = "unrenderedApps"
	Uninstalls Harm = "uninstalls"
	Stranded   Harm = "stranded"
	Refused    Harm = "refusedUpdates"
	// Outages are workloads that stop, and Services and routes that go.
	Outages Harm = "outages"
	// Reruns are Jobs that are deleted and created again.
	Reruns Harm = "reruns"
)

// Toll is how much of one harm a finding stands for.
type Toll struct {
	Harm  Harm
	Count int
	// Bytes is the size of the volumes, as far as it is known.
	Bytes int64
}

// toll measures the data that goes with a deleted object.
func (c *comparison) toll(f *fate) Toll {
	volumes := c.before.Claims(f.Node)
	switch n := f.Node; {
	case n.GroupKind == kinds.PVC, n.GroupKind == kinds.PV:
		volumes = []*graph.Node{n}
	case n.GroupKind == kinds.CRD:
		return Toll{Harm: CRDs, Count: 1}
	case c.before.Facts(n).Database:
		return Toll{Harm: Databases, Count: 1}
	case len(volumes) == 0:
		return Toll{Harm: OtherData, Count: 1}
	}
	t := Toll{Harm: Volumes, Count: len(volumes)}
	if f.Retained != "" {
		t.Harm = Unbound
	}
	for _, n := range volumes {
		size := n.Body.At(claimSize)
		if n.GroupKind == kinds.PV {
			size = n.Get("spec", "capacity", "storage")
		}
		if quantity, ok := kinds.Quantity(size); ok {
			t.Bytes += quantity.Value()
		}
	}
	return t
}

// servingKinds run or expose a service, by their groups.
var servingKinds = map[string][]string{
	"":                          {"Pod", "Service", "ReplicationController"},
	"apps":                      {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"},
	"networking.k8s.io":         {"Ingress"},
	"gateway.networking.k8s.io": {"Gateway", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"},
	"argoproj.io":               {"Rollout"},
	"route.openshift.io":        {"Route"},
	"apps.openshift.io":         {"DeploymentConfig"},
}

// disruption returns the harm, if any, in deleting an object that holds no data.
func disruption(n *graph.Node, returns bool) Harm {
	switch {
	case n.Sync().Hook != nil: // it serves nothing, and runs again by design
	case slices.Contains(servingKinds[n.Group], n.Kind):
		return Outages
	case n.GroupKind == kinds.Job && returns:
		return Reruns
	}
	return ""
}

// uninstalled returns the Helm releases that the change uninstalls without leave.
func (c *comparison) uninstalled(deleted []*fate) []*graph.App {
	var apps []*graph.App
	for _, f := range deleted {
		if f.allowed == nil && f.likelihood.Certainty < Possible {
			apps = append(apps, collect.Filter(c.before.Children(f.Node), tearsDown)...)
		}
	}
	for _, t := range c.triggers {
		if t.app != nil && t.Certainty < Possible && c.allowingApp(t.app) == nil && (t.waits || tearsDown(t.app)) {
			apps = append(apps, t.app)
		}
	}
	return collect.Filter(collect.Distinct(apps), func(app *graph.App) bool { return app.Release != nil && app.Deployer.Traits().KeepsRelease })
}
