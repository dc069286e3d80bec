package change

import (
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/secrets"
)

// weighSecrets records the deletions that take a key or a password from data that stays.
func (c *comparison) weighSecrets(deleted []*fate) {
	gone := map[placedID]bool{}
	for _, f := range deleted {
		gone[placed(f.Node)] = f.Retained == ""
	}
	for _, f := range deleted {
		if !c.takesSecret(f.Node) || f.Data != "" {
			continue
		}
		dependences := secrets.Dependences(c.before, f.Node)
		i := slices.IndexFunc(dependences, func(d secrets.Dependence) bool { return c.dataStays(d, gone) && c.valueGoes(d) })
		if i < 0 {
			continue
		}
		d := dependences[i]
		if f.doubt = d.Data() + " depends on it"; f.allowed != nil {
			continue
		}
		loss, _ := c.loss(f)
		loss.Reason, loss.Toll = f.Reason, Toll{Harm: Keys, Count: 1}
		if loss.Data = fmt.Sprintf("its %s, on which %s depends", d.Name, d.Data()); d.Generated {
			loss.Data = fmt.Sprintf("the only copy of its generated %s, on which %s depends", d.Name, d.Data())
		}
		if !d.Generated || d.Role != secrets.EncryptionKey { // it may be written down, or can be reset
			loss.Likelihood = loss.or(Likelihood{Certainty: Assumed})
		}
		loss.Caveat = "Whatever uses that data must go on getting the same value."
		c.Losses = append(c.Losses, loss)
		f.tell()
	}
}

// Rekey is a workload that is given a newly generated value in the place of one that its data depends on.
type Rekey struct {
	Was, Now secrets.Dependence
	Likelihood
}

// findRekeys leaves out the Secrets that are deleted, which are losses.
func (c *comparison) findRekeys() {
	type input struct {
		reader   *graph.Node
		variable string
	}
	given := map[input]secrets.Dependence{}
	for n := range c.after.Nodes() {
		if secrets.Generates(n) {
			for _, d := range secrets.Dependences(c.after, n) {
				given[input{d.Reader, d.Variable}] = d
			}
		}
	}
	for n := range c.before.Nodes() {
		if !secrets.Generates(n) || c.fates[n] != nil || c.allowing(n) != nil {
			continue
		}
		for _, was := range secrets.Dependences(c.before, n) {
			now := given[input{c.survivor(was.Reader), was.Variable}]
			moved := now.Generated && was.Generated && (now.In.Name != was.In.Name || now.Name != was.Name)
			sameData := len(was.Claims) == 0 || slices.ContainsFunc(now.Claims, func(claim *graph.Node) bool { return claim.Name == was.Claims[0].Name })
			// A template that looks up its own Secret may take the value from the old key.
			if moved && sameData && !carriesOver(now.Node, was.In) && (now.In.Name != was.In.Name || now.Random == nil || !now.Random.Kept) {
				c.Rekeys = append(c.Rekeys, Rekey{was, now, c.deployed(n)})
				break
			}
		}
	}
}

// takesSecret reports whether n is a Secret, or makes one that goes with it.
func (c *comparison) takesSecret(n *graph.Node) bool {
	return n.GroupKind == kinds.Secret || n.Kind == "StringSecret" ||
		slices.ContainsFunc(c.before.Facts(n).Takes, func(t kinds.Taken) bool { return t.GroupKind == kinds.Secret })
}

func (c *comparison) dataStays(d secrets.Dependence, gone map[placedID]bool) bool {
	if len(d.Claims) == 0 {
		return c.survivor(d.Reader) != nil
	}
	return slices.ContainsFunc(d.Claims, func(claim *graph.Node) bool { return !gone[placed(claim)] })
}

// valueGoes reports whether a generated value is not carried over, or the reader
// of a key that someone has chosen goes on without it.
func (c *comparison) valueGoes(d secrets.Dependence) bool {
	if d.Generated {
		now := c.successor[d.Node.App]
		return now == nil || !slices.ContainsFunc(now.Nodes, func(n *graph.Node) bool { return carriesOver(n, d.In) })
	}
	reader := c.survivor(d.Reader)
	if reader == nil || d.Role != secrets.EncryptionKey {
		return false
	}
	names, all := secrets.Variables(c.after, reader)
	return all && !slices.Contains(names, d.Variable)
}

// carriesOver reports whether n's template takes its values from the live Secret.
func carriesOver(n *graph.Node, secret object.ID) bool {
	return n.Dropped == object.NotOmitted && slices.ContainsFunc(n.Random, func(r object.Random) bool {
		return slices.ContainsFunc(r.Sought, func(id object.ID) bool { return id.GroupKind == secret.GroupKind && id.Name == secret.Name })
	})
}
