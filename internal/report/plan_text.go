package report

// plan prints the start of diff's text: the verdict and the counts, and then their details.
func (p *printer) plan(r *Report) {
	p.verdict(r)
	groups, others := causes(r.shown(p.opts))
	for _, c := range groups {
		p.item(c.item())
	}
	for _, entry := range fold(others) {
		p.item(findingItem(entry, true))
	}
	p.lists(r.Change)
}

func (p *printer) verdict(r *Report) {
	st, plan := green, r.plan()
	if p.opts.Fails {
		st = red
	} else if r.partial() || r.tally().found(Options{}) != "" {
		st = yellow
	}
	p.line(p.paint(st, r.planVerdict(plan, p.opts)))
	for _, row := range planRows(plan) {
		p.sentence("  ", row.clusters+": "+row.summary, 4)
	}
	p.line()
}

func (p *printer) lists(c *Change) {
	for _, l := range c.lists() {
		if l.minor && !p.opts.Notes {
			p.sentence(p.paint(bold, l.heading)+": ", l.byKind()+". List them with `--notes`.", 2)
		} else {
			p.line(p.paint(bold, l.heading), ":")
			p.list(l.risky, len(l.entries), "  ", func(i int) { p.sentence("  ", l.entries[i].String(), 4) })
		}
		p.line()
	}
}
