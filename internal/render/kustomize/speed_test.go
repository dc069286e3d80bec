package kustomize

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

// BenchmarkObjects shows that a build grows in step with its objects.
func BenchmarkObjects(b *testing.B) {
	const pair = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: conf-%[1]d}}
---
{apiVersion: v1, kind: Pod, metadata: {name: pod-%[1]d}, spec: {volumes: [{configMap: {name: conf-%[1]d}}]}}`
	for _, n := range []int{1000, 10_000} {
		fsys := filesOf(`
-- kustomization.yaml --
{resources: [all.yaml], namespace: a, namePrefix: b-, labels: [{pairs: {c: d}}], patches: [{path: patch.yaml, target: {kind: Pod}}]}
-- patch.yaml --
{kind: Pod, metadata: {name: any, annotations: {e: f}}}
-- all.yaml --
` + lines(n/2, pair))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if got := NewBuilder(fsys, Hooks{}).Build(b.Context(), Request{Dir: "."}); len(got.Objects) != n {
					b.Fatalf("got %.300s", render(got))
				}
			}
		})
	}
}

// BenchmarkCorpus builds every kustomization that no other includes.
func BenchmarkCorpus(b *testing.B) {
	if *corpus == "" {
		b.Skip("name a repository with -corpus")
	}
	fsys := os.DirFS(*corpus)
	dirs := kustomizationDirs(b, fsys)
	for b.Loop() {
		builder := NewBuilder(fsys, Hooks{})
		var included []string
		for _, dir := range dirs {
			included = append(included, builder.Inspect(dir).Dirs...)
		}
		for _, dir := range dirs {
			if !slices.Contains(included, dir) {
				builder.Build(b.Context(), Request{Dir: dir})
			}
		}
	}
}
