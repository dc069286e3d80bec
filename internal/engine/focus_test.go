package engine

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/repo"
	"github.com/prunelint/prunelint/rules"
)

// compareFocus checks, file by file, that a focused load gives the report that a
// whole one does. It returns how many findings it compared and apps it saved.
func compareFocus(t *testing.T, e *Engine, tree repo.Tree, files []string) (findings, saved int) {
	t.Helper()
	whole, err := e.Load(t.Context(), Input{Tree: tree})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		in := Input{Tree: tree, Paths: []string{file}}
		focused, err := e.load(t.Context(), in, in.focus())
		if err != nil {
			t.Fatal(err)
		}
		got, want := e.report(e.examine(in, focused), nil), e.report(e.examine(in, whole), nil)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("focused on %s:\n%+v\nwant:\n%+v", file, got, want)
		}
		findings, saved = findings+len(want.Findings), saved+len(whole.Apps)-len(focused.Apps)
	}
	return findings, saved
}

func TestFocusChangesNoReport(t *testing.T) {
	e := &Engine{Rules: rules.All(), Helm: helm.NewRenderer()}
	defer e.Helm.Close()
	repositories := map[string]fstest.MapFS{}
	for _, c := range fixture.Glob(t, "../../fixtures/rules/*/*.txtar") {
		repositories[c.File] = fixture.FS(c.Archive)
	}
	for seed := range uint64(15) {
		repositories[fmt.Sprint("seed ", seed)] = entangledApps(rand.New(rand.NewPCG(seed, 0)))
	}
	findings, saved := 0, 0
	for name, files := range repositories {
		t.Run(name, func(t *testing.T) {
			tree, err := repo.FromFS(files)
			if err != nil {
				t.Fatal(err)
			}
			f, s := compareFocus(t, e, tree, tree.Files)
			findings, saved = findings+f, saved+s
		})
	}
	if findings == 0 || saved == 0 {
		t.Errorf("compared %d findings and left out %d apps, which proves nothing", findings, saved)
	}
}

// entangledApps makes Applications and overlays whose objects are drawn from so
// few names that they share, hold and own one another.
func entangledApps(random *rand.Rand) fstest.MapFS {
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	object := func() string {
		namespace, name := one("red", "blue", "green"), one("db", "x-db", "web")
		meta := fmt.Sprintf("metadata: {name: %s, namespace: %s%s}", name, namespace, one("", "", "",
			", annotations: {argocd.argoproj.io/sync-options: 'Prune=false,Delete=false'}"))
		return one(
			"{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}",
			"{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}",
			"{apiVersion: v1, kind: PersistentVolumeClaim, "+meta+"}",
			"{apiVersion: v1, kind: PersistentVolumeClaim, "+meta+"}",
			"{apiVersion: v1, kind: ConfigMap, "+meta+"}",
			"{apiVersion: example.com/v1, kind: Ledger, "+meta+", spec: {targetNamespace: "+one("red", "blue")+"}}",
			"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ledgers.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Ledger}}}",
			"{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: "+namespace+", ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: "+name+", uid: u}]}}",
		)
	}
	files := fstest.MapFS{}
	add := func(name, text string) { files[name] = &fstest.MapFile{Data: []byte(text + "\n")} }
	for i := range 8 {
		dir := fmt.Sprint("app", i)
		add(dir+"/a.yaml", object())
		add(dir+"/b.yaml", object())
		if random.IntN(3) > 0 {
			add(dir+"/kustomization.yaml", "resources: [a.yaml, b.yaml]\n"+one("", "namePrefix: x-", "namespace: red"))
		}
		if random.IntN(4) > 0 {
			add("argocd/"+dir+".yaml", fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: %s, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {source: {path: %s, kustomize: {%s}}, destination: {name: %s}}}`, dir, dir, one("", "", "namespace: blue"), one("east", "east", "west")))
		}
	}
	return files
}
