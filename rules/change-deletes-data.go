package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/selector"
)

var changeDeletesData = lint.Rule{
	Name: "change-deletes-data", Pack: lint.Change, Severity: lint.Error,
	Check: func(p *lint.Pass) {
		for _, loss := range p.Change.Losses {
			p.Report(weighed(lossFinding(loss), loss.Odds))
		}
	},
}

func lossFinding(loss change.Loss) lint.Finding {
	f := lint.Finding{Site: lint.Site{Node: loss.Node, Place: loss.Edit.Place}}
	var steps []change.Step
	f.Message = fmt.Sprintf("%s is deleted with %s. ", loss.Node.ID, loss.Data)
	if loss.Edit.Node == loss.Node {
		f.Message += fmt.Sprintf("It%s; %s.", strings.TrimPrefix(loss.Edit.Text, loss.Node.String()), loss.Reason)
	} else {
		f.Message += fmt.Sprintf("The cause is that %s.", loss.Edit.Text)
		steps = slices.Concat([]change.Step{loss.Edit}, loss.Chain, []change.Step{loss.End})
	}
	if loss.Returns {
		f.Message += " It comes back empty."
	}
	f.Related = relatedSteps(append(steps, loss.Takes[:min(len(loss.Takes), maxRelated)]...)...)
	target := selector.Of(loss.Node.ID)
	f.Remedy = fmt.Sprintf("%s If the deletion is meant, accept it with --allow %s, or with that selector in a %s commit trailer.",
		loss.Advice, target, change.AllowTrailer)
	return f
}
