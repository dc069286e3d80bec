package helm

import (
	"maps"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/object"
)

func (in *install) any(drew func(*trace) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(in.traces)), drew)
}

// deployed returns the objects of the release as it is once it has been upgraded,
// with those that the upgrade drops and those that an unknown API may bring.
func (in *install) deployed() []object.Object {
	next := deployment{number: 1, upgrade: !in.Release.TemplateOnly}
	asksForOwn := false
	if next.upgrade {
		next.live = collect.Filter(in.objects, func(o object.Object) bool { return lasts(&o) })
		for i := range next.live {
			next.apis = append(next.apis, kinds.Served(&next.live[i])...)
		}
		asksForOwn = in.any(func(t *trace) bool {
			return len(t.sought) > 0 || slices.ContainsFunc(t.denied, func(api string) bool { return slices.Contains(next.apis, api) })
		})
	}
	chance := in.any(func(t *trace) bool { return t.chance })
	unseen := in.otherBranches()
	settles := asksForOwn || in.readsEvent
	if !chance && !settles && !in.readsRevision {
		return append(in.objects, unseen...)
	}
	later := in.again(next, everyTemplate)
	// fresh differs from the install by chance. The upgrade serves where nothing else sets it apart.
	fresh := later
	switch {
	case !chance:
		fresh.changed = maps.Clone(later.changed)
		maps.DeleteFunc(fresh.changed, func(template string, _ bool) bool { return !later.traces[template].chance })
	case settles || in.readsRevision || next.upgrade && (in.anyText(takesRelease) || in.any(func(t *trace) bool { return t.wholeScope })):
		fresh = in.again(deployment{number: 1}, in.mayHoldChance)
	}
	added := in.upgrade(later, fresh, settles)
	return slices.Concat(in.objects, added, unseen)
}

// mayHoldChance covers the Secret of a value that another template has made.
func (in *install) mayHoldChance(template string) bool {
	return in.traces[template].chance || slices.ContainsFunc(in.objects, func(o object.Object) bool {
		return o.GroupKind == kinds.Secret && o.Origin.Template == template
	})
}

// upgrade marks the objects by what the next deployment and a fresh install make
// of them, and returns those that only the former has. If it settles, they get its bodies.
func (in *install) upgrade(later, fresh rerun, settles bool) (added []object.Object) {
	first, next, other := in.index(in.objects), in.index(later.objects), in.index(fresh.objects)
	renamed, replaced := map[slot]bool{}, map[slot]bool{}
	// An upgrade that finds nothing in the cluster tells why an object is dropped.
	blind := sync.OnceValue(func() rerun { return in.again(deployment{upgrade: true}, everyTemplate) })
	for i := range later.objects {
		if o := &later.objects[i]; first.of(o) == nil {
			renamed[slotOf(o)] = true
		}
	}
	for i := range in.objects {
		o, template := &in.objects[i], in.objects[i].Origin.Template
		now := next.of(o)
		if !later.changed[template] {
			now = o
		}
		if twin := other.of(o); twin != nil && fresh.changed[template] {
			o.Random = in.randomValues(o, twin, now)
		}
		switch {
		case now == nil && renamed[slotOf(o)]:
			o.FreshName, replaced[slotOf(o)] = true, true
		case now == nil && in.Release.TemplateOnly:
		case now == nil:
			o.Dropped = object.NotInstalling
			if blind := blind(); !blind.changed[template] || in.index(blind.objects).of(o) != nil {
				o.Dropped = object.AlreadyThere
			}
		case settles && len(first.byID[in.landed(o.ID)]) == 1:
			settle(o, now)
		}
	}
	for i := range later.objects {
		if o := &later.objects[i]; settles && first.of(o) == nil && !replaced[slotOf(o)] {
			added = append(added, *o)
		}
	}
	return added
}

// settle gives o the form that an upgrade leaves it in.
func settle(o, now *object.Object) {
	o.Body, o.Origin = now.Body, now.Origin
	for i, random := range o.Random {
		o.Random[i].Text = valueOf(o, random.Name)
	}
}
