package kinds

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/prunelint/prunelint/internal/object"
)

var (
	//go:embed catalogue.yaml
	catalogueText []byte
	//go:embed harmless.txt
	harmlessText string
)

// Entry is what is known of some kinds. The header of catalogue.yaml explains its keys.
type Entry struct {
	Match         []string      `json:"match"`
	Shape         Condition     `json:"shape"`
	Scope         Scope         `json:"scope"`
	Loses         string        `json:"loses"`
	Database      bool          `json:"database"`
	When          []Condition   `json:"when"`
	Unless        [][]Condition `json:"unless"`
	Protect       string        `json:"protect"`
	Claims        []Condition   `json:"claims"`
	Disruptive    bool          `json:"disruptive"`
	Refuses       Condition     `json:"refuses"`
	Finalizer     string        `json:"finalizer"`
	Takes         Taking        `json:"takes"`
	Needs         []Need        `json:"needs"`
	CreatesTarget bool          `json:"createsTarget"`
	Source        string        `json:"source"`
}

// Taking says which objects go with one of an entry's.
type Taking struct {
	Kind   string      `json:"kind"`
	Names  []string    `json:"names"`
	Label  string      `json:"label"`
	Unless []Condition `json:"unless"`
}

// patterns holds a value for each Kind.group, *.group, **.domain or **.
type patterns[T any] map[object.GroupKind]T

// find returns the value of the most specific pattern that covers gk.
func (p patterns[T]) find(gk object.GroupKind) T {
	value, ok := p[gk]
	if !ok {
		value, ok = p[object.GroupKind{Group: gk.Group, Kind: "*"}]
	}
	for domain := gk.Group; !ok; _, domain, _ = strings.Cut(domain, ".") {
		value, ok = p[object.GroupKind{Group: domain, Kind: "**"}]
		ok = ok || domain == ""
	}
	return value
}

func index(entries []Entry) patterns[*Entry] {
	p := patterns[*Entry]{}
	for i, e := range entries {
		for _, pattern := range e.Match {
			p[object.ParseGroupKind(pattern)] = &entries[i]
		}
	}
	return p
}

type embeddedIndex struct {
	entries patterns[*Entry]
	cluster patterns[bool]
}

// embedded is read when the first custom kind is met.
var embedded = sync.OnceValue(func() embeddedIndex {
	var file struct {
		Kinds   []Entry  `json:"kinds"`
		Cluster []string `json:"clusterScoped"`
	}
	if err := yaml.UnmarshalStrict(catalogueText, &file); err != nil {
		panic("the embedded catalogue.yaml is broken: " + err.Error())
	}
	c := embeddedIndex{index(append(harmless(), file.Kinds...)), patterns[bool]{}}
	for _, pattern := range file.Cluster {
		c.cluster[object.ParseGroupKind(pattern)] = true
	}
	return c
})

// Preload reads the built-in catalogue before it is needed.
func Preload() { embedded() }

// harmless returns an entry for each line of kinds in harmless.txt.
func harmless() (entries []Entry) {
	var source string
	for line := range strings.Lines(harmlessText) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case line[0] != ' ':
			source = strings.TrimSpace(line)
		default:
			e := Entry{Source: source}
			for _, kind := range words[1:] {
				e.Match = append(e.Match, kind+"."+words[0])
			}
			entries = append(entries, e)
		}
	}
	return entries
}

func (c embeddedIndex) scope(gk object.GroupKind) Scope {
	if c.cluster.find(gk) {
		return Cluster
	}
	if e := c.entries.find(gk); e != nil {
		return e.Scope
	}
	return ""
}

// Catalogue is the built-in catalogue, under a user's entries. The zero value has none of those.
type Catalogue struct{ own patterns[*Entry] }

// NewCatalogue returns the catalogue in which entries win over the built-in ones.
func NewCatalogue(entries []Entry) Catalogue { return Catalogue{index(entries)} }

// entry returns the entry that describes s, or nil.
func (c Catalogue) entry(s Subject) *Entry {
	fits := func(e *Entry) bool { return e != nil && (e.Shape.Field == "" || s.Meets(e.Shape)) }
	if e := c.own.find(s.GroupKind); fits(e) {
		return e
	}
	if Custom(s.GroupKind) || s.GroupKind == Project {
		if e := embedded().entries.find(s.GroupKind); fits(e) {
			return e
		}
	}
	return nil
}

// Lookup is the function of that name, with the scopes of the user's entries.
func (c Catalogue) Lookup(gk object.GroupKind) Info {
	info := Lookup(gk)
	if e := c.own.find(gk); e != nil && e.Scope != "" && Custom(gk) {
		info.Scope = e.Scope
	}
	return info
}

// AlwaysHarmless reports whether no object of a kind, whatever its fields, loses data
// or takes a Namespace. Of Kubernetes' own kinds it knows only the user's entries.
func (c Catalogue) AlwaysHarmless(gk object.GroupKind) bool {
	e := c.entry(Subject{Object: &object.Object{ID: object.ID{GroupKind: gk}}})
	if e == nil {
		return !Custom(gk)
	}
	return e.Loses == "" && !e.Disruptive && e.Takes.Kind != Namespace.Kind
}

// Facts are what the catalogue knows of one object, as it is written.
type Facts struct {
	// Listed is set if an entry describes the object.
	Listed bool
	// Loses names the data that deleting the object destroys, if any does.
	Loses string
	// Guess is set when Loses rests on the spec of a kind that is not catalogued.
	Guess bool
	// Database is set if the object stands for a database.
	Database bool
	// Stateful is set if objects of its kind hold data, whether or not this one's deletion destroys it.
	Stateful bool
	// LeavesClaims is set if it has claims that outlive it.
	LeavesClaims bool
	// Protect is an imperative that saves that data by the kind's own means.
	Protect string
	// Harmless is set when Git can restore all that deleting the object removes.
	// It says nothing of the apps that the object defines, or of what it Takes.
	Harmless bool
	// Refuses names the field that makes the kind's webhook refuse a deletion.
	Refuses string
	// Finalizer is one that the kind's controller adds at run time.
	Finalizer string
	// Takes are the objects that its controller creates, and that go with it.
	Takes []Taken
}

// Taken picks objects of a kind by name, or else by a label that holds the name
// of the object that takes them. Namespaced ones are in that object's namespace.
type Taken struct {
	object.GroupKind
	Name, Label string
}

// Describe returns the facts on s. Of an unknown custom kind it only guesses
// whether s holds data.
func (c Catalogue) Describe(s Subject) Facts {
	e := c.entry(s)
	if e == nil {
		return guess(s.Object)
	}
	facts := Facts{Listed: true, Database: e.Database, Stateful: e.Loses != "", Finalizer: e.Finalizer, Takes: e.Takes.from(s)}
	if s.Meets(e.Refuses) {
		facts.Refuses = e.Refuses.Field
	}
	if facts.Refuses == "" && !slices.ContainsFunc(e.Unless, s.meetsAll) && (e.When == nil || s.meetsAny(e.When)) {
		facts.Loses, facts.Protect = e.Loses, e.Protect
	}
	facts.LeavesClaims = facts.Loses == "" && s.meetsAny(e.Claims)
	facts.Harmless = facts.Loses == "" && !e.Disruptive
	return facts
}

func (t Taking) from(s Subject) (taken []Taken) {
	if t.Kind == "" || s.meetsAny(t.Unless) {
		return nil
	}
	kind := object.ParseGroupKind(t.Kind)
	if t.Label != "" {
		return []Taken{{GroupKind: kind, Label: t.Label}}
	}
	for _, name := range t.Names {
		for _, f := range find(s.Object, name, "") {
			if f.Text() != "" {
				taken = append(taken, Taken{GroupKind: kind, Name: f.Text()})
			}
		}
		if taken != nil {
			break
		}
	}
	return taken
}
