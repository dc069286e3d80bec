package change

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/repo"
)

// triggerPlace returns where a person sees the edit in the new revision. It
// notes that in t, where it may be a file that is deleted.
func (c *comparison) triggerPlace(t *trigger) object.Place {
	switch {
	case t.place.File != "":
	case t.node != nil:
		t.place = c.dropped(t.node)
	default:
		t.place = c.appPlace(t.app, t.app.Place.File)
	}
	if !c.files.exists(t.place.File) {
		return object.Place{File: c.files.nearest(t.place.File), Line: 1}
	}
	return t.place
}

// dropped returns the place that stopped n from being rendered: in a list of
// resources, in a setting of its app, or in its own file.
func (c *comparison) dropped(n *graph.Node) object.Place {
	origin, now := n.Origin, c.successor[n.App]
	if place, ok := c.unpinned(n, now); ok {
		return place
	}
	origin.File = c.files.current(origin.File)
	var best setting
	if now != nil && n.App.DiscoveredBy != graph.Loose {
		if place, ok := c.editedFiles(now).unlisting(origin.File); ok {
			return place
		}
		if place, ok := c.leftOut(n, now); ok {
			return place
		}
		best = c.likeliestSetting(n, now)
	}
	if c.files.exists(origin.File) && c.files.changed(origin.File) && best.weight < decisive {
		e := c.files.edit(origin.File)
		span, _ := e.old.Locate(origin.Place)
		// With no app to point at, the spot where the object was is all that is left.
		if line, own := e.line(span.Line); own || origin.Form != object.Written || now == nil || n.App.DiscoveredBy == graph.Loose {
			return object.Place{File: origin.File, Line: line}
		}
		return c.appPlace(n.App, origin.File)
	}
	if best.place.File != "" && (c.files.exists(origin.File) || best.inDefinition) {
		return best.place
	}
	return c.appPlace(n.App, origin.File)
}

// unpinned returns the pin that moves for n's app or, if n is pinned, the edit of the app itself.
func (c *comparison) unpinned(n *graph.Node, now *graph.App) (object.Place, bool) {
	if now == nil {
		return object.Place{}, false
	}
	if pin, moved := movedPin(n.App, now); moved {
		return c.pinPlace(now, pin), true
	}
	for _, d := range redefined(n.App, now) {
		if isSet(now) && d.at.Last().Key == "revision" { // a git generator's
			return c.fieldPlace(now.Definition, d.at), true
		}
	}
	if n.Origin.Pinned { // its own text is the same
		return cmp.Or(c.likeliestSetting(n, now).place, now.Place), true
	}
	return object.Place{}, false
}

// editedFiles are the files of an app that the change adds or edits.
type editedFiles struct {
	// unlisted says where each file or folder that they no longer name was named.
	unlisted map[string]object.Place
	// settings are the edits in those that are no manifests, and so can switch one off.
	settings []setting
}

// unlisting returns where a file, or a folder above it, is no longer named.
func (e editedFiles) unlisting(file string) (object.Place, bool) {
	name, ok := repo.Nearest(e.unlisted, file+"/")
	return e.unlisted[name], ok
}

// resourceLists are the keys under which a kustomization names what it includes.
var resourceLists = []string{"resources", "bases", "components"}

func (c *comparison) editedFiles(app *graph.App) editedFiles {
	return c.edited.Get(app, func() editedFiles { return c.readEdits(app) })
}

func (c *comparison) readEdits(app *graph.App) (edited editedFiles) {
	edited.unlisted = map[string]object.Place{}
	manifests := map[string]bool{}
	for _, n := range app.Nodes {
		manifests[n.Origin.File] = manifests[n.Origin.File] || n.Origin.Form != object.Generated
	}
	for _, file := range app.Files {
		if manifests[file] || !c.files.changed(file) || !c.files.exists(file) || inChartFolder(app, file) && !slices.Contains(app.ValuesFiles, file) {
			continue
		}
		e, dir := c.files.edit(file), path.Dir(file)
		was, is := c.files.before.read(cmp.Or(c.files.oldName[file], file)), c.files.after.read(file)
		for _, list := range resourceLists {
			named := collect.Map(is.Get(list).Strings(), func(entry string) string { return path.Join(dir, entry) })
			for _, entry := range was.Get(list).Strings() {
				if name := path.Join(dir, entry); !slices.Contains(named, name) {
					// An entry that is commented out still has a line of its own.
					edited.unlisted[name] = object.Place{File: file, At: object.At(list), Line: e.addedLine(entry)}
				}
			}
		}
		if was.Type() != object.MapType || is.Type() != object.MapType {
			edited.settings = append(edited.settings, setting{place: object.Place{File: file, Line: e.first}})
			continue
		}
		for _, d := range (delta{was: was, is: is}).parts(nil) {
			edited.settings = append(edited.settings, setting{delta: d, place: object.Place{File: file, At: d.at}})
		}
	}
	return edited
}

// inChartFolder reports whether a file lies in a chart's folder and is no part
// that Helm reads by itself, such as the values of an environment.
func inChartFolder(app *graph.App, file string) bool {
	if slices.Contains([]string{"Chart.yaml", "requirements.yaml", "values.yaml"}, path.Base(file)) {
		return false
	}
	for dir := range repo.Above(file) {
		if slices.Contains(app.Files, path.Join(dir, "Chart.yaml")) {
			rest := repo.Relative(file, dir)
			return !strings.HasPrefix(rest, "templates/") && !strings.HasPrefix(rest, "charts/")
		}
	}
	return false
}

// switches are the fields of a definition that say how an app is deployed, and
// have no bearing on what it renders.
var switches = []string{
	"deletionPolicy", "dependsOn", "driftDetection", "force", "healthCheckExprs", "healthChecks", "ignoreDifferences", "info",
	"interval", "maxHistory", "project", "prune", "retryInterval", "revisionHistoryLimit", "rollback", "serviceAccountName",
	"suspend", "syncPolicy", "test", "timeout", "uninstall", "upgrade", "wait",
}

// redefined returns the fields of an app's definition that change what it renders.
func redefined(old, now *graph.App) []delta {
	if old.Definition == nil || now.Definition == nil {
		return nil
	}
	return specEdits(old.Definition, now.Definition, switches...)
}

// specEdits returns the edited fields of an object's spec, but for those under some keys.
func specEdits(was, is *graph.Node, except ...string) []delta {
	return slices.DeleteFunc(delta{was.Get("spec"), is.Get("spec"), object.At("spec")}.parts(nil), func(d delta) bool {
		steps := d.at.Steps()
		return len(steps) == 1 || slices.Contains(except, steps[1].Key)
	})
}

// fieldPlace returns where a field of an object of the new revision is edited:
// in a patch, or in its own file.
func (c *comparison) fieldPlace(n *graph.Node, at object.Path) object.Place {
	for _, patch := range slices.Backward(n.Origin.Patches) {
		if c.files.exists(patch.File) && c.files.changed(patch.File) {
			if place, ok := c.files.edit(patch.File).now.Sets(patch, at); ok {
				return place
			}
			if !c.files.changed(n.Origin.File) {
				return patch
			}
		}
	}
	return n.Origin.Field(at)
}

// appPlace returns the declaration of what is left of an app of the base. If
// nothing is, only the file that is deleted can be named.
func (c *comparison) appPlace(app *graph.App, deleted string) object.Place {
	if now := c.counterpart(app); now != nil && c.files.exists(now.Place.File) {
		return now.Place
	}
	if c.files.exists(deleted) && c.files.gone(app.Place.File) {
		deleted = app.Place.File
	}
	return object.Place{File: deleted, Line: 1}
}
