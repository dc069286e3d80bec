package rules

import (
	"fmt"

	"github.com/prunelint/prunelint/internal/deletion"
	"github.com/prunelint/prunelint/internal/lint"
)

var webhookDeadlock = lint.Rule{
	Name: "webhook-deadlock", Pack: lint.Teardown, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for _, d := range deadlocks(p.Graph, deletion.ViaWebhook) {
			operation, caveat := "the removal of the finalizer of", ""
			if d.Refused {
				operation = "the deletion of"
			}
			if d.On.App == d.App && d.App.Release != nil {
				caveat = " Helm 4 avoids this by deleting webhooks first; Helm 3 does not."
			}
			p.Report(lint.Finding{
				Site: lint.At(d.On, d.Path.Key("failurePolicy")),
				Message: fmt.Sprintf("%s %s the deletion of app %s. Its webhook %s fails closed and must admit %s %s, but the same teardown removes %s %s.%s",
					d.On.ID, d.pick("blocks", "can block"), d.App.Name, d.Name, operation, d.Victim.ID, d.Lost.ID, d.pick("first", "without waiting"), caveat),
				Remedy: "Exclude the app's own objects with a namespaceSelector or an objectSelector, set failurePolicy: Ignore, or have the webhook deleted first.",
				Note:   d.Unlikely,
				Related: []lint.Related{
					{Site: lint.At(d.Victim, ""), Message: d.Victim.String() + " needs the webhook in order to go"},
					{Site: lint.At(d.Lost, ""), Message: d.Lost.String() + " is part of its backend"},
				},
			})
		}
	},
}
