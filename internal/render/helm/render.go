package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/prunelint/prunelint/internal/object"
)

// rendering is one request on its way through a worker.
type rendering struct {
	*request
	report func(progress)

	root *chart.Chart
	// values are the release's, and merged has the charts' own below them.
	values, merged map[string]any
	templates      map[string]*chartTemplate // by Helm's name for them
	// shared holds the paths of what bears on other templates: files, and templates that are included, shadow one or change a value.
	shared map[string]bool
	// runnable are the texts of the files that tpl may run.
	runnable []string
	// lacking says that a dependency or a file is absent, which may be the
	// cause of any failure.
	lacking bool
	batch   object.Batch
	// produced counts the bytes of the objects in batch.
	produced size
}

// chartTemplate is a file under templates/, once for each alias of its chart.
type chartTemplate struct {
	location
	name, text string
	// live is what Helm runs, and spare is a partial beside it, in which the
	// file's definitions live on when the template is set aside.
	live, spare *common.File
}

func (t *chartTemplate) progress() progress {
	p := t.location.progress()
	p.Template = t.name
	return p
}

// setAside makes the template render nothing, also where it is included.
func (t *chartTemplate) setAside(keepDefinitions bool) {
	t.live.Data, t.spare.Data = nil, nil
	if keepDefinitions {
		t.spare.Data = []byte(t.text)
	}
}

// render is all that a worker does for a request.
func render(req *request, report func(progress)) object.Batch {
	r := rendering{request: req, report: report, templates: map[string]*chartTemplate{}, shared: map[string]bool{}}
	a := assembler{req: req, report: report, files: map[*common.File]location{}, homes: map[*common.File]home{}}
	if fault := r.load(&a); fault != nil {
		return object.Batch{Faults: []object.Fault{*fault}}
	}
	r.batch.Gaps = a.absent(r.root)
	r.lacking = req.Unreadable || len(r.batch.Gaps) > 0
	r.prepare(r.root, a.files, map[*chart.Chart]bool{})
	if req.Release.Goal != nil && !r.hasCandidates() {
		return object.Batch{}
	}

	if !req.Release.SkipCRDs && req.Release.Goal == nil {
		for _, crd := range r.root.CRDObjects() {
			r.readWritten(a.files[crd.File], crd.File.Data, object.Origin{Template: filepath.ToSlash(crd.Filename), InstallOnly: true})
		}
	}
	failures := failureLog{rendering: &r, told: map[failure]bool{}}
	problems := len(r.batch.Gaps) + len(r.batch.Faults)
	for again := true; again; {
		again = r.renderAround(&failures)
	}
	if r.batch.Unused = r.unused(a.files); len(r.batch.Gaps)+len(r.batch.Faults) > problems {
		r.batch.Alone = nil
	}
	return r.batch
}

// load builds the tree of enabled charts, and the values.
func (r *rendering) load(a *assembler) (fault *object.Fault) {
	rel := &r.Release
	if r.root, fault = a.gathered(rel.Chart, rel.asker(), 0); fault != nil {
		return fault
	}
	rel.Name, rel.Namespace = cmp.Or(rel.Name, r.root.Name()), cmp.Or(rel.Namespace, "default")
	if r.root.Metadata.Type == "library" {
		return new(renderFault(r.releasePlace(), fmt.Sprintf("%s is a library chart, which Helm does not install.", rel.Chart), "Deploy a chart that depends on it."))
	}
	r.report(progress{File: "the values of " + rel.Chart, Place: r.releasePlace()})
	var err error
	if r.values, err = releaseValues(rel); err == nil {
		err = rel.Defaults.replace(r.root)
	}
	if err != nil {
		return new(renderFault(r.releasePlace(), fmt.Sprintf("Helm cannot take the values for %s: %v.", rel.Chart, err), "Correct the release's values."))
	}
	if err = chartutil.ProcessDependencies(r.root, r.values); err == nil {
		r.merged, err = commonutil.CoalesceValues(r.root, r.values)
	}
	if err != nil { // its text may quote a value
		return new(renderFault(r.releasePlace(), fmt.Sprintf("The values for a subchart of %s are not a map.", rel.Chart), "Give a map of values under the subchart's name."))
	}
	return nil
}

func (r *rendering) releasePlace() object.Place { return cmp.Or(r.Release.Place, r.chartPlace()) }

// prepare gives each chart instrumented templates of its own.
func (r *rendering) prepare(c *chart.Chart, locations map[*common.File]location, done map[*chart.Chart]bool) {
	if done[c] { // Helm shares the charts deep below two aliases
		return
	}
	done[c] = true
	for _, file := range c.Files {
		r.shared[locations[file].path] = true
		if bytes.Contains(file.Data, []byte("{{")) {
			r.runnable = append(r.runnable, string(file.Data))
		}
	}
	var files []*common.File
	for _, file := range c.Templates {
		dir, base := path.Split(file.Name)
		t := &chartTemplate{
			location: locations[file], name: path.Join(c.ChartFullPath(), file.Name), text: string(file.Data),
			live: &common.File{Name: file.Name}, spare: &common.File{Name: dir + "_" + base + ".aside"},
		}
		if shadowed := r.templates[t.name]; shadowed != nil { // of another chart with this one's name
			r.shared[t.path], r.shared[shadowed.path] = true, true
		}
		r.templates[t.name] = t
		r.templates[path.Join(c.ChartFullPath(), t.spare.Name)] = t
		switch {
		case strings.HasPrefix(base, "_"):
			t.live.Data = []byte(t.text)
		case t.name == r.Skip || strings.HasSuffix(base, "NOTES.txt"):
			t.setAside(true)
		default:
			r.report(t.progress())
			t.live.Data = []byte(instrument(t.name, t.text))
		}
		files = append(files, t.live, t.spare)
	}
	c.Templates = files
	for _, sub := range c.Dependencies() {
		r.prepare(sub, locations, done)
	}
}

func (r *rendering) addGap(place object.Place, reason string) {
	if gap := (object.Gap{Reason: reason, Place: place}); !slices.Contains(r.batch.Gaps, gap) {
		r.batch.Gaps = append(r.batch.Gaps, gap)
	}
}

func (r *rendering) addFault(fault object.Fault) {
	if !slices.Contains(r.batch.Faults, fault) {
		r.batch.Faults = append(r.batch.Faults, fault)
	}
}
