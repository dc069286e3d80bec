//go:build e2e && linux

package controlplane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/selector"
)

const (
	// trialLabel names the trial that an object belongs to.
	trialLabel = "trial"
	// finalizer is the one that the tests clear, as an operator would.
	finalizer = "proof.example.com/clean-up"
)

// trial is a set of live objects, and one deletion among them.
type trial struct {
	name    string
	target  *item
	cascade string
	// clears reports whether the controller of a kind's finalizers is at work.
	clears func(resource) bool

	snapshot  []byte
	objects   []object.ID
	predicted prediction
}

// item is an object that a test makes or deletes.
type item struct {
	resource
	namespace, name, uid string
}

func (i *item) id() object.ID {
	return object.ID{GroupKind: i.GroupKind, Namespace: i.namespace, Name: i.name}
}
func (i *item) url() string { return i.path(i.namespace, i.name) }

// state is how far an object's deletion has come.
type state string

const (
	gone        state = ""
	present     state = "present"
	terminating state = "terminating"
)

// world is the state of the objects of every trial.
type world map[object.ID]state

type effect struct {
	Object          struct{ APIVersion, Kind, Namespace, Name string }
	Outcome, Reason string
	Race            bool
}

type prediction map[object.ID]effect

// allows reports whether a state is the predicted one. A race may end either way.
func (e effect) allows(s state) bool {
	switch {
	case e.Race:
		return true
	case e.Outcome == "deleted":
		return s == gone
	case e.Outcome == "stuck":
		refused := strings.Contains(e.Reason, "webhook") && strings.Contains(e.Reason, "its deletion")
		return s == map[bool]state{true: present, false: terminating}[refused]
	}
	return e.Outcome != "unknown" && s == present
}

// disagreements lists the objects of a trial whose state is not as predicted.
func (tr *trial) disagreements(predicted prediction, w world) []string {
	var lines []string
	for _, id := range tr.objects {
		if e := predicted[id]; !e.allows(w[id]) {
			lines = append(lines, fmt.Sprintf("%s: %s is %q, but the prediction is %q (%s)", tr.name, id, w[id], e.Outcome, e.Reason))
		}
	}
	return lines
}

// predict runs prunelint impact on the trial's snapshot.
func (tr *trial) predict(binary, dir string) (prediction, error) {
	cmd := exec.Command(binary, "impact", selector.Of(tr.target.id()), "--cascade", tr.cascade, "--format", "json", "-")
	var errs bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(tr.snapshot), &errs
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", cmd, err, &errs)
	}
	var impact struct{ Effects []effect }
	err = json.Unmarshal(out, &impact)
	predicted := prediction{}
	for _, e := range impact.Effects {
		group, _ := object.SplitAPIVersion(e.Object.APIVersion)
		predicted[object.ID{GroupKind: object.GroupKind{Group: group, Kind: e.Object.Kind}, Namespace: e.Object.Namespace, Name: e.Object.Name}] = e
	}
	return predicted, err
}

// inParallel calls do for each item, a few at a time.
func inParallel[T any](t *testing.T, items []T, do func(T) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	check(t, group.Wait())
}

// round is a number of trials that are played at once.
type round struct {
	*plane
	trials []*trial
	// resources are all the kinds that the trials have objects of.
	resources []resource
	// canary is the kind of dependent by which the round knows that work is done.
	canary resource
}

// photograph gives each trial its part of one kubectl get: its own objects, and
// those that belong to no trial and say what the cluster serves.
func (r *round) photograph() {
	names := []string{"apiservices"}
	for _, res := range r.resources {
		names = append(names, res.plural+".v1."+res.Group)
	}
	var list struct{ Items []object.Value }
	check(r.t, json.Unmarshal([]byte(r.kubectl("get", strings.Join(names, ","), "--all-namespaces", "--output", "json")), &list))
	parts := map[string][]object.Value{}
	for _, body := range list.Items {
		o := object.New(body, object.Origin{})
		if name := o.Label(trialLabel); name != "" || o.GroupKind == kinds.APIService || o.Namespace == "default" || o.GroupKind == kinds.CRD {
			parts[name] = append(parts[name], body)
		}
	}
	for _, tr := range r.trials {
		var err error
		tr.snapshot, err = json.Marshal(doc{"apiVersion": "v1", "kind": "List", "items": slices.Concat(parts[""], parts[tr.name])})
		check(r.t, err)
		for _, body := range parts[tr.name] {
			tr.objects = append(tr.objects, object.New(body, object.Origin{}).ID)
		}
	}
}

// observe lists the trials' objects, and clears the finalizers that a working
// controller would.
func (r *round) observe() world {
	byName := map[string]*trial{}
	for _, tr := range r.trials {
		byName[tr.name] = tr
	}
	w := world{}
	for _, res := range r.resources {
		var objects []live
		var err error
		r.await("a list of "+res.plural, func() bool { objects, err = r.list(res, trialLabel); return err == nil })
		for _, o := range objects {
			m, tr := o.Metadata, byName[o.Metadata.Labels[trialLabel]]
			i := item{resource: res, namespace: m.Namespace, name: m.Name}
			if w[i.id()] = present; m.DeletionTimestamp == "" {
				continue
			}
			if w[i.id()] = terminating; tr != nil && slices.Contains(m.Finalizers, finalizer) && tr.clears(res) {
				rest := slices.DeleteFunc(m.Finalizers, func(name string) bool { return name == finalizer })
				// The next look tries again after a conflict, or a webhook's refusal.
				_, _ = r.send(http.MethodPatch, i.url(), doc{"metadata": doc{"finalizers": rest, "resourceVersion": m.ResourceVersion}})
			}
		}
	}
	return w
}

// settle waits for a world that is accepted, and that is still the same once the
// controllers have drained their queues. However slow the machine, it gives up only
// on a world that has long stood still, which it then returns.
func (r *round) settle(accept func(world) bool) world {
	const stillFor = 2 * time.Minute // twice the longest that the Namespace controller backs off
	for w := r.observe(); ; {
		time.Sleep(time.Second) // a look is costly, and takes time from the controllers
		last, since := w, time.Now()
		r.await("a change", func() bool {
			w = r.observe()
			return !maps.Equal(w, last) || accept(w) || time.Since(since) > stillFor
		})
		if !maps.Equal(w, last) {
			continue
		}
		check(r.t, r.drain(clusterRoles, r.canary))
		if w = r.observe(); maps.Equal(w, last) {
			return w
		}
	}
}

// play takes the snapshots, predicts each deletion, makes it, and compares.
func (r *round) play(binary string) world {
	r.photograph()
	inParallel(r.t, r.trials, func(tr *trial) (err error) {
		tr.predicted, err = tr.predict(binary, r.dir)
		return err
	})
	inParallel(r.t, r.trials, func(tr *trial) error {
		_, err := r.insist(http.MethodDelete, tr.target.url(), doc{"propagationPolicy": strings.ToUpper(tr.cascade[:1]) + tr.cascade[1:]})
		return err
	})
	w := r.settle(func(w world) bool {
		return !slices.ContainsFunc(r.trials, func(tr *trial) bool { return len(tr.disagreements(tr.predicted, w)) > 0 })
	})
	for _, tr := range r.trials {
		if lines := tr.disagreements(tr.predicted, w); len(lines) > 0 {
			r.t.Errorf("deleting %s with cascade %s:\n%s\n%s", tr.target.id(), tr.cascade, strings.Join(lines, "\n"), tr.sketch())
		}
	}
	return w
}

// sketch lists the trial's objects with their finalizers and owners.
func (tr *trial) sketch() string {
	var list struct{ Items []object.Value }
	if err := json.Unmarshal(tr.snapshot, &list); err != nil {
		return err.Error()
	}
	var b strings.Builder
	for _, body := range list.Items {
		if o := object.New(body, object.Origin{}); o.Label(trialLabel) != "" {
			fmt.Fprintf(&b, "  %s, finalizers %v, predicted %q\n", o.ID, o.Finalizers(), tr.predicted[o.ID].Outcome)
			for _, ref := range o.Get("metadata", "ownerReferences").Items() {
				fmt.Fprintf(&b, "      owner %s\n", ref.With("uid", object.Value{}))
			}
		}
	}
	return b.String()
}
