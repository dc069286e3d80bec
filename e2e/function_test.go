//go:build e2e && unix

package e2e

import "testing"

func TestKustomizeFunction(t *testing.T) {
	Need(t, "kustomize")
	Scripts(t, "testdata/kustomize")
}

func TestKptFunction(t *testing.T) {
	Need(t, "kpt")
	Scripts(t, "testdata/kpt")
}

func TestHelmPostRenderer(t *testing.T) {
	Need(t, "helm")
	Scripts(t, "testdata/helm")
}
