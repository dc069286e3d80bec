package rules

import (
	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
)

var changeDeletesUnknown = lint.Rule{
	Name: "change-deletes-unknown", Pack: lint.Change, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, loss := range p.Change.Losses {
			if loss.Toll.Harm == change.Unrendered {
				p.Report(weighed(lossFinding(loss), loss.Likelihood))
			}
		}
	},
}
