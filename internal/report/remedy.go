package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/prose"
)

type instruction struct {
	// number is such as "1. ". It is blank if this may be done in place of the step before.
	number      string
	text, paste string
}

func (d *detail) add(text, paste string) {
	d.steps = append(d.steps, instruction{fmt.Sprint(len(d.steps)+1, ". "), text, paste})
}

// remedy makes steps of advice that ends "First this. Then that."
func (f *Finding) remedy() detail {
	all := sentences(f.advice())
	first := slices.IndexFunc(all, func(sentence string) bool { return strings.HasPrefix(sentence, "First ") })
	if first < 0 || !strings.HasPrefix(all[len(all)-1], "Then ") {
		return labelled("remedy", f.advice())
	}
	r := labelled("remedy", strings.Join(all[:first], " "))
	for _, sentence := range all[first:] {
		r.add(sentence, "")
	}
	return r
}

// remedies returns the kinds' own protections, and then the steps that do for any kind.
func (c cause) remedies() (all []detail) {
	for _, sentence := range distinct(c, func(f *Finding) string { return f.Deletion.Own }) {
		all = append(all, labelled("remedy", sentence))
	}
	general := c.joinSteps()
	switch {
	case len(all) == 0:
		general.label = "remedy"
	case slices.ContainsFunc(c, func(f *Finding) bool { return f.Deletion.Own == "" }):
		general.label = "remedy for all"
	default:
		general.label = "other remedy"
	}
	return append(all, general)
}

// joinSteps joins the findings' steps, where they differ only in their targets.
// The text names what to protect, or is the only sentence.
func (c cause) joinSteps() (r detail) {
	all, or := collect.FlatMap(c, (*Finding).steps), c[0].alternative()
	if slices.ContainsFunc(c, func(f *Finding) bool { return f.alternative() != or }) {
		or = step{}
	}
	untargeted := func(s step) step { s.target = ""; return s }
	if or.earlier && len(collect.GroupBy(all, untargeted)) > 1 { // one step does for several
		all, or = append([]step{or}, slices.DeleteFunc(all, func(s step) bool { return s.earlier })...), step{}
	}
	for _, alike := range collect.GroupBy(all, untargeted) {
		names := targetsOf(alike)
		if len(names) > 1 && slices.Equal(names, c.objects()) {
			names = []string{"each of them"}
		}
		r.add(join(alike[0].text, prose.List(names, "and"))+alike[0].rest, alike[0].paste)
	}
	if slices.ContainsFunc(all, func(s step) bool { return s.earlier }) {
		r.text = "use two changes"
		if targets := targetsOf(all); len(targets) > 1 && slices.Equal(targets, c.objects()) {
			r.text = "protect them first"
		} else if len(targets) > 0 {
			r.text = "protect " + some(targets, 2) + " first"
		}
		r.add("Merge that alone, and let it deploy.", "")
		r.add("Then make this change.", "")
	}
	if len(r.steps) == 1 && r.steps[0].paste == "" {
		return detail{text: r.steps[0].text}
	}
	if or.earlier {
		text := join("Or", strings.ToLower(or.text[:1])+or.text[1:], or.target) + or.rest
		r.steps = slices.Insert(r.steps, 1, instruction{"   ", text, or.paste})
	}
	return r
}

func targetsOf(steps []step) []string {
	return distinct(steps, func(s step) string { return s.target })
}

// acceptance says how to accept a cause, with the lines to paste.
func (c cause) acceptance() detail {
	byEdit := c.oneEdit() && len(c.objects()) > 1 // one selector then does for several victims
	selectors := distinct(c, func(f *Finding) string {
		if byEdit {
			return f.Deletion.EditSelector
		}
		return f.Deletion.Selector
	})
	d := labelled("if it is meant", "add this commit trailer, or give its value to `--allow`")
	d.pastes = []string{change.AllowTrailer + ": " + strings.Join(selectors, ",")}
	if len(selectors) == 1 {
		d.text, d.pastes = "add the commit trailer, or pass the flag", append(d.pastes, "--allow "+selectors[0])
	}
	return d
}
