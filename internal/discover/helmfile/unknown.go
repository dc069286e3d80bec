package helmfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/prose"
)

// What a template takes from the machine is unknown. An evaluation that meets such
// a thing is followed by a probing one, in which each gives a numbered mark. A mark
// that reaches a release puts that release in doubt. One that a template consumes,
// as in a condition, puts in doubt all that the template gives.

var (
	markPattern = regexp.MustCompile(`zunknown(\d+)z`)
	notInName   = regexp.MustCompile(`\W`)
	// secretRef matches a reference to a secret store, and what SOPS has encrypted.
	secretRef = regexp.MustCompile(`ref\+\w+://|^ENC\[`)
)

func mark(i int) string { return fmt.Sprintf("zunknown%dz", i) }

// standIn is the text that the rules take for unknown.
func standIn(name string) string { return "${" + notInName.ReplaceAllString(name, "_") + "}" }

// unknown returns the text that stands for something.
func (e *evaluation) unknown(what, text string) string {
	if e.unknowns = append(e.unknowns, what); e.probing {
		return mark(len(e.unknowns) - 1)
	}
	return text
}

func (e *evaluation) variable(name, text string) string {
	return e.unknown("the environment variable "+name, text)
}

// withoutSecrets replaces the strings that stand for secrets.
func (e *evaluation) withoutSecrets(v object.Value) object.Value {
	if !v.Contains("ref+") && !v.Contains("ENC[") {
		return v
	}
	v, _ = v.With("sops", object.Value{}).MapStrings(func(text string) (object.Value, error) { // it cannot fail
		if secretRef.MatchString(text) {
			text = e.unknown("a secret", standIn("secret"))
		}
		return object.String(text), nil
	})
	return v
}

// noteHeld records the keys under which state values hold marks.
func (e *evaluation) noteHeld(values object.Value) {
	for key, v := range values.Entries() {
		if v.Type() == object.MapType {
			e.noteHeld(v)
		} else if v.Contains("zunknown") {
			e.held[key] = append(e.held[key], e.marksIn(v.String())...)
		}
	}
}

var selectedKey = regexp.MustCompile(`[."]([\w-]+)`)

// noteConsumed doubts the marks that a template made, from first on, or may have
// read from the state values, and did not write.
func (e *evaluation) noteConsumed(text, out string, first int) {
	if !e.probing {
		return
	}
	written := collect.Set(e.marksIn(out), func(i int) int { return i })
	for i := first; i < len(e.unknowns); i++ {
		if !written[i] {
			e.doubts = append(e.doubts, e.unknowns[i])
		}
	}
	for _, match := range selectedKey.FindAllStringSubmatch(text, -1) {
		if held := e.held[match[1]]; held != nil && !slices.ContainsFunc(held, func(i int) bool { return written[i] }) {
			e.doubts = append(e.doubts, e.unknowns[held[0]])
		}
	}
}

func (e *evaluation) marksIn(text string) (marks []int) {
	for _, match := range markPattern.FindAllStringSubmatch(text, -1) {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(e.unknowns) {
			marks = append(marks, i)
		}
	}
	return marks
}

// doubtsOf returns what one of a probing evaluation's releases depends on. The
// values of one that is off do not count.
func (e *evaluation) doubtsOf(r *release, off bool) []string {
	doubts, shown := r.Doubts, r.Spec.Pick("name", "namespace", "kubeContext", "installed", "condition").String()
	if !off {
		doubts = slices.Concat(doubts, r.ValueDoubts)
		shown += r.Spec.Pick("chart", "version", "forceNamespace").String() + r.Repository + r.Patches.String()
		for _, layer := range r.Values {
			shown += layer.Key + layer.Value.String()
		}
		shown += strings.Join(r.Lacks, "")
	}
	for _, i := range e.marksIn(shown) {
		doubts = append(slices.Clip(doubts), e.unknowns[i])
	}
	return doubts
}

// adoptDoubts gives e's releases the doubts that a probing evaluation has found.
func (e *evaluation) adoptDoubts(probe *evaluation) {
	for i, r := range e.Releases {
		if len(probe.Releases) == len(e.Releases) && probe.Releases[i].Position == r.Position {
			twin := probe.Releases[i]
			r.Doubts = probe.doubtsOf(twin, r.uninstalled() || r.Skipped)
			if twin.Skipped == r.Skipped && twin.uninstalled() == r.uninstalled() || len(r.Doubts) > 0 {
				continue
			}
		}
		r.Doubts = e.unknowns
	}
	if len(probe.Releases) > len(e.Releases) || len(e.Releases) == 0 && len(e.Failures) == 0 && (len(e.Environments) == 0 || slices.Contains(e.Environments, e.Environment)) {
		e.fail(e.Root, fmt.Errorf("which releases it has depends on %s", list(e.unknowns)))
	}
}

// list names the first few of some unknowns.
func list(unknowns []string) string { return prose.Few(collect.SortedSet(unknowns), 3) }
