package report

import (
	"fmt"
	"io"
	"strings"
)

// GitHub refuses a comment of more than 65,536 characters. The findings and
// the seven lists that may follow them each get a share, in bytes.
const (
	findingsShare = 30_000
	listShare     = 3_500
	// entryLimit and textLimit keep one finding or message from using up a share.
	entryLimit = 9_000
	textLimit  = 1_000
)

// markdownMarker lets a workflow find its earlier comment and replace it.
const markdownMarker = "<!-- prunelint -->"

func writeMarkdown(w io.Writer, r *Report, opts Options) error {
	var b strings.Builder
	if r.Change != nil {
		markdownPlan(&b, r, opts)
	} else {
		markdownFindings(&b, r, opts)
	}
	for _, line := range r.closing(opts) {
		b.WriteString(markdownText(line) + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func markdownFindings(b *strings.Builder, r *Report, opts Options) {
	heading, _ := r.verdict(opts)
	fmt.Fprintf(b, "%s\n### prunelint: %s\n\n", markdownMarker, heading)
	markdownList(b, findingsShare, fold(worstFirst(r.shown(opts))), func(entry []*Finding) string {
		return findingItem(entry, entry[0].listsAll()).markdown()
	})
	markdownSection(b, opts.fixed()+" "+count(len(r.Fixed), "finding"), false, listShare, groupFixed(r.Fixed), func(group []Finding) string {
		return markdownPlaced(group[0].Location.File, fixedText(group))
	})
	markdownGaps(b, r.Gaps, true)
	rules := r.byRule()
	markdownTable(b, []string{"Rule", "Findings"}, rules, len(rules), func(group []*Finding) []string {
		return []string{markdownCode(string(group[0].Rule)), count(len(group), group[0].Severity.String())}
	})
}

func markdownGaps(b *strings.Builder, all []Gap, open bool) {
	markdownSection(b, "Not checked ("+count(len(all), "gap")+")", open, listShare, groupGaps(all, len(all) > listed), func(group []Gap) string {
		item := markdownPlaced(group[0].Location.String(), group[0].Reason)
		if len(group) > 1 {
			item += "\n  - " + markdownText(likeGaps(group))
		}
		return item
	})
}

func markdownText(s string) string { return inMarkdown(clip(s, textLimit)) }

// markdownPlaced starts a list item with a place. Without one it starts with a
// word of ours, since text at the start of an item could open a block.
func markdownPlaced(at, text string) string {
	if at == "" {
		return "In the input: " + markdownText(text)
	}
	return markdownCode(clip(at, textLimit)) + ": " + markdownText(text)
}

// markdownSection writes a list that the reader can fold away, unless it is empty.
func markdownSection[T any](b *strings.Builder, heading string, open bool, share int, items []T, text func(T) string) {
	if len(items) == 0 {
		return
	}
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	fmt.Fprintf(b, "%s<summary>%s</summary>\n\n", tag, heading)
	markdownList(b, share, items, text)
	b.WriteString("</details>\n\n")
}

// markdownList writes as many whole items as fit in share, and counts the rest.
func markdownList[T any](b *strings.Builder, share int, items []T, text func(T) string) {
	if len(items) == 0 {
		return
	}
	limit := b.Len() + share
	for i, item := range items {
		line := "- " + text(item) + "\n"
		if b.Len()+len(line) > limit {
			fmt.Fprintf(b, "- and %d more that do not fit here; `--format json` has them all\n", len(items)-i)
			break
		}
		b.WriteString(line)
	}
	b.WriteString("\n")
}
