package fixers_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// textCase is a file of testdata/text.txtar, which explains the format.
type textCase struct {
	name, before, after string
	changes             []fixers.Change
	refusals            map[int]string
}

func textCases(t testing.TB) []textCase {
	archive := fixture.Read(t, "testdata/text.txtar")
	var cases []textCase
	for _, file := range archive.Files {
		c := textCase{name: file.Name, refusals: map[int]string{}}
		script, text, _ := strings.Cut(string(file.Data), "\n=\n")
		for line := range strings.SplitSeq(script, "\n") {
			if words, ok := strings.CutPrefix(line, "! "); ok {
				c.refusals[len(c.changes)-1] = words
			} else {
				c.changes = append(c.changes, parseChange(t, line))
			}
		}
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, ">|") {
				c.before += strings.TrimPrefix(line, "<|")
			}
			if !strings.HasPrefix(line, "<|") {
				c.after += strings.TrimPrefix(line, ">|")
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func parseChange(t testing.TB, line string) fixers.Change {
	place, edits, _ := strings.Cut(line, ": ")
	change := fixers.Change{Place: object.Place{Doc: int(place[0] - '0'), At: parsePath(place[2:])}}
	for text := range strings.SplitSeq(edits, "; ") {
		words := strings.SplitN(text, " ", 3)
		edit := object.Remove(parsePath(words[1]))
		if words[0] != "remove" {
			edit.Op = map[string]object.Op{"set": object.SetOp, "append": object.AppendOp}[words[0]]
			if err := edit.Value.UnmarshalJSON([]byte(words[2])); err != nil {
				t.Fatal(err)
			}
		}
		change.Edits = append(change.Edits, edit)
	}
	return change
}

func parsePath(text string) object.Path {
	var path object.Path
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
		if i, err := strconv.Atoi(step); err == nil {
			path = path.Index(i)
		} else {
			path = path.Key(step)
		}
	}
	return path
}

func TestText(t *testing.T) {
	lineEnds := func(end, mark string) func(string) []byte {
		return func(text string) []byte {
			return yamlfile.EncodeLike([]byte(mark), []byte(strings.ReplaceAll(text, "\n", end)))
		}
	}
	forms := map[string]func(string) []byte{
		"LF":               lineEnds("\n", ""),
		"CRLF and BOM":     lineEnds("\r\n", "\uFEFF"),
		"CR":               lineEnds("\r", ""),
		"UTF-16 LE":        lineEnds("\r\n", "\xff\xfe"),
		"UTF-16 BE":        lineEnds("\n", "\xfe\xff"),
		"no final newline": func(text string) []byte { return []byte(strings.TrimSuffix(text, "\n")) },
	}
	for _, c := range textCases(t) {
		for form, save := range forms {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				got, refused := fixers.Text(save(c.before), c.changes...)
				if !bytes.Equal(got, save(c.after)) {
					t.Errorf("got:\n%s\nwant:\n%s", got, save(c.after))
				}
				for i, err := range refused {
					if want := c.refusals[i]; (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
						t.Errorf("change %d: got refusal %v, want %q", i, err, want)
					}
				}
			})
		}
	}
}

func TestTextFollowsMixedLineEnds(t *testing.T) {
	got, _ := fixers.Text([]byte("a:\r\n  b: 1\r\nc:\n  d: 1\n"), parseChange(t, "0 .: set a.x 1; set c.x 1"))
	if want := "a:\r\n  b: 1\r\n  x: 1\r\nc:\n  d: 1\n  x: 1\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextLeavesBrokenUTF16Alone(t *testing.T) {
	data := append(yamlfile.EncodeLike([]byte("\xff\xfe"), []byte("a: 1\n")), 0)
	if got, refused := fixers.Text(data, parseChange(t, "0 .: set b 1")); refused[0] == nil || !bytes.Equal(got, data) {
		t.Errorf("got %q, %v", got, refused)
	}
}

// FuzzText checks that a change is refused and leaves the file alone, or else
// changes the one document as Apply does.
func FuzzText(f *testing.F) {
	for i, c := range textCases(f) {
		f.Add([]byte(c.before), uint8(i), uint8(i), "k", []byte(`{a: [b, "1\n2"]}`))
	}
	f.Fuzz(func(t *testing.T, data []byte, pick, op uint8, key string, valueText []byte) {
		values, _ := yamlfile.Values(valueText)
		before := yamlfile.Parse(data).Docs
		if len(values) == 0 || len(before) == 0 || len(data) > 4096 {
			return
		}
		doc := int(op/4) % len(before)
		have, _ := yamlfile.Value(before[doc].Node)
		all := paths(have, "")
		path := all[int(pick)%len(all)]
		edit := []object.Edit{object.Remove(path), object.Set(path, values[0]), object.Append(path, values[0]), object.Set(path.Key(key), values[0])}[op%4]

		out, refused := fixers.Text(data, fixers.Change{Place: object.Place{Doc: doc}, Edits: []object.Edit{edit}})
		if refused[0] != nil && !bytes.Equal(out, data) {
			t.Fatalf("refused, yet wrote %q", out)
		}
		if refused[0] != nil || have.Type() == object.StringType { // which is edited as the YAML that it holds
			return
		}
		after := yamlfile.Parse(out).Docs
		if len(after) != len(before) {
			t.Fatalf("%d documents became %d in %q", len(before), len(after), out)
		}
		for i := range before {
			want, _ := yamlfile.Value(before[i].Node)
			if i == doc {
				want, _ = want.Apply(edit)
			}
			if got, _ := yamlfile.Value(after[i].Node); got != want {
				t.Fatalf("document %d is %s, want %s, in %q", i, got, want, out)
			}
		}
	})
}

// BenchmarkText changes every object of a file; the time grows with their number alone.
func BenchmarkText(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for _, input := range []struct{ name, text string }{
			{"documents", strings.Repeat("apiVersion: v1\nkind: A\nmetadata:\n  name: a\n---\n", n)},
			{"list", "apiVersion: v1\nkind: AList\nitems:\n" + strings.Repeat("- metadata:\n    name: a\n", n)},
			{"one line", "[" + strings.Repeat(`{"apiVersion":"v1","kind":"A","metadata":{"name":"é"}},`, n) + "0]"},
		} {
			data := []byte(input.text)
			var changes []fixers.Change
			for _, o := range yamlfile.Read("f", data, yamlfile.Options{}).Objects {
				changes = append(changes, fixers.Change{Place: o.Origin.Place, Edits: []object.Edit{object.Set(object.AnnotationPath("a"), object.String("b"))}})
			}
			b.Run(fmt.Sprintf("%s/%d", input.name, len(changes)), func(b *testing.B) {
				for b.Loop() {
					if _, refused := fixers.Text(data, changes...); refused[0] != nil {
						b.Fatal(refused[0])
					}
				}
			})
		}
	}
}
