package change_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/change"
	"github.com/prunelint/prunelint/internal/fixture"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/render/helm"
)

// TestRemediesOfFixtures proves the remedies in every fixture that has two revisions.
func TestRemediesOfFixtures(t *testing.T) {
	renderer := helm.NewRenderer()
	t.Cleanup(renderer.Close)
	losses := 0
	for _, c := range slices.Concat(fixture.Glob(t, "../../fixtures/incidents/*.txtar"), fixture.Glob(t, "../../fixtures/rules/change-*/*.txtar")) {
		x := edited{renderer, fstest.MapFS{}, fstest.MapFS{}}
		for name, file := range fixture.FS(c.Archive) {
			switch side, rest, _ := strings.Cut(name, "/"); side {
			case "before":
				x.before[rest] = file
			case "after":
				x.after[rest] = file
			case "repo":
			default:
				x.before[name], x.after[name] = file, file
			}
		}
		_, compared, err := x.diff(t.Context())
		if err = errors.Join(err, x.proveRemedies(t.Context(), compared)); err != nil {
			t.Errorf("%s: %v", c.File, err)
		}
		losses += len(compared.Losses)
	}
	if losses == 0 {
		t.Error("no fixture has a loss")
	}
}

// harm is a deletion that a rule reports.
type harm struct {
	change.Remedy
	name string
}

func harms(c change.Change) (list []harm) {
	for _, loss := range c.Losses {
		if n := loss.Node; n != nil {
			list = append(list, harm{loss.Remedy, fmt.Sprintf("%s in %q", n.ID, n.App.Cluster)})
		} else {
			list = append(list, harm{loss.Remedy, "app " + loss.App.Name})
		}
	}
	return list
}

// proveRemedies checks each harm of c. Its selector accepts it and no
// other; and its protections, once they are in the base, end it.
func (x edited) proveRemedies(ctx context.Context, c change.Change) error {
	remains := func(c change.Change, h harm) bool {
		return slices.ContainsFunc(harms(c), func(other harm) bool { return other.name == h.name })
	}
	for _, h := range harms(c) {
		_, allowed, err := x.diff(ctx, h.Selector)
		if err != nil {
			return err
		}
		for _, other := range harms(c) {
			if accepted := !remains(allowed, other); accepted != (other.name == h.name) {
				return fmt.Errorf("--allow %s is wrong about %s", h.Selector, other.name)
			}
		}
		if _, allowed, err = x.diff(ctx, h.EditSelector); err != nil || remains(allowed, h) {
			return errors.Join(err, fmt.Errorf("--allow %s does not accept %s", h.EditSelector, h.name))
		}
		ways := [][]change.Protection{h.Protections}
		if h.Instead != nil {
			ways = append(ways, []change.Protection{*h.Instead})
		}
		for _, way := range ways {
			if len(way) == 0 || slices.ContainsFunc(way, func(p change.Protection) bool { return len(p.Edits) == 0 }) {
				continue // the remedy is to make another change
			}
			protected := edited{x.helm, maps.Clone(x.before), x.after}
			for _, p := range way {
				if err := applyTo(protected.before, p); err != nil {
					return fmt.Errorf("%s: %w", p.Text, err)
				}
			}
			if _, left, err := protected.diff(ctx); err != nil || remains(left, h) {
				return errors.Join(err, fmt.Errorf("%s is still deleted after: %s", h.name, way[0].Text))
			}
		}
	}
	return nil
}

var action = regexp.MustCompile(`(?m)^\{\{.*\}\}$|\{\{.*?\}\}`)

// applyTo makes a protection's edits. A template must hold one object, and its
// actions are hidden meanwhile.
func applyTo(files fstest.MapFS, p change.Protection) error {
	place := p.Node.Origin.Place
	text := string(files[place.File].Data)
	var hidden []string
	if p.Node.Origin.Form == object.Templated {
		place = object.Place{}
		lines := strings.Split(text, "\n")
		text = action.ReplaceAllStringFunc(text, func(found string) string {
			word := fmt.Sprintf("action%dx", len(hidden))
			if slices.Contains(lines, found) {
				word = "# " + word
			}
			hidden = append(hidden, word, found)
			return word
		})
	}
	out, refused := fixers.Text([]byte(text), fixers.Change{Place: place, Edits: p.Edits})
	files[p.Node.Origin.File] = &fstest.MapFile{Data: []byte(strings.NewReplacer(hidden...).Replace(string(out)))}
	return errors.Join(refused...)
}
