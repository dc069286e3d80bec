package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/lint"
)

var unusedIgnore = lint.Rule{
	Name: lint.UnusedIgnore, Pack: lint.Input, Severity: lint.Note,
	Check: func(p *lint.Pass) {
		for _, ignore := range p.UnusedIgnores {
			f := lint.Finding{
				Site:    ignore.Site,
				Message: fmt.Sprintf("The ignore of %q matches no finding, and would hide a later one.", ignore.Rule),
				Remedy:  "Remove it.",
			}
			if ignore.Nearest != "" {
				f.Message = fmt.Sprintf("The ignore names %q, which is not a rule.", ignore.Rule)
				f.Remedy = fmt.Sprintf("Write %q if that is meant; prunelint rules lists them all.", ignore.Nearest)
			}
			p.Report(f)
		}
	},
}
