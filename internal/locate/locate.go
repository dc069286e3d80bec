package locate

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/graph"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/parallel"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/quote"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/templatefile"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// Spot is the text that a person would edit for a site.
type Spot struct {
	object.Place
	// template is set when File is a template, in which At is looked for from
	// Line on or, without a Line, from the document of this kind.
	template bool
	kind     string
}

// Spot returns the text behind a site.
func (s *Texts) Spot(site lint.Site) Spot {
	n := site.Node
	if n == nil || site.Place.File != "" {
		return Spot{Place: site.Place}
	}
	if writers := s.Writers(n, site.Path); len(writers) > 0 {
		return Spot{Place: writers[0].Patch.Below(writers[0].Path)}
	}
	switch origin := n.Origin; {
	case origin.File == StreamName && origin.Template != "":
		return Spot{object.Place{File: s.template(origin.Template), At: site.Path}, true, n.Kind}
	case origin.Form == object.Generated && origin.Template != "":
		return Spot{Place: origin.Place}
	default:
		return Spot{Place: origin.Below(site.Path), template: origin.Form == object.Templated}
	}
}

// Locator turns spots into locations a file at a time, so that no more than a
// few files are ever held parsed.
type Locator struct {
	texts  *Texts
	wanted []wanted
}

type wanted struct {
	Spot
	into *report.Location
	// finding, if set, is the one whose location this is, and node its object.
	finding *report.Finding
	node    *graph.Node
}

// Locator returns one that has been asked for nothing yet.
func (s *Texts) Locator() *Locator { return &Locator{texts: s} }

// Want asks for into to be filled in by Finish. It stays empty if the spot has no file.
func (l *Locator) Want(at Spot, into *report.Location) {
	l.wanted = append(l.wanted, wanted{Spot: at, into: into})
}

// WantFinding asks for a finding's location with its excerpt, and that the message end on why n,
// which may be nil, has another name than its manifest shows. That is said only if the spot is in that file.
func (l *Locator) WantFinding(at Spot, f *report.Finding, n *graph.Node) {
	l.wanted = append(l.wanted, wanted{at, &f.Location, f, n})
}

// Finish fills in all that was asked for.
func (l *Locator) Finish() {
	files := collect.GroupBy(slices.DeleteFunc(l.wanted, func(w wanted) bool { return w.File == "" }), func(w wanted) string { return w.File })
	parallel.Each(len(files), func(i int) { l.locateIn(files[i][0].File, files[i]) })
}

func (l *Locator) locateIn(file string, wants []wanted) {
	data, err := l.texts.Read(file)
	if err != nil || helm.IsArchive(file) {
		for _, w := range wants {
			*w.into = report.StartOf(file)
		}
		return
	}
	parsed := yamlfile.Open(data)
	veil := sync.OnceValue(func() *quote.Veil { return quote.NewVeil(file, parsed) })
	template := sync.OnceValue(func() *templatefile.Template { return templatefile.Scan(string(data)) })
	var quoted []*report.Location
	for _, w := range wants {
		if n := w.node; n != nil && n.Origin.Form == object.Written && n.Origin.File == file && n.Origin.Line == 0 {
			w.finding.Message = prose.Join(" ", w.finding.Message, renaming(n, parsed))
		}
		var span yamlfile.Span
		if w.template {
			span, _ = template().Locate(w.startLine(data), cmp.Or(w.At, object.At("metadata", "name")))
			w.Place = object.Place{Line: span.Line}
		} else {
			span, _ = parsed.Locate(w.Place)
		}
		*w.into = report.Location{File: file, Line: span.Line, Column: span.Column, EndLine: span.EndLine, EndColumn: span.EndColumn}
		if w.finding != nil {
			veil().LiftAt(w.Place)
			quoted = append(quoted, w.into)
		}
	}
	if quoted != nil {
		veil().Excerpts(quoted)
	}
}

// startLine returns where the spot's document starts in its template.
func (s Spot) startLine(template []byte) int {
	if s.Line > 0 {
		return s.Line
	}
	start, number := 1, 0
	for line := range bytes.Lines(template) {
		number++
		if bytes.HasPrefix(line, []byte("---")) {
			start = number + 1
		} else if value, ok := bytes.CutPrefix(line, []byte("kind:")); ok && string(bytes.Trim(value, " \"'\r\n")) == s.kind {
			return start
		}
	}
	return 1
}
