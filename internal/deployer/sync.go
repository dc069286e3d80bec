package deployer

import (
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// Sync is how a deployer applies an object that stays in Git.
type Sync struct {
	// Skipped is set when the deployer never applies the object.
	Skipped bool
	// CreateOnly is set when it never updates the object once that exists.
	CreateOnly bool
	// Extraneous is set when it prunes an ordinary live object of this name, as if that had left Git.
	Extraneous bool
	// TracksClaims is set for a StatefulSet whose claims it takes for its own, and deletes once that is gone.
	TracksClaims bool
	// Live and Ignored are set only by Update. The latter lists the differences that alone lead to no update.
	Live    LiveFields
	Ignored []object.Value
	// Hook is nil for an ordinary object.
	Hook    *Hook
	Restore Restore
	Replace Replace
}

// AbsorbsImmutable reports whether a change to an immutable field goes through,
// because the live object is replaced or left as it is.
func (s Sync) AbsorbsImmutable() bool {
	return s.Skipped || s.CreateOnly || s.Replace.When != NeverReplaced
}

// Restore says when an object that goes missing from the cluster comes back.
type Restore struct {
	When Restoration
	// Reason is a clause such as "the next helm upgrade creates it again".
	Reason string
}

// Restoration is the occasion of a Restore. Higher is sooner.
type Restoration uint8

const (
	// NeverRestored means that nothing misses the object.
	NeverRestored Restoration = iota
	// RestoredByHand means that it comes back if someone applies it again.
	RestoredByHand
	// RestoredBySync means that a reconciler creates it again.
	RestoredBySync
)

// Replace says when a live object is deleted so that it can be applied afresh.
type Replace struct {
	When Replacement
	// Path is the field of the object that asks for it, if one does.
	Path object.Path
	// Reason is a clause that says what happens, and Remedy a sentence.
	Reason, Remedy string
}

// Replacement is the occasion of a Replace. Higher is more often.
type Replacement uint8

const (
	// NeverReplaced means that the object is updated in place.
	NeverReplaced Replacement = iota
	// ReplacedOnReinstall means only when the app is installed once more.
	ReplacedOnReinstall
	// ReplacedOnConflict means when an immutable field changes.
	ReplacedOnConflict
	// ReplacedOnSync means at every sync or upgrade.
	ReplacedOnSync
)

// Hook is an object that a deployer runs at an event, and does not reconcile.
type Hook struct {
	// Path is the annotation that makes it a hook.
	Path object.Path
	// Test is set when it runs only as a test that someone asks for.
	Test bool
	// PreDelete is set when teardown waits for it before deleting anything.
	PreDelete bool
	// ReadsSource is set when teardown renders the app's source afresh to run it.
	ReadsSource bool
	// Outlives is set when teardown leaves it in the cluster.
	Outlives bool
	// BeforeCreation and OnSuccess are the delete policies in force.
	BeforeCreation, OnSuccess bool
	// Misspelt are the delete policies that the deployer does not know.
	Misspelt []Misspelling
	// CleanUp has the hook deleted once it succeeds and before it runs again,
	// and Respell mends Misspelt.
	CleanUp, Respell []object.Edit
	// Policy is the annotation that CleanUp writes, as key: value.
	Policy string
}

// Misspelling is an item of a delete policy that the deployer ignores.
type Misspelling struct {
	Path  object.Path
	Text  string
	Valid []string
}

// policyKey is one deployer's annotation for hook delete policies.
type policyKey struct {
	key, beforeCreation, succeeded, failed string
}

func (k policyKey) values() []string { return []string{k.beforeCreation, k.succeeded, k.failed} }

// read adds the policies in text to h, and reports whether any is valid.
func (k policyKey) read(h *Hook, text string) (valid bool) {
	items := commaList(text)
	for _, item := range items {
		h.BeforeCreation = h.BeforeCreation || item == k.beforeCreation
		h.OnSuccess = h.OnSuccess || item == k.succeeded
		if slices.Contains(k.values(), item) {
			valid = true
			continue
		}
		h.Misspelt = append(h.Misspelt, Misspelling{object.AnnotationPath(k.key), item, k.values()})
	}
	if respelt := k.respell(items); !slices.Equal(respelt, items) {
		h.Respell = append(h.Respell, k.write(respelt))
	}
	return valid
}

// respell swaps each unknown item for the policies that it seems to mean.
func (k policyKey) respell(items []string) []string {
	var out []string
	for _, item := range items {
		if slices.Contains(k.values(), item) {
			out = append(out, item)
			continue
		}
		for i, stem := range []string{"before", "suc", "fail"} {
			if policy := k.values()[i]; strings.Contains(strings.ToLower(item), stem) && !slices.Contains(out, policy) && !slices.Contains(items, policy) {
				out = append(out, policy)
			}
		}
	}
	return out
}

func (k policyKey) write(items []string) object.Edit {
	if len(items) == 0 {
		return object.Remove(object.AnnotationPath(k.key))
	}
	return object.Set(object.AnnotationPath(k.key), object.String(strings.Join(items, ",")))
}

// offerCleanUp fills in h.CleanUp from the policies in text. It always writes
// both: the success policy alone switches the default off, and a failed run
// then blocks the next.
func (k policyKey) offerCleanUp(h *Hook, text string) {
	items := k.respell(commaList(text))
	for _, policy := range []string{k.beforeCreation, k.succeeded} {
		if !slices.Contains(items, policy) {
			items = append(items, policy)
		}
	}
	h.CleanUp = []object.Edit{k.write(items)}
	h.Policy = k.key + ": " + strings.Join(items, ",")
}

// replacement returns what the hook's policies do to the live object.
func (h *Hook) replacement(when Replacement, occasion string) Replace {
	r := Replace{When: when, Path: h.Path, Remedy: "Remove the hook annotation and deploy it as an ordinary object; a keep annotation does not protect a hook."}
	switch {
	case h.OnSuccess:
		r.When, r.Reason = ReplacedOnSync, "it is a hook, and is deleted as soon as it succeeds"
	case h.BeforeCreation:
		r.Reason = "it is a hook, and is deleted and created again " + occasion
	default:
		return Replace{}
	}
	return r
}
