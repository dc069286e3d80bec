package deployer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/spell"
)

// Keeping is how to make a deployer keep an object.
type Keeping struct {
	// Marker names what Edits write, as in "the annotation key: value". It is
	// empty when the deployer has no marker for this object.
	Marker string
	// Edits write the marker, and take out a botched attempt at it.
	Edits []object.Edit
	// Obstacle is a clause that says why there are no Edits.
	Obstacle string
	// Remedy is a sentence.
	Remedy string
	// Miss is what the object has in place of a marker that works, if anything.
	Miss *Miss
}

// Miss is something that was written to keep an object, and falls short.
type Miss struct {
	Path object.Path
	// Why is a clause that quotes it.
	Why string
}

// carrier is the map in an object's metadata that holds a marker.
type carrier uint8

const (
	annotation carrier = iota
	label
)

func (c carrier) String() string { return [...]string{"annotation", "label"}[c] }

// metadata is an object's annotations and labels, by carrier.
type metadata [2]object.Value

func readMetadata(v object.Value) metadata { return metadata{v.Get("annotations"), v.Get("labels")} }

func metadataOf(o *object.Object) metadata { return readMetadata(o.Get("metadata")) }

// entry is one annotation or label.
type entry struct {
	carrier    carrier
	key, value string
}

func (e entry) path() object.Path { return object.At("metadata", e.carrier.String()+"s", e.key) }

func (e entry) String() string { return "the " + e.carrier.String() + " " + e.key + ": " + e.value }

// on reports whether o has exactly this entry.
func (e entry) on(o *object.Object) bool { return metadataOf(o)[e.carrier].Get(e.key).Str() == e.value }

// dialect is one deployer's keep annotation.
type dialect struct {
	entry
	// reader is the deployer as a message names it.
	reader string
	// eitherCarrier is set when a label does as well as an annotation.
	eitherCarrier bool
	// aliases are other keys that people write for it, and that nothing reads.
	aliases []string
	// holds reports whether a value keeps the object from at least one event.
	// Without it, only the entry's own value does.
	holds func(value string) bool
	// means reports whether a value was meant to. Without it, any value was
	// but those that plainly ask for deletion.
	means func(value string) bool
	// opposes reports whether a value asks for deletion. Without it, any does
	// that is neither empty nor meant to keep.
	opposes func(value string) bool
	// rewrite returns the value to write over an old one, and mixed reports
	// whether a value says more than "keep". Both are for keys that hold lists.
	rewrite func(old string) string
	mixed   func(value string) bool
}

// dialects holds every keep annotation, so that each deployer knows a foreign one.
var dialects = []*dialect{&helmKeep, &argoKeep, &fluxKeep, &operatorKeep, &kappKeep, &kptDetach, &kptKeep, &jujuKeep}

func (d *dialect) valid(e entry) bool {
	if e.key != d.key || e.carrier != d.carrier && !d.eitherCarrier {
		return false
	}
	return e.value == d.value || d.holds != nil && d.holds(e.value)
}

// find returns the valid marker that an object has.
func (d *dialect) find(meta metadata) (entry, bool) {
	for c, entries := range meta {
		if e := (entry{carrier(c), d.key, entries.Get(d.key).Str()}); e.value != "" && d.valid(e) {
			return e, true
		}
	}
	return entry{}, false
}

// attempts returns whatever on o is meant as this marker, valid or not.
func (d *dialect) attempts(o *object.Object) []entry {
	var found []entry
	for c, entries := range metadataOf(o) {
		for key, value := range entries.Entries() {
			if d.attempted(key, value.Text()) {
				found = append(found, entry{carrier(c), key, value.Text()})
			}
		}
	}
	return found
}

func (d *dialect) attempted(key, value string) bool {
	switch {
	case !slices.Contains(d.aliases, key) && !resembles(key, d.key):
		return false
	case d.means != nil:
		return d.means(value)
	}
	deletes := []string{"", "delete", "none", "nil", "null", "false", "application"}
	return !slices.Contains(deletes, strings.ToLower(strings.TrimSpace(value)))
}

// TriesToKeep reports whether o has anything that is meant as a keep annotation, of
// any deployer. It is much cheaper than Keep.
func TriesToKeep(o *object.Object) bool {
	for _, entries := range metadataOf(o) {
		for key, value := range entries.Entries() {
			if slices.ContainsFunc(dialects, func(d *dialect) bool { return d.attempted(key, value.Text()) }) {
				return true
			}
		}
	}
	return false
}

// resembles reports whether text is word, but for case and two typing mistakes.
func resembles(text, word string) bool {
	const mistakes = 2
	if len(text) > len(word)+mistakes || len(text) < len(word)-mistakes {
		return false
	}
	if text == word {
		return true
	}
	// Two mistakes leave a third of the word whole, which rules most text out cheaply.
	text, word = strings.ToLower(text), strings.ToLower(word)
	third := len(word) / 3
	if !strings.Contains(text, word[:third]) && !strings.Contains(text, word[third:2*third]) && !strings.Contains(text, word[2*third:]) {
		return false
	}
	return spell.Distance(text, word) <= mistakes
}

// flaw says what is wrong with an attempt that has not kept its object.
func (d *dialect) flaw(e entry) string {
	switch {
	case d.valid(e):
		return fmt.Sprintf("%s: %s is not enough", e.key, e.value)
	case e.key != d.key:
		return fmt.Sprintf("%s does not read the %s %q", d.reader, e.carrier, e.key)
	case e.carrier != d.carrier && !d.eitherCarrier:
		return fmt.Sprintf("%s is written under %ss, and %s reads it only under %ss", e.key, e.carrier, d.reader, d.carrier)
	}
	return fmt.Sprintf("%s is %q, which %s does not read as %q", e.key, e.value, d.reader, d.value)
}

// edits write the marker, and remove the attempts that it replaces.
func (d *dialect) edits(o *object.Object) []object.Edit {
	value := d.value
	if d.rewrite != nil {
		value = d.rewrite(o.Body.At(d.path()).Text())
	}
	edits := []object.Edit{object.Set(d.path(), object.String(value))}
	for _, e := range d.attempts(o) {
		if e.path() != d.path() && !d.valid(e) && (d.mixed == nil || !d.mixed(e.value)) {
			edits = append(edits, object.Remove(e.path()))
		}
	}
	return edits
}

// keeping offers the marker to an object that its reader would delete.
func (d *dialect) keeping(o *object.Object) Keeping {
	return Keeping{Marker: d.String(), Edits: d.edits(o), Remedy: "Add " + d.String() + ".", Miss: findMiss(o, d.reader, d)}
}

// blocked withdraws the offer, for a reason.
func (k Keeping) blocked(obstacle, remedy string) Keeping {
	k.Edits, k.Obstacle, k.Remedy = nil, obstacle, remedy
	return k
}

// unapplied is blocked for an object that reader does not update, because of gate.
func (k Keeping) unapplied(gate entry, reader string) Keeping {
	why := "with " + gate.key + ": " + gate.value + ", " + reader + " would not apply the marker to the live object"
	return k.blocked(why, "Add "+k.Marker+", and set it on the live object with kubectl annotate.")
}

// findMiss returns the first attempt at a marker on an object that reader would
// delete. Attempts in reader's own dialects come first.
func findMiss(o *object.Object, reader string, own ...*dialect) *Miss {
	for _, d := range own {
		if found := d.attempts(o); len(found) > 0 {
			return &Miss{found[0].path(), d.flaw(found[0])}
		}
	}
	for _, d := range dialects {
		if slices.Contains(own, d) {
			continue
		}
		if found := d.attempts(o); len(found) > 0 {
			return &Miss{found[0].path(), fmt.Sprintf("%s does not read %s, which is meant for %s", reader, found[0].key, d.reader)}
		}
	}
	return nil
}

// unread is blocked for an object on which the marker would be in vain. If it has the marker, that is why it misses.
func (d *dialect) unread(o *object.Object, k Keeping, why, remedy string) Keeping {
	if _, marked := d.find(metadataOf(o)); marked {
		k.Miss.Why = why
	}
	return k.blocked(why, remedy)
}
