package report

// item is a finding, or the deletions of one cause, as text and Markdown both lay it out.
type item struct {
	// first gives the place and the severity.
	first           *Finding
	headline, rules string
	victims         []string
	details         []detail
	// folded are listed under first: all of them, or else the first few.
	folded []*Finding
	all    bool
}

// detail is a labelled part of an item. One with nothing but a label is left out.
type detail struct {
	label, text string
	// steps and pastes follow the text. A line to paste is never wrapped.
	steps  []instruction
	pastes []string
	// places stand in for the text, on a line each.
	places []Related
}

func labelled(label, text string) detail { return detail{label: label, text: text} }

// findingItem describes one entry of fold.
func findingItem(entry []*Finding, all bool) item {
	f := entry[0]
	return item{first: f, headline: f.headline(), rules: string(f.Rule), folded: entry[1:], all: all, details: []detail{
		labelled("from", f.From.String()),
		f.remedy(),
		{label: "see", places: f.Related},
		labelled("apps", f.apps()),
		labelled(f.clusters()),
		labelled(f.fixStatus()),
	}}
}

func (c cause) item() item {
	it := item{first: c[0], rules: c.rules()}
	it.headline, it.victims = c.story()
	it.details = append(it.details, labelled(c.clusters()), detail{label: "see", places: c.related()}, labelled("from", c.from()))
	it.details = append(it.details, c.remedies()...)
	it.details = append(it.details, c.acceptance())
	return it
}
