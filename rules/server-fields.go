package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var serverFields = lint.Rule{
	Name: "server-fields", Pack: lint.Owners, Severity: lint.Warning,
	Check: func(p *lint.Pass) {
		for n := range p.Graph.Nodes() {
			if inSnapshot(n) {
				continue
			}
			if found := slices.Concat(serverMetadata(n), generatedSelector(n), generatedPullSecrets(p.Graph, n)); len(found) > 0 && applied(n) {
				p.Report(describeLeftovers(p.Graph, n, found))
			}
		}
	},
}

// leftover is a part of a manifest that one cluster wrote.
type leftover struct {
	path object.Path
	// name is what a message calls it, and harm a clause.
	name, harm string
}

func serverMetadata(n *graph.Node) (found []leftover) {
	meta := n.Get("metadata")
	for _, field := range [...][2]string{
		{"deletionTimestamp", "a second server-side apply deletes the object"},
		{"uid", "an apply fails once the object exists"},
		{"resourceVersion", "an apply fails once the object exists"},
		{"managedFields", "a server-side apply rejects it"},
	} {
		if value := meta.Get(field[0]); value.Size() > 0 && !n.Unknown(value.Str()) {
			found = append(found, leftover{object.At("metadata", field[0]), field[0], field[1]})
		}
	}
	return found
}

// generatedSelector finds the labels and the selector that tie a Job's Pods to its uid.
func generatedSelector(n *graph.Node) (found []leftover) {
	if n.GroupKind != kinds.Job || n.Get("spec", "manualSelector").IsTrue() {
		return nil
	}
	for _, labels := range [...]object.Path{object.At("spec", "selector", "matchLabels"), object.At("spec", "template", "metadata", "labels")} {
		for _, key := range [...]string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
			if n.Body.At(labels.Key(key)).Exists() {
				found = append(found, leftover{labels.Key(key), "a generated controller-uid", "the API server refuses to create the Job"})
			}
		}
	}
	return found
}

// pullSecretName matches the Secret that OpenShift makes for each ServiceAccount.
var pullSecretName = regexp.MustCompile(`^(.+)-dockercfg-[a-z0-9]{5}$`)

func generatedPullSecrets(g *graph.Graph, n *graph.Node) (found []leftover) {
	if n.GroupKind != kinds.ServiceAccount {
		return nil
	}
	for _, list := range [...]string{"imagePullSecrets", "secrets"} {
		for i, item := range n.Get(list).Items() {
			secret := object.ID{GroupKind: kinds.Secret, Namespace: n.Namespace, Name: item.Get("name").Str()}
			// An overlay may have added a prefix or a suffix to the account's name.
			match := pullSecretName.FindStringSubmatch(secret.Name)
			if match != nil && strings.Contains(n.Name, match[1]) && len(g.ClusterOf(n.App).Find(secret)) == 0 {
				name := fmt.Sprintf("the generated pull secret %q", secret.Name)
				found = append(found, leftover{object.At(list).Index(i), name, "in any other cluster it names a Secret that does not exist"})
			}
		}
	}
	return found
}

func describeLeftovers(g *graph.Graph, n *graph.Node, found []leftover) lint.Finding {
	fix := &lint.Fix{Title: "Remove the fields that the cluster wrote"}
	var names []string
	for i, l := range found {
		if !slices.Contains(names, l.name) {
			names = append(names, l.name)
		}
		fix.Edits = append(fix.Edits, object.Remove(found[len(found)-1-i].path))
	}
	if grace := object.At("metadata", "deletionGracePeriodSeconds"); n.Body.At(grace).Exists() {
		fix.Edits = append(fix.Edits, object.Remove(grace))
	}
	if precious(g, n) && len(owned{n, g.Owners(n)}.with(staleOwner, crossNamespaceOwner)) > 0 {
		fix.Risk = "the manifest would then apply, and its faulty owner reference would get its data deleted"
	}
	return lint.Finding{
		Site:    lint.At(n, found[0].path),
		Message: fmt.Sprintf("%s has fields that only a cluster should write. It was exported with %s, so %s.", n.ID, listed(names, "and"), found[0].harm),
		Remedy:  "Remove what the cluster wrote.",
		Fix:     fix,
	}
}
