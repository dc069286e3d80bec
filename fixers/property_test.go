package fixers_test

import (
	"bytes"
	"flag"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/yamlfile"
	"github.com/prunelint/prunelint/internal/yamlfile/yamlgen"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	defer renderer.Close()
	yamlgen.Seed(flag.CommandLine, 2000)
	m.Run()
}

// paths lists the path of v and of everything in it.
func paths(v object.Value, at object.Path) []object.Path {
	all := []object.Path{at}
	for key, value := range v.Entries() {
		all = append(all, paths(value, at.Key(key))...)
	}
	for i, item := range v.Items() {
		all = append(all, paths(item, at.Index(i))...)
	}
	return all
}

// drawEdit returns an edit that applies to v.
func drawEdit(t *rapid.T, v object.Value, onlyAdd bool) object.Edit {
	path := rapid.SampledFrom(paths(v, "")).Filter(func(p object.Path) bool {
		return !onlyAdd || v.At(p).Len() > 0
	}).Draw(t, "path")
	value, there := yamlgen.Value(t, 2), v.At(path)
	switch choice := rapid.IntRange(0, 3).Draw(t, "op"); {
	case choice == 0 && path != "" && !onlyAdd:
		return object.Remove(path)
	case choice == 1 && path != "" && !onlyAdd:
		return object.Set(path, value)
	case there.Type() == object.ListType:
		return object.Append(path, value)
	case there.Type() == object.MapType || !there.Exists():
		return object.Set(path.Key("new "+yamlgen.Key(t)).Key(rapid.SliceOfN(rapid.Custom(yamlgen.Key), 0, 2).Draw(t, "keys")...), value)
	}
	return object.Remove(path)
}

func drawEdits(t *rapid.T, v object.Value) (edits []object.Edit, want object.Value) {
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		edit := drawEdit(t, v, false)
		if edited, err := v.Apply(edit); err == nil {
			edits, v = append(edits, edit), edited
		}
	}
	return edits, v
}

func read(t *rapid.T, data []byte) object.Value {
	values, err := yamlfile.Values(data)
	if err != nil || len(values) != 1 {
		t.Fatalf("got %d documents and error %v from:\n%s", len(values), err, data)
	}
	return values[0]
}

func TestTextAgreesWithApply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := yamlgen.Document(t)
		text := yamlgen.Write(t, value, yamlgen.AnyStyle)
		data := yamlgen.Save(t, text)
		edits, want := drawEdits(t, value)

		out, refused := fixers.Text(data, fixers.Change{Edits: edits})
		if refused[0] != nil {
			t.Fatalf("refused %v: %v\n%s", edits, refused[0], text)
		}
		if got := read(t, out); got != want {
			t.Fatalf("text gives %s, want %s", got, want)
		}
		before, after := string(yamlfile.ToUTF8(data)), string(yamlfile.ToUTF8(out))
		if !bytes.Equal(yamlfile.EncodeLike(data, nil), yamlfile.EncodeLike(out, nil)) ||
			!strings.Contains(before, "\n") && strings.Contains(before, "\r") && strings.Contains(after, "\n") ||
			strings.Contains(before, "\r\n") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
			t.Fatalf("%q became %q", data, out)
		}
	})
}

func TestNewNodesSurviveTheEncoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := yamlgen.Document(t)
		data, err := yaml.Marshal(yamlfile.Node(want))
		if err != nil {
			t.Fatal(err)
		}
		if got := read(t, data); got != want {
			t.Fatalf("got %s, want %s from:\n%s", got, want, data)
		}
	})
}

func TestAddingToBlockYAMLOnlyAddsLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := yamlgen.Document(t)
		text := yamlgen.Write(t, value, yamlgen.BlockStyle)
		out, refused := fixers.Text([]byte(text), fixers.Change{Edits: []object.Edit{drawEdit(t, value, true)}})
		if refused[0] != nil {
			t.Fatal(refused[0])
		}
		lines := strings.Split(string(out), "\n")
		for line := range strings.SplitSeq(text, "\n") {
			i := slices.Index(lines, line)
			if i < 0 {
				t.Fatalf("line %q is lost from:\n%s\nin:\n%s", line, text, out)
			}
			lines = lines[i+1:]
		}
	})
}
