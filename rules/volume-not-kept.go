package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var volumeNotKept = lint.Rule{
	Name: "volume-not-kept", Pack: lint.Keep, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		reportVolume := func(f lint.Finding) {
			if where := p.Graph.Retained(f.Node); where != "" {
				f.Message, f.Note = f.Message+staying(where), true
			}
			if p.Graph.NamesStaticVolume(f.Node) {
				f.Message, f.Note = f.Message+" That is the default for a volume that no provisioner has made.", true
			}
			p.Report(f)
		}
		exposures(p.Graph, isVolume, func(x exposure) {
			if p.Graph.Data(x.Node) == "" || !x.unmarked() {
				return
			}
			loss, _ := stake(p, x.Node, x.holds)
			f := x.notKept(loss)
			if x.Sync().TracksClaims {
				f.Message += " The claims get Argo CD's tracking label from their template or the selector, so Argo CD deletes them next."
			} else if x.Body.At(retention("whenDeleted")).Str() == "Delete" {
				// Keeping the claims is better than keeping a workload that runs on without its app.
				f.Message = fmt.Sprintf("%s deletes its volume claims when it goes. %s", x.ID, x.how())
				f = retaining(f, "whenDeleted")
			}
			reportVolume(f)
		})
		for _, set := range ofKind(p.Graph, kinds.StatefulSet) {
			if !set.InSnapshot() && hasClaims(set) && set.Body.At(retention("whenScaled")).Str() == "Delete" {
				reportVolume(retaining(lint.Finding{
					Site:    lint.At(set, ""),
					Message: fmt.Sprintf("%s has whenScaled: Delete, so scaling it down deletes the volume claims of the replicas that go. No keep annotation stops that.", set.ID),
				}, "whenScaled"))
			}
		}
	},
}

func retention(field string) object.Path {
	return object.At("spec", "persistentVolumeClaimRetentionPolicy", field)
}

// retaining points a finding at a field of a StatefulSet's retention policy, and
// offers to set it to Retain.
func retaining(f lint.Finding, field string) lint.Finding {
	title := "Set " + field + " to Retain"
	f.Path, f.Remedy = retention(field), title+"."
	f.Fix, f.NoFix = &lint.Fix{Title: title, Edits: []object.Edit{object.Set(f.Path, object.String("Retain"))}}, ""
	if f.Node.Sync().CreateOnly {
		f.Fix, f.NoFix = nil, "its deployer never updates it"
	}
	return f
}

// staying is the sentence that follows the deletion of claims with retained volumes.
func staying(where string) string {
	return " Its data stays in " + where + ", which someone must then free for a new claim."
}
