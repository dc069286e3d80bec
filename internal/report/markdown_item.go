package report

import (
	"fmt"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
)

// markdownItem is the lines of an item in a list.
type markdownItem struct{ lines []string }

func (it item) markdown() string {
	f, m := it.first, &markdownItem{}
	head := fmt.Sprintf("**%s** %s", f.Severity, markdownCode(it.rules))
	if f.Location.File != "" {
		head += " at " + markdownCode(clip(f.Location.String(), textLimit))
	}
	m.add(head + ": " + markdownText(it.headline))
	room := entryLimit / 2 // the rest is the details'
	for i, victim := range it.victims {
		if room -= len(victim); room < 0 {
			m.labelled("lost", fmt.Sprintf("%d more, which the text report lists", len(it.victims)-i))
			break
		}
		m.labelled("lost", markdownText(victim))
	}
	for _, d := range it.details {
		m.detail(d)
	}
	if len(it.folded) > 0 {
		m.labelled(f.moreOf(it.folded), "")
	}
	for i, other := range it.folded {
		if !it.all && i == listed {
			m.add(fmt.Sprintf("    - and %d more", len(it.folded)-i))
			break
		}
		spot := other.spot()
		if other.From.File != "" { // at the start of an item, a file's name could open a block
			spot = markdownCode(clip(spot, textLimit))
		}
		m.add("    - " + spot + ": " + markdownText(other.beside(f)))
	}
	return m.String()
}

// add and labelled take text that is escaped already.
func (m *markdownItem) add(line string) { m.lines = append(m.lines, line) }

func (m *markdownItem) labelled(label, text string) { m.add(join("  - **"+label+":**", text)) }

func (m *markdownItem) detail(d detail) {
	if text := markdownText(d.text); text != "" || len(d.steps) > 0 {
		m.labelled(d.label, text)
	}
	for i, r := range d.places {
		if i == listed {
			m.add("  - and " + count(len(d.places)-i, "more related place"))
			break
		}
		m.labelled(d.label, markdownPlaced(r.Location.String(), r.text()))
	}
	for _, step := range d.steps {
		head := "    " + step.number
		if m.add(head + markdownText(step.text)); step.paste != "" {
			m.paste(strings.Repeat(" ", len(head)), step.paste)
		}
	}
	if len(d.pastes) > 0 {
		m.paste("    ", d.pastes...)
	}
}

// paste adds a code block, with a fence that none of its lines can close.
func (m *markdownItem) paste(indent string, texts ...string) {
	fence := indent + "```" + strings.Repeat("`", strings.Count(strings.Join(texts, ""), "`"))
	lines := collect.Map(texts, func(text string) string { return indent + PlainLine(text) + "\n" })
	m.add(fence + "\n" + strings.Join(lines, "") + fence)
}

// String joins as many of the lines as fit.
func (m *markdownItem) String() string {
	text := m.lines[0]
	for _, line := range m.lines[1:] {
		if len(text)+len(line) > entryLimit {
			return text + "\n  - and more that does not fit here"
		}
		text += "\n" + line
	}
	return text
}
