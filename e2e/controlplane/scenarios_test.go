//go:build e2e && linux

package controlplane

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/e2e"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

var (
	claims      = builtin(kinds.PVC)
	volumes     = builtin(kinds.PV)
	secrets     = builtin(kinds.Secret)
	sets        = builtin(kinds.StatefulSet)
	apiServices = builtin(kinds.APIService)
	relics      = custom("Relic", true)
)

// scenario is a trial in a Namespace of its own, from files in testdata/scenarios
// in which NAME stands for that Namespace.
type scenario struct {
	name, cascade string
	// files are applied in turn, and vary replaces their first text with the second.
	files []string
	vary  [2]string
	// target and the keys of want are Kind/name; a cluster-scoped object is named NAME.
	target string
	// want holds the outcomes that the scenario is there to show.
	want map[string]string
}

var scenarios = []scenario{
	{
		name: "dead-webhook", files: []string{"settings", "webhook"}, target: "Namespace/NAME",
		want: map[string]string{"Namespace/NAME": "stuck", "ConfigMap/plain": "stuck"},
	},
	{
		name: "open-webhook", files: []string{"settings", "webhook"}, vary: [2]string{"Fail", "Ignore"}, target: "Namespace/NAME",
		want: map[string]string{"Namespace/NAME": "deleted", "ConfigMap/finalized": "deleted"},
	},
	{
		name: "update-webhook", files: []string{"settings", "webhook"}, vary: [2]string{"DELETE", "UPDATE"}, target: "Namespace/NAME",
		want: map[string]string{"Namespace/NAME": "stuck", "ConfigMap/plain": "deleted", "ConfigMap/finalized": "stuck"},
	},
	{
		name: "token", files: []string{"token"}, target: "ServiceAccount/robot",
		want: map[string]string{"Secret/token": "deleted", "ClusterRoleBinding/NAME": "left"},
	},
	{
		name: "claims-deleted", files: []string{"set"}, target: "StatefulSet/db",
		want: map[string]string{"PersistentVolumeClaim/data-db-0": "deleted", "Pod/db-0": "deleted"},
	},
	{
		name: "claims-retained", files: []string{"set"}, vary: [2]string{"whenDeleted: Delete", "whenDeleted: Retain"}, target: "StatefulSet/db",
		want: map[string]string{"PersistentVolumeClaim/data-db-0": "", "Pod/db-0": "deleted"},
	},
	{
		name: "claims-orphaned", files: []string{"set"}, target: "StatefulSet/db", cascade: "orphan",
		want: map[string]string{"PersistentVolumeClaim/data-db-0": "kept", "Pod/db-0": "kept"},
	},
	{
		name: "claim-in-use", files: []string{"volume"}, target: "PersistentVolumeClaim/data",
		want: map[string]string{"PersistentVolumeClaim/data": "stuck", "PersistentVolume/NAME": ""},
	},
	{
		name: "volume-retained", files: []string{"volume"}, vary: [2]string{"nodeName: absent", "nodeName: ''"}, target: "PersistentVolumeClaim/data",
		want: map[string]string{"PersistentVolumeClaim/data": "deleted", "PersistentVolume/NAME": "left", "Pod/user": ""},
	},
}

// disruptive scenarios upset the discovery on which every controller relies, so
// they come last.
var disruptive = []scenario{
	{
		name: "dead-conversion", files: []string{"conversion", "relic"}, target: "Namespace/NAME",
		want: map[string]string{"Namespace/NAME": "stuck", "Relic/old": "stuck"},
	},
	{
		name: "dead-api", files: []string{"settings", "apiservice"}, target: "Namespace/NAME",
		want: map[string]string{"Namespace/NAME": "stuck", "ConfigMap/plain": "deleted"},
	},
}

func TestScenarios(t *testing.T) {
	binary, p := e2e.Binary(t), startPlane(t)
	resources := []resource{
		namespaces, crds, configMaps, secrets, pods, accounts, bindings, claims, volumes, sets,
		builtin(kinds.Service), builtin(kinds.ValidatingWebhooks),
	}
	playScenarios(&round{plane: p, resources: resources, canary: namespaces}, binary, scenarios...)
	playScenarios(&round{plane: p, resources: append(resources, relics), canary: namespaces}, binary, disruptive[0])

	// No Namespace can go now, so the hang shows in its cure instead.
	playScenarios(&round{plane: p, resources: resources, canary: configMaps}, binary, disruptive[1])
	p.await("the Namespace to name the cause", func() bool {
		text, _ := p.send(http.MethodGet, namespaces.path("", "dead-api"), nil)
		return strings.Contains(string(text), "DiscoveryFailed")
	})
	_, err := p.insist(http.MethodDelete, apiServices.path("", "v1.dead.example.com"), nil)
	check(t, err)
	p.await("the Namespace to go", func() bool { return p.missing(namespaces.path("", "dead-api")) })
}

func playScenarios(r *round, binary string, scenarios ...scenario) {
	var wanted []object.ID
	for _, s := range scenarios {
		s.apply(r.plane)
		tr := &trial{name: s.name, target: s.item(r, s.target), cascade: "background", clears: func(resource) bool { return true }}
		if s.cascade != "" {
			tr.cascade = s.cascade
		}
		r.trials = append(r.trials, tr)
		for name := range s.want {
			wanted = append(wanted, s.item(r, name).id())
		}
	}
	r.settle(func(w world) bool {
		for _, id := range wanted {
			if w[id] != present {
				return false
			}
		}
		return true
	})
	r.play(binary)
	for i, s := range scenarios {
		for name, want := range s.want {
			if got := r.trials[i].predicted[s.item(r, name).id()]; got.Outcome != want || got.Race {
				r.t.Errorf("%s: %s is predicted %q (%s), want %q", s.name, name, got.Outcome, got.Reason, want)
			}
		}
	}
}

func (s scenario) apply(p *plane) {
	_, err := p.create(namespaces, "", doc{"name": s.name, "labels": doc{trialLabel: s.name}}, nil)
	check(p.t, err)
	p.await("a ServiceAccount for Pods", func() bool { return p.exists(accounts.path(s.name, "default")) })
	for _, file := range s.files {
		text, err := os.ReadFile(filepath.Join("testdata", "scenarios", file+".yaml"))
		check(p.t, err)
		manifests := strings.NewReplacer("NAME", s.name, s.vary[0], s.vary[1]).Replace(string(text))
		p.kubectl("create", "--validate=false", "--namespace", s.name, "--filename", p.write("scenario.yaml", manifests))
		if file == "conversion" {
			p.await("its kind", func() bool { return p.exists(relics.path(s.name, "")) })
		}
	}
}

func (s scenario) item(r *round, text string) *item {
	kind, name, _ := strings.Cut(strings.Replace(text, "NAME", s.name, 1), "/")
	for _, res := range r.resources {
		if res.Kind == kind {
			return &item{resource: res, namespace: map[bool]string{true: s.name}[res.namespaced], name: name}
		}
	}
	r.t.Fatalf("%s: the round does not watch the kind of %s", s.name, text)
	return nil
}
