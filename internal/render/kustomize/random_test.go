package kustomize

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var trees = flag.Int("trees", 25, "how many random trees are compared with krusty")

// Few names and namespaces, so that references and selectors often collide.
var (
	randomObjects = []string{
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: <a|b>, <NS>}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: <a|b>, <NS>}, data: {k: v}}",
		"{apiVersion: v1, kind: Service, metadata: {name: <a|b>, <NS>}, spec: {selector: {a: b}}}",
		"{apiVersion: v1, kind: PersistentVolume, metadata: {name: <a|b>}}",
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: <a|b>, <NS>}, spec: {volumeName: <a|b>}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: <Role|ClusterRole>, metadata: {name: <a|b>}, rules: [{resourceNames: [a, b]}]}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: <RoleBinding|ClusterRoleBinding>, metadata: {name: <a|b>, <NS>}, " +
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: <Role|ClusterRole>, name: <a|b>}, " +
			"subjects: [{kind: ServiceAccount, name: <a|b|default>, <NS>}, {kind: ServiceAccount, name: <a|b>, <NS>}]}",
		"{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: <a|b>}, " +
			"webhooks: [{clientConfig: {service: {name: <a|b>, <NS>}}}]}",
		"{apiVersion: apps/v1, kind: <Deployment|StatefulSet>, metadata: {name: <a|b>, <NS>}, spec: {serviceName: a, template: {spec: {" +
			"serviceAccountName: <a|b>, containers: [{name: c, image: i, args: [$(V)], envFrom: [{configMapRef: {name: <a|b|g>}}]}]}}}}",
	}
	randomFields = []string{
		"namespace: <one|two|default>",
		"namespace: <one|two>",
		"namePrefix: <p-|q->",
		"nameSuffix: <-s|-t>",
		"commonLabels: {common: x}",
		"commonAnnotations: {note: x}",
		"labels: [{pairs: {l: x}, <includeTemplates|includeSelectors>: <true|false>}]",
		"images: [{name: i, newTag: <v1|v2>}]",
		"configMapGenerator: [{name: <g|h|i>, literals: [k=x]}]",
		`patches: [{target: {name: <a|b|.*>, <NS>}, patch: '[{"op": "add", "path": "/metadata/labels", "value": {"p": "x"}}]'}, ` +
			"{target: {labelSelector: <p|l|common>}, patch: '{kind: Any, metadata: {name: any, annotations: {merged: x}}}'}]",
		`patchesJson6902: [{target: {kind: <ConfigMap|ServiceAccount>, name: a}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "c"}]'}]`,
	}
	rareFields = []string{
		"configMapGenerator: [{name: <g|a|b>, literals: [j=x], behavior: <replace|merge>}]",
		"vars: [{name: V, objref: {apiVersion: v1, kind: <Service|ConfigMap>, name: <a|b>}}]",
		"replicas: [{name: <a|b>, count: 2}]",
		"replacements: [{source: {kind: <Service|ServiceAccount>, name: <a|b>}, targets: [{select: {name: <a|b>}, fieldPaths: [spec.from], options: {create: true}}]}]",
	}
	choice = regexp.MustCompile(`<[^>]*>`)
)

func randomTree(r *rand.Rand) fstest.MapFS {
	fsys := fstest.MapFS{}
	write := func(name string, lines []string, separator string) {
		text := strings.ReplaceAll(strings.Join(lines, separator), "<NS>", "<|namespace: one|namespace: two|namespace: default>")
		fsys[name] = &fstest.MapFile{Data: []byte(choice.ReplaceAllStringFunc(text, func(options string) string {
			list := strings.Split(strings.Trim(options, "<>"), "|")
			return list[r.IntN(len(list))]
		}))}
	}
	some := func(list []string, oneIn int) (picked []string) {
		for _, text := range list {
			if r.IntN(oneIn) == 0 {
				picked = append(picked, text)
			}
		}
		return picked
	}
	layer := func(dir, head string, objectsOneIn int) {
		write(dir+"/all.yaml", some(randomObjects, objectsOneIn), "\n---\n")
		write(dir+"/kustomization.yaml", append(append(some(randomFields, 3), some(rareFields, 20)...), head), "\n")
	}
	layer("base", "resources: [all.yaml]", 1)
	layer("component", "kind: Component", 1)
	layer("left", "resources: [../base]\nnamePrefix: l-\n<|components: [../component]>", 1)
	layer("right", "resources: [<../base|all.yaml>]\nnameSuffix: -r", 2)
	layer("app", "resources: [../left, ../right, all.yaml]", 3)
	return fsys
}

func TestRandomParity(t *testing.T) {
	built := 0
	for seed := range *trees {
		fsys := randomTree(rand.New(rand.NewPCG(uint64(seed), 0)))
		builder := NewBuilder(fsys, Hooks{})
		for _, dir := range []string{"left", "app"} {
			out, err := krustyBuild(t, fsys, dir)
			if err == nil {
				built++
			}
			agree(t, fmt.Sprintf("seed %d, %s", seed, dir), builder.Build(t.Context(), Request{Dir: dir}), out, err)
		}
	}
	t.Logf("krusty built %d of %d", built, 2**trees)
	if built < *trees {
		t.Error("too few trees build to show anything")
	}
}
