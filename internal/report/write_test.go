package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/lint"
)

var sampleRules = []lint.Rule{
	{Name: "owner-cross-namespace", Pack: lint.Owners, Severity: lint.Error, Summary: "An owner is in another namespace.", Page: "# owner-cross-namespace\n\nThe page.\n"},
	{Name: "crd-not-kept", Pack: lint.Keep, Severity: lint.Warning, Summary: "A CRD is not kept.", Page: "# crd-not-kept\n\nThe page.\n"},
	{Name: "invalid-manifest", Pack: lint.Input, Severity: lint.Error, Summary: "A manifest is invalid.", Page: "# invalid-manifest\n\nThe page.\n"},
	{Name: "job-without-ttl", Pack: lint.Jobs, Severity: lint.Note, Summary: "A Job has no TTL.", Page: "# job-without-ttl\n\nThe page.\n"},
}

func sampleAt(file string, line int, excerpt string) Location {
	indent := len(excerpt) - len(strings.TrimLeft(excerpt, " -"))
	return Location{file, line, indent + 1, line, len(excerpt) + 1, excerpt}
}

func sampleCRD(i int) Finding {
	name := fmt.Sprintf("things%d.example.com", i)
	return Finding{
		Rule: "crd-not-kept", Severity: lint.Warning, Fingerprint: fmt.Sprint("crd", i), Apps: []string{"operator"},
		Message: "Flux deletes CustomResourceDefinition " + name + " when it leaves Git.", Remedy: "Add the keep annotation.",
		Object:   Object{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name},
		Location: sampleAt("crds.yaml", 4+10*i, "  name: "+name),
		Fix:      &Fix{Title: "Add the keep annotation"},
	}
}

// sampleReport has one of everything.
func sampleReport() *Report {
	job := Object{"batch/v1", "Job", "shop", "migrate"}
	r := &Report{
		Findings: []Finding{{
			Rule: "invalid-manifest", Severity: lint.Error, Fingerprint: "broken",
			Message: "The document does not parse.", Remedy: "Close the quote.", Location: Location{"broken.yaml", 3, 1, 3, 1, ""},
		}},
		Fixed: []Finding{sampleCRD(8), sampleCRD(9)},
		Gaps: []Gap{
			{"https://example.com/base is remote, and is not fetched", sampleAt("kustomization.yaml", 2, "- https://example.com/base")},
			{Reason: "the input ends early"},
		},
		Summary: Summary{Files: 4, Objects: 12, Apps: 1, Ignored: 1},
	}
	for i := range 5 {
		r.Findings = append(r.Findings, sampleCRD(i))
	}
	r.Findings[3].Message += " That destroys every Ledger."
	r.Findings[4].Fix, r.Findings[4].NoFix = nil, "its annotations are an alias"
	r.Findings = append(r.Findings, Finding{
		Rule: "owner-cross-namespace", Severity: lint.Error, Fingerprint: "owner", Apps: []string{"dev", "eu", "prod", "test", "us"}, Clusters: []string{"east", "west"}, Object: job,
		Message:  "The garbage collector deletes Job shop/migrate at once: its owner is in the namespace ops.",
		Remedy:   "Use labels in place of metadata.ownerReferences[0].",
		Location: sampleAt("my jobs/job.yaml", 8, "    - kind: ConfigMap"),
		Related:  []Related{{"The owner is declared here.", Object{"v1", "ConfigMap", "ops", "plan"}, sampleAt("plan.yaml", 4, "  name: plan")}},
		Fix: &Fix{Title: "Swap the reference for labels", Risk: "nothing removes the Job then", Replacements: []Replacement{
			{Location{File: "my jobs/job.yaml", Line: 7, Column: 1, EndLine: 10, EndColumn: 1}, ""},
			{Location{File: "my jobs/job.yaml", Line: 5, Column: 1, EndLine: 5, EndColumn: 1}, "  labels: {}\n"},
		}},
	}, Finding{
		Rule: "job-without-ttl", Severity: lint.Note, Fingerprint: "ttl", Object: job,
		Message: "Job shop/migrate stays after it finishes.", Location: sampleAt("my jobs/job.yaml", 12345, "spec:"), NoFix: "Flux would run it again",
	})
	return r
}

func sampleChange() *Report {
	r := &Report{Summary: Summary{Files: 1, Objects: 1, Apps: 1}, Change: &Change{
		Base:      "origin/main",
		Unmanaged: []Entry{{Object{"v1", "PersistentVolumeClaim", "shop", "orders"}, "shop", "prod", "its marker keeps it", ""}},
		Notices:   []string{"origin/main has moved on, so the merge of the two is checked."},
		Unknown:   []Entry{{Object{"example.com/v1", "Ledger", "shop", "main"}, "shop", "prod", "its kind is not in the catalogue", ""}},
		Accepted:  []Entry{{Object: Object{"v1", "Namespace", "", "old"}}},
	}}
	for i := range 12 {
		r.Change.Harmless = append(r.Change.Harmless, Entry{Object: Object{"v1", "ConfigMap", "shop", fmt.Sprint("c", i)}, App: "shop"})
		r.Gaps = append(r.Gaps, Gap{fmt.Sprintf("the chart c%d is remote: add its archive", i), Location{fmt.Sprintf("c%d.yaml", i), 7, 3, 7, 3, ""}})
	}
	r.Gaps = append(r.Gaps, Gap{"the plugin ksops is not run", StartOf("kustomization.yaml")})
	return r
}

func written(t *testing.T, format Format, r *Report, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, format := range Formats {
		fixture.Expect(t, "testdata/findings."+string(format), written(t, format, sampleReport(), Options{Rules: sampleRules, Version: "1.2.3"}))
		fixture.Expect(t, "testdata/empty."+string(format), written(t, format, &Report{}, Options{Version: "1.2.3"}))
	}
	for _, format := range []Format{Text, Markdown, JSON} {
		fixture.Expect(t, "testdata/change."+string(format), written(t, format, sampleChange(), Options{}))
	}
	fixture.Expect(t, "testdata/change-in-full.text", written(t, Text, sampleChange(), Options{Notes: true}))
	fixture.Expect(t, "testdata/terminal.text", strings.ReplaceAll(
		written(t, Text, sampleReport(), Options{Notes: true, Color: true, Width: 72, DryRun: true}),
		"\x1b", "␛"))
}

func TestNotesAreShownOnRequest(t *testing.T) {
	for _, format := range Formats {
		for _, notes := range []bool{false, true} {
			got := strings.Contains(written(t, format, sampleReport(), Options{Notes: notes}), "stays after it finishes")
			if want := notes || format == JSON; got != want {
				t.Errorf("%s with Notes %v: the note is shown: %v", format, notes, got)
			}
		}
	}
}

func manyFindings(n int) *Report {
	r := &Report{Findings: make([]Finding, n)}
	for i := range n {
		r.Findings[i] = sampleCRD(i)
	}
	return r
}

func TestFoldingLeavesOutNoError(t *testing.T) {
	r := manyFindings(30)
	if out := written(t, Text, r, Options{}); strings.Contains(out, "things29") || !strings.Contains(out, "and 19 more: list with `--notes`") {
		t.Errorf("warnings are not cut short:\n%s", out)
	}
	for i := range r.Findings {
		r.Findings[i].Severity = lint.Error
	}
	if out := written(t, Text, r, Options{}); !strings.Contains(out, "things29") {
		t.Errorf("an error is missing:\n%s", out)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorIsReturned(t *testing.T) {
	for _, format := range Formats {
		if err := Write(fullDisk{}, format, sampleReport(), Options{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	r := manyFindings(100_000)
	for i := range r.Findings {
		r.Findings[i].Location.File = fmt.Sprintf("crds/%d.yaml", i/2)
	}
	for _, format := range Formats {
		b.Run(string(format), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, format, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
