package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// cause is the deletions that one edit brings about, in whichever clusters, the worst first.
type cause []*Finding

// causes groups the deletions among findings, and returns the other findings. Both are worst first.
func causes(findings []*Finding) (groups []cause, others []*Finding) {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(rank(a.toll().Harm), rank(b.toll().Harm)), cmp.Compare(b.Toll.Bytes, a.Toll.Bytes))
	})
	var deletions []*Finding
	reaches := map[string]bool{}
	for _, f := range findings {
		if f.Deletion == nil {
			others = append(others, f)
			continue
		}
		deletions = append(deletions, f)
		if _, direct := f.ownEdit(); !direct {
			reaches[f.Deletion.Edited] = true
		}
	}
	type key struct {
		file, edit string
		line       int
		isNote     bool
	}
	for _, group := range collect.GroupBy(deletions, func(f *Finding) key {
		k := key{f.Location.File, f.Deletion.Edited, f.Location.Line, f.Severity == lint.Note}
		if !reaches[k.edit] { // objects that one line drops alike have one cause
			k.edit, _ = f.ownEdit()
		}
		return k
	}) {
		groups = append(groups, group)
	}
	slices.SortStableFunc(groups, func(a, b cause) int {
		return cmp.Or(cmp.Compare(b[0].Severity, a[0].Severity), cmp.Compare(rank(a[0].Toll.Harm), rank(b[0].Toll.Harm)), cmp.Compare(b.total().VolumeBytes, a.total().VolumeBytes))
	})
	return groups, others
}

// ownEdit returns the edit without its subject, if that is the finding's own object.
func (f *Finding) ownEdit() (rest string, ok bool) {
	return strings.CutPrefix(f.Deletion.Edited, f.Object.String()+" ")
}

func (c cause) objects() []string {
	return distinct(c, func(f *Finding) string { return f.Object.String() })
}

// clusters labels and lists them as a finding does.
func (c cause) clusters() (label, names string) {
	all := collect.SortedSet(collect.Map(c, func(f *Finding) []string { return f.Clusters })...)
	return (&Finding{Clusters: all}).clusters()
}

func (c cause) rules() string {
	return strings.Join(distinct(c, func(f *Finding) string { return string(f.Rule) }), ", ")
}

// from names the file of someone else's source that gives the victims, if there is just one.
func (c cause) from() string {
	if all := distinct(c, func(f *Finding) string { return f.From.String() }); len(all) == 1 {
		return all[0]
	}
	return ""
}

func (c cause) oneEdit() bool {
	return !slices.ContainsFunc(c, func(f *Finding) bool { return f.Deletion.Edited != c[0].Deletion.Edited })
}

// edit is a clause that says what the change does.
func (c cause) edit() string {
	if c.oneEdit() {
		return c[0].Deletion.Edited
	}
	rest, _ := c[0].ownEdit()
	return "Each of " + count(len(c.objects()), "object") + " " + rest
}

// story returns a headline and a line for each victim. What is true of all is said once, and
// a lone victim is in the headline.
func (c cause) story() (headline string, victims []string) {
	alike := collect.GroupBy(c, (*Finding).sized)
	if len(alike) == 1 {
		return c[0].sized(), nil
	}
	shared := slices.DeleteFunc(sentences(c[0].Message)[1:], func(sentence string) bool {
		return slices.ContainsFunc(c, func(f *Finding) bool { return !strings.Contains(f.Message, sentence) })
	})
	_, everywhere := c.clusters()
	for _, group := range alike {
		edit, _ := group[0].ownEdit()
		own := slices.DeleteFunc(sentences(group[0].sized()), func(sentence string) bool {
			return slices.Contains(shared, sentence) || sentence == "It "+edit+"." || strings.HasSuffix(sentence, " "+group[0].Deletion.Edited+".")
		})
		if label, names := cause(group).clusters(); names != everywhere && names != "" {
			own = append(own, "In "+label+" "+names+".")
		}
		if from := group[0].From.String(); from != "" && c.from() == "" {
			own = append(own, "From "+from+".")
		}
		victims = append(victims, strings.Join(own, " "))
	}
	rest, _ := c[0].ownEdit()
	headline = prose.Capital(c.edit()) + "."
	for _, sentence := range shared {
		switch said, ofEach := strings.CutPrefix(sentence, "It "); {
		case ofEach && strings.HasPrefix(said, rest): // the edit, and why that deletes
			headline = strings.TrimSuffix(headline, ".") + strings.TrimPrefix(said, rest)
		case ofEach:
			headline += " Each of these " + said
		case !strings.Contains(sentence, c[0].Deletion.Edited):
			headline += " " + sentence
		}
	}
	return headline, victims
}

// sized is the finding's headline, with the size of its volumes after the first sentence.
func (f *Finding) sized() string {
	first, rest, _ := strings.Cut(f.headline(), ". ")
	if size := sizeOf(f.Toll.Bytes); size != "" && rest != "" {
		return fmt.Sprintf("%s %s. %s", first, size, rest)
	}
	return f.headline()
}

// related leaves out the steps that the story tells, but for the way to a lone victim's manifest.
func (c cause) related() (list []Related) {
	told := c.objects()
	for _, f := range c {
		for _, r := range f.Related {
			repeats := r.Message == f.Deletion.Edited || (r.Location == f.place() || len(told) > 1) && slices.Contains(told, r.Object.String())
			if !repeats && (r.Location != f.place() || !strings.Contains(f.Message, r.Message+".")) {
				list = append(list, r)
			}
		}
	}
	return collect.Distinct(list)
}

// total counts a cause's findings as a plan does.
func (c cause) total() *clusterPlan {
	p := &clusterPlan{Counts: map[change.Harm]int{}}
	for _, f := range c {
		p.add(f.Toll)
	}
	return p
}
