package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/rules"
)

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	fileName  = regexp.MustCompile(`^# (\S*[./]\S+)\n`)
)

// example returns the files in one section of a page. A block is named by a
// comment on its first line.
func example(t *testing.T, page, heading string) files {
	t.Helper()
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	in := files{}
	for _, block := range yamlBlock.FindAllStringSubmatch(section, -1) {
		name := "example.yaml"
		if match := fileName.FindStringSubmatch(block[1]); match != nil {
			name = match[1]
		}
		if in[name] != nil {
			t.Fatalf("%s has two blocks named %s", heading, name)
		}
		in[name] = []byte(block[1])
	}
	if len(in) == 0 {
		t.Fatalf("%s has no example", heading)
	}
	return in
}

func TestPages(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(string(rule.Name), func(t *testing.T) {
			layout := fmt.Sprintf(`(?s)^# %s\n\n[A-Z][^#]+\.\n\n## What happens\n.+\n## Bad\n.+\n## Good\n.+\n## Fix\n\n.+`, rule.Name)
			if !regexp.MustCompile(layout).MatchString(rule.Page) {
				t.Fatalf("%s.md needs a title, a summary, and the sections What happens, Bad, Good and Fix", rule.Name)
			}
			bad := example(t, rule.Page, "Bad").run(t).Findings
			if !slices.ContainsFunc(bad, func(f report.Finding) bool {
				return f.Rule == rule.Name && f.Severity >= min(rule.Severity, lint.Warning)
			}) {
				t.Errorf("the bad example gives %q", summarise(bad))
			}
			for _, f := range example(t, rule.Page, "Good").run(t).Findings {
				if f.Severity > lint.Note || f.Severity == rule.Severity && f.Rule == rule.Name {
					t.Errorf("the good example gives %s: %s", f.Rule, f.Message)
				}
			}
		})
	}
}

func TestEveryPageHasARule(t *testing.T) {
	if pages, _ := filepath.Glob("*.md"); len(pages) != len(rules.All()) {
		t.Errorf("there are %d pages, and All has %d rules", len(pages), len(rules.All()))
	}
}

func TestTable(t *testing.T) {
	const file, head = "../docs/rules.md", "| Pack | Rule | Severity | Fires when |\n|---|---|---|---|\n"
	var table strings.Builder
	for _, r := range rules.All() {
		fmt.Fprintf(&table, "| %s | [`%s`](../rules/%[2]s.md) | %s | %s |\n", r.Pack, r.Name, r.Severity, r.Summary)
	}
	doc, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(doc), head)
	_, after, _ := strings.Cut(rest, "\n## ")
	fixture.Expect(t, file, before+head+table.String()+"\n## "+after)
}
