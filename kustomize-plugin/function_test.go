package krm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// withoutProse leaves out of the results what belongs to the rules' own tests.
func withoutProse(t *testing.T, output []byte) (items []byte, results string) {
	t.Helper()
	docs, err := yamlfile.Values(output)
	if err != nil {
		t.Fatalf("%v in\n%s", err, output)
	}
	for _, doc := range docs {
		for _, result := range doc.Get("results").Items() {
			if message, rule := result.Get("message").Str(), result.Get("tags", "rule").Str(); message == "" || !strings.Contains(message, rule) {
				t.Errorf("the message of %s lacks its rule", result)
			}
			results += result.With("message", object.Value{}).String() + "\n"
		}
	}
	items, _ = fixers.Text(output, fixers.Change{Edits: []object.Edit{object.Remove(object.At("results"))}})
	return items, results
}

// TestCases runs each case's first file, and compares the others.
func TestCases(t *testing.T) {
	fixture.Each(t, "testdata/*.txtar", func(t *testing.T, c fixture.Case) {
		var out bytes.Buffer
		passed, err := Run(t.Context(), c.Files[0].Data, &out, io.Discard)
		items, results := withoutProse(t, out.Bytes())
		fixture.Expect(t, c.File, string(txtar.Format(&txtar.Archive{Comment: c.Comment, Files: []txtar.File{
			c.Files[0],
			{Name: "output", Data: items},
			{Name: "results", Data: []byte(results)},
			{Name: "outcome", Data: fmt.Appendln(nil, "passed:", passed, "error:", err)},
		}})))
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	const head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
	bomb := []byte(head + "items:\n- a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		bomb = fmt.Appendf(bomb, "  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for input, want := range map[string]string{
		"":                                "not one ResourceList",
		"kind: List\nitems: []":           "not one ResourceList",
		head + "---\n" + head:             "not one ResourceList",
		head + "items: {a: b}":            "a map under items",
		head + "items: [":                 "line 3",
		head + "items: [&a {a: *a}]":      "an alias of itself",
		head + "functionConfig: &a [*a]":  "an alias of itself",
		string(bomb):                      "aliases expand past the limit",
		head + strings.Repeat("- ", 1e5):  "cannot be read",
		head + "items: " + nested(100000): "deeper than the limit",
	} {
		var out bytes.Buffer
		if passed, err := Run(t.Context(), []byte(input), &out, io.Discard); passed || out.Len() > 0 || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q: passed %v with %d bytes and the error %v, want %q", input, passed, out.Len(), err, want)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestFailedWriteFails(t *testing.T) {
	if passed, err := Run(t.Context(), []byte("kind: ResourceList\nitems: []"), fullDisk{}, io.Discard); passed || err == nil {
		t.Errorf("passed %v with the error %v", passed, err)
	}
}

// FuzzRun checks what kpt relies on: unless the function fails, every item
// comes back in its place with its identity and internal annotations, and only
// an item with a fix has changed. A second run then changes nothing.
func FuzzRun(f *testing.F) {
	for _, c := range fixture.Glob(f, "testdata/*.txtar") {
		f.Add(c.Files[0].Data)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		run := func(input []byte) (output []byte, before, after object.Value, err error) {
			var out bytes.Buffer
			if _, err := Run(t.Context(), input, &out, io.Discard); err != nil {
				return nil, before, after, err
			}
			in, inErr := yamlfile.Values(input)
			written, outErr := yamlfile.Values(out.Bytes())
			if inErr != nil || outErr != nil || len(in) != 1 || len(written) != 1 || json.Valid(input) && !json.Valid(out.Bytes()) {
				t.Fatalf("%v, %v: the output is\n%s", inErr, outErr, &out)
			}
			return out.Bytes(), in[0], written[0], nil
		}
		output, before, after, err := run(input)
		if errors.Is(err, errNotWritten) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		checkItems(t, before, after)
		if _, _, again, err := run(output); err != nil || !again.Get("items").Equal(after.Get("items")) {
			t.Fatalf("a second run gives %v and %s after\n%s", err, again, output)
		}
	})
}

func checkItems(t *testing.T, before, after object.Value) {
	t.Helper()
	if before.Get("items").Len() != after.Get("items").Len() {
		t.Fatalf("items are lost from %s", after)
	}
	fixed := map[string]bool{}
	for _, result := range after.Get("results").Items() {
		if result.Get("tags", "fixed").Exists() {
			fixed[result.Get("resourceRef", "name").Str()] = true
		}
	}
	for i, item := range before.Get("items").Items() {
		was, is := object.New(item, object.Origin{}), object.New(after.Get("items").Index(i), object.Origin{})
		if was.ID != is.ID || !fixed[was.Name] && !was.Body.Equal(is.Body) {
			t.Fatalf("%s became %s", was.Body, is.Body)
		}
		for key, value := range was.Get("metadata", "annotations").Entries() {
			if strings.Contains(key, "config.kubernetes.io/") && !value.Equal(is.Get("metadata", "annotations", key)) {
				t.Fatalf("%s is lost from %s", key, is.Body)
			}
		}
	}
}
