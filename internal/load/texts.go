package load

import (
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/memo"
)

// texts says which of some words an app's sources hold, so that an app can be
// ruled out without a render.
type texts struct {
	*loader
	wanted map[string]bool
	files  memo.Map[string, []string]
	apps   memo.Map[*plan, text]
}

// text is the set of wanted words in an app's sources.
type text map[string]bool

// These stand for sources that can give any name or namespace, and for those
// that can give any object at all.
const anyName, anyObject = "<name>", "<object>"

// hashed, before a kind, says that the names of some objects of it end in a hash.
const hashed = "<hashed>"

// renaming are the kustomization fields that give an object a name which no file spells out.
var renaming = []string{"namePrefix", "nameSuffix", "PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"}

// composing are those that can build any value from parts.
var composing = []string{"delimiter", "vars"}

// replacing marks a file that is no kustomization, but holds replacements for one.
const replacing = "fieldPaths"

// generating gives the kinds that no file need mention.
var generating = map[string]string{"configMapGenerator": "ConfigMap", "secretGenerator": "Secret", "ConfigMapGenerator": "ConfigMap", "SecretGenerator": "Secret"}

func newTexts(l *loader, words []string) *texts {
	t := &texts{loader: l, wanted: map[string]bool{}}
	for _, word := range slices.Concat(words, renaming, composing, []string{replacing}, slices.Collect(maps.Keys(generating))) {
		for token := range tokens(word) {
			t.wanted[token] = true
		}
	}
	return t
}

// tokens yields the runs of letters, digits and dashes in text.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && (text[i]|0x20-'a' < 26 || text[i]-'0' < 10 || text[i] == '-') {
				continue
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

func (t *texts) wordsIn(data string) []string {
	found := map[string]bool{}
	for token := range tokens(data) {
		if t.wanted[token] && !found[token] {
			found[strings.Clone(token)] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}

func (t *texts) wordsOf(file string) []string {
	return t.files.Get(file, func() []string {
		data, _ := fs.ReadFile(t.repo.FS, file) // what cannot be read renders nothing
		words := t.wordsIn(string(narrow(data)))
		if slices.Contains(kustomizationNames, path.Base(file)) || slices.Contains(words, replacing) {
			return words
		}
		return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(composing, word) })
	})
}

func (t *texts) of(p *plan) text {
	return t.apps.Get(p, func() text {
		words := t.wordsIn(p.namespace)
		if def := p.app.Definition; def != nil {
			words = append(words, t.wordsIn(def.Get("spec").String())...)
		}
		found := text{anyName: t.hasCharts(p), anyObject: t.hasCharts(p) && len(t.opts.Config.Charts) > 0}
		for _, file := range p.inputs() {
			found[anyObject] = found[anyObject] || hasExtension(file, ".tgz")
			words = append(words, t.wordsOf(file)...)
		}
		for _, word := range words {
			found[word] = true
			if kind, ok := generating[word]; ok {
				found[kind], found[hashed+kind] = true, true
			}
			found[anyName] = found[anyName] || slices.Contains(composing, word)
		}
		return found
	})
}

// mayHold reports whether the app's objects could answer a probe.
func (t text) mayHold(p probe) bool {
	has := func(word string) bool {
		for token := range tokens(word) {
			if !t[token] {
				return false
			}
		}
		return true
	}
	named := has(p.namespace) && (has(p.name) || slices.ContainsFunc(renaming, has) || t[hashed+p.field])
	return t[anyObject] || has(p.field) && (named || t[anyName])
}

func (l *loader) hasCharts(p *plan) bool {
	return slices.ContainsFunc(p.inputs(), func(file string) bool { return path.Base(file) == chartFile || hasExtension(file, ".tgz") })
}
