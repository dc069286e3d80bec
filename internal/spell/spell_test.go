package spell

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	valid := []string{"argocd", "flux", "ignore", "customResources", "crd-not-kept", "cr-not-kept", "warning"}
	for word, want := range map[string]string{
		"fulx":                     "flux",
		"argo-cd":                  "argocd",
		"argo":                     "argocd",
		"ignores":                  "ignore",
		"custom-resources":         "customResources",
		"WARN":                     "warning",
		"crd-not-keep":             "crd-not-kept",
		"terraform":                "",
		"":                         "",
		strings.Repeat("flux", 99): "",
	} {
		if got := Nearest(word, valid); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"", "abc", 3}, {"abc", "", 3}, {"keep", "keep", 0}, {"keep", "kepe", 1}, {"kitten", "sitting", 3}} {
		if got := Distance(c.a, c.b); got != c.want {
			t.Errorf("%q to %q: got %d, want %d", c.a, c.b, got, c.want)
		}
	}
}
