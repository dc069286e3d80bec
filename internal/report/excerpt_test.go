package report

import (
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	x, gap := func(n int) string { return strings.Repeat("x", n) }, func(n int) string { return strings.Repeat(" ", n) }
	for name, c := range map[string]struct {
		line                       string
		column, endLine, endColumn int
		text, marks                string
	}{
		"tabs":              {"\t\"a\":\t1", 7, 1, 8, `    "a":    1`, gap(12) + "^"},
		"wide":              {"名前: 値段", 5, 1, 7, "名前: 値段", gap(6) + "^^^^"},
		"combining":         {"e\u0301: b", 5, 1, 6, "e\u0301: b", "   ^"},
		"control":           {"\x1b: b", 4, 1, 5, "<U+001B>: b", gap(10) + "^"},
		"several lines":     {"a: [b,", 4, 2, 2, "a: [b,", "   ^^^"},
		"carriage return":   {"  a: b\r", 3, 1, 8, "  a: b", "  ^^^^"},
		"past the end":      {"a:", 9, 1, 12, "a:", "  ^"},
		"long, mark early":  {"a: " + x(500), 1, 1, 2, "a: " + x(97) + "…", "^"},
		"long, mark within": {x(500) + "name" + x(500), 501, 1, 505, "…" + x(30) + "name" + x(66) + "…", gap(31) + "^^^^"},
		"long mark":         {x(500), 1, 1, 501, x(100) + "…", strings.Repeat("^", 100)},
	} {
		text, marks := Location{"f", 1, c.column, c.endLine, c.endColumn, c.line}.excerpt()
		if text != c.text || marks != c.marks {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", name, text, marks, c.text, c.marks)
		}
	}
}
