package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/prose"
)

// The tables keep to a pull request's first screen.
const (
	clusterRows, causeRows = 5, 6
	cellLimit              = 250
)

// markdownPlan writes the verdict and two tables, with all else folded away.
func markdownPlan(b *strings.Builder, r *Report, opts Options) {
	plan := r.plan()
	fmt.Fprintf(b, "%s\n### prunelint · %s\n\n", markdownMarker, strings.TrimSuffix(r.planVerdict(plan, opts), "."))
	markdownTable(b, []string{"Cluster", "The change"}, planRows(plan), clusterRows, func(row planRow) []string {
		return []string{cell(row.clusters), row.summary}
	})

	groups, others := causes(r.shown(opts))
	entries := fold(others)
	markdownTable(b, []string{"Severity", "Cause", "Effect"}, causeTable(groups, entries), causeRows, func(row causeRow) []string {
		return []string{"**" + row.severity.String() + "**", cell(row.cause), row.effect}
	})

	markdownSection(b, "What is lost, and how to keep or accept it ("+count(len(groups), "cause")+")", false, findingsShare/3*2, groups, func(c cause) string {
		return c.item().markdown()
	})
	markdownSection(b, count(len(others), "other finding"), false, findingsShare/3, entries, func(entry []*Finding) string {
		return findingItem(entry, true).markdown()
	})
	for _, l := range r.Change.lists() {
		markdownSection(b, l.heading, false, listShare, l.entries, func(e Entry) string {
			return prose.Join(": ", markdownCode(clip(e.Object.String(), textLimit)), markdownText(e.detail()))
		})
	}
	markdownGaps(b, r.listedGaps(Options{}), false)
}

type causeRow struct {
	severity      lint.Severity
	cause, effect string
}

// causeTable lists the causes of deletions and the other entries, the most severe first.
func causeTable(groups []cause, entries [][]*Finding) []causeRow {
	rows := collect.Map(groups, func(c cause) causeRow { return causeRow{c[0].Severity, c.edit(), c.total().words()} })
	for _, entry := range entries {
		effect := markdownCode(string(entry[0].Rule))
		if len(entry) > 1 {
			effect += ", " + count(len(entry), "time")
		}
		rows = append(rows, causeRow{entry[0].Severity, sentences(entry[0].headline())[0], effect})
	}
	slices.SortStableFunc(rows, func(a, b causeRow) int { return cmp.Compare(b.severity, a.severity) })
	return rows
}

// cell returns text for a table, where a bar would end even a code span.
func cell(text string) string {
	return inMarkdown(strings.ReplaceAll(clip(text, cellLimit), "|", "¦"))
}

// markdownTable writes a row for each of the first items, unless there are none.
func markdownTable[T any](b *strings.Builder, header []string, items []T, most int, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	write := func(cells ...string) { b.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	write(header...)
	write(slices.Repeat([]string{"---"}, len(header))...)
	for i, item := range items {
		if i == most && len(items) > most+1 {
			write("", fmt.Sprintf("and %d more", len(items)-i))
			break
		}
		write(row(item)...)
	}
	b.WriteString("\n")
}
