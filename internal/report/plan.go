package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// What a plan counts beside the harms of a change.
const (
	newFindings change.Harm = "newFindings"
	deleted     change.Harm = "deleted"
	unmanaged   change.Harm = "unmanaged"
	accepted    change.Harm = "accepted"
	notChecked  change.Harm = "notChecked"
)

// measure words one count of a plan.
type measure struct {
	harm change.Harm
	// Counts that follow each other share their verb.
	verb, noun, rest string
	// verdict is what a change with this harm does, if that heads a report.
	verdict string
}

// measures are in the order of a plan, the worst first.
var measures = []measure{
	{change.Volumes, "destroys", "volume", "", "destroys data"},
	{change.Databases, "destroys", "database", "", "destroys data"},
	{change.CRDs, "destroys", "CRD", "", "destroys data"},
	{change.Keys, "destroys", "generated Secret", "", "destroys data"},
	{change.OtherData, "destroys", "object", "with data", "destroys data"},
	{change.Unrendered, "may destroy data of", "unrendered app", "", "may destroy data"},
	{change.Unbound, "unbinds", "retained volume", "", "cuts data off"},
	{change.EmptyStarts, "starts", "workload", "empty", "strands data"},
	{change.Uninstalls, "uninstalls", "release", "", ""},
	{change.Stranded, "strands", "object", "", "strands objects"},
	{change.Refused, "fails to update", "object", "", "cannot be deployed"},
	{newFindings, "adds", "finding", "", "adds findings"},
	{change.Outages, "takes down", "workload or service", "", ""},
	{change.Reruns, "runs", "Job", "again", ""},
	{deleted, "deletes", "object", "with no data", ""},
	{unmanaged, "leaves", "object", "unmanaged", ""},
	{accepted, "", "accepted deletion", "", ""},
	{notChecked, "", "", "not checked", ""},
}

// clusterPlan counts what a change does in one cluster.
type clusterPlan struct {
	Cluster string `json:"cluster"`
	Summary string `json:"summary"`
	// Counts has every measure, and VolumeBytes the size of its volumes.
	Counts      map[change.Harm]int `json:"counts"`
	VolumeBytes int64               `json:"volumeBytes"`
}

// plan counts warnings, errors and lists by cluster, the worst cluster first.
func (r *Report) plan() []*clusterPlan {
	byName := map[string]*clusterPlan{}
	add := func(cluster string, t change.Toll) {
		p := byName[cluster]
		if p == nil {
			p = &clusterPlan{Cluster: cluster, Counts: map[change.Harm]int{}}
			for _, m := range measures {
				p.Counts[m.harm] = 0
			}
			byName[cluster] = p
		}
		p.add(t)
	}
	for _, f := range r.shown(Options{}) {
		if len(f.Clusters) == 0 {
			add("", f.toll())
		}
		for _, cluster := range f.Clusters {
			add(cluster, f.toll())
		}
	}
	c := r.Change
	for harm, entries := range map[change.Harm][]Entry{deleted: c.Harmless, notChecked: c.Unknown, unmanaged: c.Unmanaged, accepted: c.Accepted} {
		for _, e := range entries {
			add(e.Cluster, change.Toll{Harm: cmp.Or(e.Effect, harm), Count: 1})
		}
	}
	for _, cluster := range c.Uninstalls {
		add(cluster, change.Toll{Harm: change.Uninstalls, Count: 1})
	}
	untold := collect.Set(r.listedGaps(Options{}), func(gap Gap) string { return gap.Reason })
	for _, gap := range c.Unchecked {
		if untold[gap.Reason] {
			add(gap.Cluster, change.Toll{Harm: notChecked, Count: 1})
		}
	}
	for _, p := range byName {
		p.Summary = p.words()
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *clusterPlan) int {
		return cmp.Or(cmp.Compare(a.worst(), b.worst()), cmp.Compare(a.Cluster, b.Cluster))
	})
}

func (f *Finding) toll() change.Toll {
	return cmp.Or(f.Toll, change.Toll{Harm: newFindings, Count: 1})
}

// rank is the harm's place among the measures.
func rank(harm change.Harm) int {
	return slices.IndexFunc(measures, func(m measure) bool { return m.harm == harm })
}

func (p *clusterPlan) add(t change.Toll) {
	if p.Counts[t.Harm] += t.Count; t.Harm == change.Volumes {
		p.VolumeBytes += t.Bytes
	}
}

func (p *clusterPlan) worst() int {
	return slices.IndexFunc(measures, func(m measure) bool { return p.Counts[m.harm] > 0 })
}

func (p *clusterPlan) words() string {
	var clauses []string
	counted := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return p.Counts[m.harm] == 0 })
	for _, group := range collect.GroupBy(counted, func(m measure) string { return cmp.Or(m.verb, string(m.harm)) }) {
		var objects []string
		for _, m := range group {
			text := join(count(p.Counts[m.harm], m.noun), m.rest)
			if m.harm == change.Volumes {
				text = join(text, sizeOf(p.VolumeBytes))
			}
			objects = append(objects, text)
		}
		clauses = append(clauses, join(group[0].verb, prose.List(objects, "and")))
	}
	return strings.Join(clauses, ", ")
}

// sizeOf writes a size in brackets as a claim would, or nothing if it is unknown.
func sizeOf(bytes int64) string {
	const gi = 1 << 30
	binary, decimal := resource.NewQuantity(bytes, resource.BinarySI).String(), resource.NewQuantity(bytes, resource.DecimalSI).String()
	switch {
	case bytes <= 0:
		return ""
	case len(decimal) < len(binary) && len(decimal) <= len("1000G"):
		return "(" + decimal + ")"
	case bytes > gi && bytes%gi != 0:
		return fmt.Sprintf("(%.1fGi)", float64(bytes)/gi)
	}
	return "(" + binary + ")"
}

// planRow is the plan of the clusters that fare alike.
type planRow struct{ clusters, summary string }

func planRows(plan []*clusterPlan) (rows []planRow) {
	for _, alike := range collect.GroupBy(plan, func(p *clusterPlan) string { return p.Summary }) {
		names := collect.Map(alike, func(p *clusterPlan) string { return cmp.Or(p.Cluster, "unnamed cluster") })
		row := planRow{strings.Join(names, ", "), alike[0].Summary}
		if len(names) > 1 {
			row.clusters += " (each)"
		}
		rows = append(rows, row)
	}
	return rows
}

// planVerdict is the sentence that heads a plan. It says that no data is lost
// only if nothing was passed over.
func (r *Report) planVerdict(plan []*clusterPlan, opts Options) string {
	does := ""
	for _, m := range slices.Backward(measures) {
		if slices.ContainsFunc(plan, func(p *clusterPlan) bool { return p.Counts[m.harm] > 0 }) {
			does = cmp.Or(m.verdict, does)
		}
	}
	doubtful := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == lint.Note && f.Toll.Harm != "" })
	switch {
	case opts.Fails && does != "":
		return "Fails: this change " + does + "."
	case opts.Fails && r.partial():
		return "Fails: this change was checked only in part."
	case opts.Fails:
		return "Fails: this change adds notes."
	case does != "":
		return "Passes, although this change " + does + "."
	case r.partial():
		return "Passes, but this change was checked only in part."
	case len(r.Change.Accepted) > 0:
		return "Passes, with accepted deletions."
	case doubtful || r.Summary.Ignored > 0:
		return "Passes, with notes or ignored findings."
	case len(plan) == 0:
		return "Passes: this change deletes nothing."
	}
	return "Passes: this change destroys no data."
}

// entryList is one list of a Change under its heading.
type entryList struct {
	heading string
	entries []Entry
	// risky lists may hold a loss, so no entry is hidden. Minor ones are only counted.
	risky, minor bool
}

// lists returns the lists that are not empty, the most notable first.
func (c *Change) lists() []entryList {
	with := func(effect change.Harm) []Entry {
		return collect.Filter(c.Harmless, func(e Entry) bool { return e.Effect == effect })
	}
	outages, reruns, rest := with(change.Outages), with(change.Reruns), with("")
	return slices.DeleteFunc([]entryList{
		{heading: count(len(c.Unknown), "deletion") + " of unknown effect", entries: c.Unknown, risky: true},
		{heading: count(len(c.Accepted), "accepted deletion"), entries: c.Accepted, risky: true},
		{heading: count(len(outages), "workload or service") + " taken down", entries: outages},
		{heading: count(len(reruns), "Job") + " run again", entries: reruns},
		{heading: count(len(c.Unmanaged), "object") + " kept but no longer managed", entries: c.Unmanaged},
		{heading: count(len(rest), "deletion") + " with no data", entries: rest, minor: true},
	}, func(l entryList) bool { return len(l.entries) == 0 })
}

// byKind counts a list's entries, such as "ConfigMap (12), Secret (1)".
func (l entryList) byKind() string {
	groups := collect.GroupBy(l.entries, func(e Entry) string { return e.Object.Kind })
	slices.SortStableFunc(groups, func(a, b []Entry) int { return cmp.Compare(len(b), len(a)) })
	counts := collect.Map(groups, func(group []Entry) string { return fmt.Sprintf("%s (%d)", group[0].Object.Kind, len(group)) })
	return strings.Join(counts, ", ")
}

// listedGaps returns the gaps that people are to see. A plan without notes leaves
// out those that a warning or error tells of already.
func (r *Report) listedGaps(opts Options) []Gap {
	if r.Change == nil || opts.Notes {
		return r.Gaps
	}
	reasons, places := map[string]bool{}, map[Location]bool{}
	for _, gap := range r.Change.Unchecked {
		reasons[gap.Reason] = gap.Told
	}
	for _, f := range r.shown(Options{}) {
		places[f.place()] = places[f.place()] || f.Toll.Harm == change.Unrendered
	}
	return slices.DeleteFunc(slices.Clone(r.Gaps), func(g Gap) bool { return reasons[g.Reason] && places[g.Location] })
}
