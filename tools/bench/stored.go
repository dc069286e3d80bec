package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/prunelint/prunelint/tools/internal/release"
)

// storedReleases each have a chart of their own, with Deployments, Services and CRDs.
const storedReleases, storedWorkloads, storedCRDs = 60, 15, 4

// stored races a cold diff of one chart's bump with a warm one, which has rendered the
// base but not the new version. Both read the charts from the store.
func (b *bench) stored() error {
	t := &tree{dir: filepath.Join(b.work, "releases"), random: rand.New(rand.NewPCG(b.seed, 0))}
	site, index := fstest.MapFS{}, "apiVersion: v1\nentries:\n"
	server := httptest.NewServer(http.FileServerFS(site))
	defer server.Close()
	for i := range storedReleases {
		index += fmt.Sprintf("  chart-%d:\n", i)
		versions := 1
		if i == 0 {
			versions += b.runs + 1
		}
		for minor := range versions {
			archive, err := t.packagedChart(i, minor)
			if err != nil {
				return err
			}
			file := fmt.Sprintf("chart-%d-1.%d.0.tgz", i, minor)
			site[file] = &fstest.MapFile{Data: archive}
			index += fmt.Sprintf("  - {apiVersion: v2, name: chart-%d, version: 1.%d.0, urls: [%s]}\n", i, minor, file)
		}
		t.write(fmt.Sprintf("release-%d.yaml", i), helmRelease(i, 0))
	}
	site["index.yaml"] = &fstest.MapFile{Data: []byte(index)}
	t.write("source.yaml", header("source.toolkit.fluxcd.io/v1", "HelmRepository", 0)+"spec: {url: \""+server.URL+"\"}\n")
	for _, args := range []string{"init -q", "add -A", "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit -qm releases"} {
		if t.err == nil {
			_, t.err = command{dir: t.dir, args: strings.Fields("git " + args)}.run(nil)
		}
	}
	if t.err != nil {
		return t.err
	}

	cold, warm := filepath.Join(b.work, "stored-cold"), filepath.Join(b.work, "stored-warm")
	fetch := b.command(t.dir, "fetch", "HEAD", "--allow-host", server.Listener.Addr().String()).cachedIn(cold)
	diff := b.command(t.dir, "diff", "HEAD", "--fail-on-gaps")
	fetch.mayFind, diff.mayFind = false, false
	// fetch renders too, so it works in the cold folder, and only its store is passed on.
	fillStores := func() error {
		_, err := fetch.run(nil)
		return errors.Join(err, os.RemoveAll(filepath.Join(cold, "renders")), os.RemoveAll(filepath.Join(warm, "sources")),
			os.CopyFS(filepath.Join(warm, "sources"), os.DirFS(filepath.Join(cold, "sources"))))
	}
	if err := fillStores(); err != nil {
		return err
	}
	r, err := b.report(b.lint(t.dir).cachedIn(warm), false)
	if want := storedReleases * 2 * storedWorkloads; err != nil || summary("objects")(r) < want {
		return errors.Join(err, fmt.Errorf("prunelint reports %d objects of at least %d", summary("objects")(r), want))
	}
	minor := 0
	medians, err := b.race(b.runs,
		contender{"cold diff of one bump", func() (sample, error) {
			minor++
			err := errors.Join(os.WriteFile(filepath.Join(t.dir, "release-0.yaml"), []byte(helmRelease(0, minor)), 0o644), fillStores())
			if err != nil {
				return sample{}, err
			}
			return diff.cachedIn(cold).run(nil)
		}},
		diff.cachedIn(warm).as("warm diff of one bump"))
	if err == nil {
		b.judge("share of the cold run's wall time", ratio(medians[1].wall, medians[0].wall), 0.2)
		b.judge("share of the cold run's processor time", ratio(medians[1].cpu, medians[0].cpu), 0.2)
	}
	return err
}

func helmRelease(i, minor int) string {
	return header("helm.toolkit.fluxcd.io/v2", "HelmRelease", i) +
		fmt.Sprintf("spec:\n  chart:\n    spec: {chart: chart-%d, version: 1.%d.0, sourceRef: {kind: HelmRepository, name: app-0}}\n", i, minor)
}

// packagedChart returns version 1.MINOR.0 of a chart with named templates, values and large CRDs.
func (t *tree) packagedChart(i, minor int) ([]byte, error) {
	files := fstest.MapFS{}
	add := func(name, text string) {
		files[fmt.Sprintf("chart-%d/%s", i, name)] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	add("Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: chart-%d\nversion: 1.%d.0\n", i, minor))
	add("templates/_helpers.tpl", "{{ define \"labels\" }}app.kubernetes.io/instance: {{ .Release.Name }}\nhelm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}{{ end }}\n")
	var values, fields strings.Builder
	for n := range storedWorkloads {
		fmt.Fprintf(&values, "part%d:\n  replicas: 2\n  resources:\n    requests: {cpu: 100m, memory: %dMi}\n", n, 64+t.random.IntN(512))
		metadata := fmt.Sprintf("metadata:\n  name: {{ .Release.Name }}-%d\n  labels: {{ include \"labels\" . | nindent 4 }}\n", n)
		add(fmt.Sprintf("templates/part%d/service.yaml", n), "apiVersion: v1\nkind: Service\n"+metadata+"spec:\n  ports: [{port: 80}]\n")
		add(fmt.Sprintf("templates/part%d/deployment.yaml", n), "apiVersion: apps/v1\nkind: Deployment\n"+metadata+
			fmt.Sprintf("spec:\n  replicas: {{ .Values.part%d.replicas }}\n%s        resources: {{ toYaml .Values.part%[1]d.resources | nindent 10 }}\n", n, t.pod(n, "Always")))
	}
	for n := range 1500 {
		fmt.Fprintf(&fields, "          field%d:\n            type: string\n            description: What the controller does with field %[1]d of the object.\n", n)
	}
	add("values.yaml", values.String())
	for n := range storedCRDs {
		add(fmt.Sprintf("templates/crd-%d.yaml", n), fmt.Sprintf("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n"+
			"  name: thing%[1]ds.chart-%[2]d.example.com\n  annotations:\n    helm.sh/resource-policy: keep\n  labels: {{ include \"labels\" . | nindent 4 }}\n"+
			"spec:\n  group: chart-%[2]d.example.com\n  scope: Namespaced\n  names: {kind: Thing%[1]d, plural: thing%[1]ds}\n"+
			"  versions:\n  - name: v1\n    schema:\n      openAPIV3Schema:\n        properties:\n%[3]s", n, i, &fields))
	}

	var packed bytes.Buffer
	err := release.TarGzip(&packed, files)
	return packed.Bytes(), err
}
