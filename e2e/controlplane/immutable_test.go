//go:build e2e

package controlplane

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

// TestImmutableFields tries every patch of fixtures/immutable.yaml as a dry run.
func TestImmutableFields(t *testing.T) {
	text, err := os.ReadFile("../../fixtures/immutable.yaml")
	check(t, err)
	p, tried := startPlane(t), 0
	for i, document := range strings.Split(string(text), "\n---\n") {
		var c struct {
			Object            doc
			Refused, Accepted []doc
		}
		check(t, yaml.UnmarshalStrict([]byte(document), &c))
		group, _ := object.SplitAPIVersion(c.Object["apiVersion"].(string))
		r, namespace := builtin(object.GroupKind{Group: group, Kind: c.Object["kind"].(string)}), ""
		if r.namespaced {
			namespace = "default"
		}
		if c.Object["metadata"] == nil {
			c.Object["metadata"] = doc{"name": fmt.Sprint("case-", i)}
		}
		created, err := p.insist(http.MethodPost, r.path(namespace, ""), c.Object)
		check(t, err)
		if r.GroupKind == kinds.CRD { // its scope and kind are fixed from then on
			p.kubectl("wait", "--for=condition=Established", "crd/"+created.Name)
		}
		for n, patch := range append(c.Refused, c.Accepted...) {
			_, err := p.send(http.MethodPatch, r.path(namespace, created.Name)+"?dryRun=All", patch)
			refused := err != nil && strings.Contains(err.Error(), `"reason":"Invalid"`)
			if want := n < len(c.Refused); refused != want || !want && err != nil {
				t.Errorf("%s with %v: want refused to be %v, got %v", r.Kind, patch, want, err)
			}
			tried++
		}
	}
	t.Logf("tried %d patches", tried)
}
