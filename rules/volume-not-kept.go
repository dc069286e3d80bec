package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var volumeNotKept = lint.Rule{
	Name: "volume-not-kept", Pack: lint.Keep, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		exposures(p.Graph, isVolume, func(x exposure) {
			loss, harm := stake(p, x.Node, x.holds)
			if !harm || !x.unmarked() {
				return
			}
			f := x.notKept(loss)
			if volume := p.Graph.Volume(x.Node); volume != nil && !holdsData(p.Graph, volume) {
				f = x.notKept("")
				f.Message += fmt.Sprintf(" Its data stays in %s, which someone must then free for a new claim.", volume.ID)
				f.Note = true
			}
			// Keeping the claims is better than keeping a workload that runs on without its app.
			if policy := object.At("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"); x.Body.At(policy).Str() == "Delete" {
				f.Path = policy
				f.Message = fmt.Sprintf("%s deletes its volume claims when it goes. %s", x.ID, x.how())
				if f.Remedy = "Set whenDeleted to Retain."; !syncOf(x.Node).CreateOnly {
					f.Fix, f.NoFix = &lint.Fix{Title: "Set whenDeleted to Retain", Edits: []object.Edit{object.Set(policy, object.String("Retain"))}}, ""
				}
			}
			p.Report(f)
		})
	},
}
