package object

import (
	"encoding/json"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	var v Value
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestJSONRoundTrip(t *testing.T) {
	text := `{"":null,"a":[1,2.5,true,{}],"long":"` + strings.Repeat("<é", 9000) + `","z":[]}`
	if got := parse(t, text).String(); got != text {
		t.Errorf("got %.80s", got)
	}
}

func TestEqual(t *testing.T) {
	if !List(Octal(0o644), Float(60)).Equal(parse(t, `[420,60]`)) {
		t.Error("one number in two spellings is unequal")
	}
	if List(Int(1)).Equal(List(String("1"))) {
		t.Error(`1 equals "1"`)
	}
	if got := Map(Entry{"a", Int(1)}, Entry{"a", Int(2)}).String(); got != `{"a":2}` {
		t.Errorf("a duplicate key gives %s", got)
	}
}

func TestApply(t *testing.T) {
	for _, c := range []struct {
		before string
		edit   Edit
		after  string
	}{
		{`{"a":null}`, Set(At("a", "b", "c"), Int(1)), `{"a":{"b":{"c":1}}}`},
		{`{"a":[1,2]}`, Set(At("a").Index(1), Map()), `{"a":[1,{}]}`},
		{`{"a":{"b":[1]},"c":1}`, Remove(At("a", "b").Index(0)), `{"c":1}`},
		{`{"a":1}`, Remove(At("a")), `{}`},
		{`{"a":{}}`, Remove(At("a", "b")), `{"a":{}}`},
		{`{}`, Append(At("a"), Int(1)), `{"a":[1]}`},
		{`{"a":"x"}`, Set(At("a", "b"), Int(1)), `cannot edit a.b: found a string in place of a map`},
		{`{"a":[]}`, Set(At("a").Index(0), Int(1)), `cannot edit a[0]: there is no item 0`},
		{`{"a.b":1}`, Append(At("a.b"), Int(1)), `cannot edit ["a.b"]: found a number in place of a list`},
	} {
		edited, err := parse(t, c.before).Apply(c.edit)
		got := edited.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.after {
			t.Errorf("%s at %s: got %s, want %s", c.before, c.edit.Path, got, c.after)
		}
	}
}

func TestPathParent(t *testing.T) {
	if got := At("a").Index(12).Key("b").Parent(); got != At("a").Index(12) {
		t.Errorf("got %s", got)
	}
	if At("ab").Within(At("a")) || !At("a", "b").Within(At("a")) {
		t.Error("Within compares text, not steps")
	}
}

func TestGenerateName(t *testing.T) {
	o := New(parse(t, `{"apiVersion":"batch/v1","kind":"Job","metadata":{"generateName":"x-"}}`), Origin{})
	if o.ID != (ID{GroupKind{"batch", "Job"}, "", "x-"}) || !o.FreshName {
		t.Errorf("got %v, fresh name %v", o.ID, o.FreshName)
	}
}
