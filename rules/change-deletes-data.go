package rules

import (
	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
)

var changeDeletesData = lint.Rule{
	Name: "change-deletes-data", Pack: lint.Change, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, loss := range p.Change.Losses {
			if loss.Toll.Harm != change.Unrendered {
				p.Report(weighed(lossFinding(loss), loss.Likelihood))
			}
		}
	},
}
