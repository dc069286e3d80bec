package wildcard

import "testing"

func TestMatcher(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*.yaml", "a/b.yaml", true},
		{"*.yaml", "ayaml", false},
		{"{a.json,b/*}", "b/c/d", true},
		{"a,b", "a", false},
		{"[!a]?", "bc", true},
		{"[!a]?", "ac", false},
		{"{a", "a", false},
	} {
		if got := Matcher(c.pattern)(c.name); got != c.want {
			t.Errorf("%s on %s: got %v", c.pattern, c.name, got)
		}
	}
}
