package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/prose"
	"github.com/prunelint/prunelint/internal/store"
	"github.com/prunelint/prunelint/internal/upstream"
)

// Source is a remote source, and what it resolved to if it is stored.
type Source struct {
	Ref    upstream.Ref
	Stored bool
	Entry  store.Entry
	// Locations ask for it. Base names their revision, if only the base of a diff needs it.
	Locations []Location
	Base      string
	// Fetched is set if this run has asked a server for it, and Failure if that failed.
	Fetched bool
	Failure string
}

// Is reports whether two sources are one in the store.
func (s Source) Is(other Source) bool { return s.Ref.Normal() == other.Ref.Normal() }

// JoinSources returns each source of the lists once, with the locations that its first revision has.
func JoinSources(lists ...[]Source) (sources []Source) {
	for _, alike := range collect.GroupBy(slices.Concat(lists...), func(s Source) upstream.Ref { return s.Ref.Normal() }) {
		first := alike[0]
		alike = collect.Filter(alike, func(s Source) bool { return s.Base == first.Base })
		first.Locations = collect.Distinct(collect.FlatMap(alike, func(s Source) []Location { return s.Locations }))
		sources = append(sources, first)
	}
	return sources
}

// AskedAt names the first line that asks for the source.
func (s Source) AskedAt() string {
	if s.Base != "" {
		return s.Locations[0].String() + " in " + s.Base
	}
	return s.Locations[0].String()
}

// answer says what a reference that is no pin resolved to, and when.
func (s Source) answer() string {
	e := s.Entry
	is := e.Version
	if is == "" || is == s.Ref.Asked() || is == "latest" {
		is = cmp.Or(e.Revision, "sha256:"+e.Content)
		is = is[:min(len(is), strings.Index(is, ":")+1+12)]
	}
	return is + " on " + e.Time.UTC().Format("2006-01-02 at 15:04 UTC")
}

// answers returns sentences on the ranges and branches that a report rests on.
func answers(sources []Source) (lines []string) {
	const few = 3
	moving := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.Entry.Tag })
	for _, s := range moving[:min(len(moving), few)] {
		lines = append(lines, fmt.Sprintf("%v resolved to %s.", s.Ref, s.answer()))
	}
	if len(moving) > few {
		oldest := slices.MinFunc(moving[few:], func(a, b Source) int { return a.Entry.Time.Compare(b.Entry.Time) })
		lines = append(lines, fmt.Sprintf("%s resolved on %s or later: list with `prunelint fetch --list`.",
			count(len(moving)-few, "other source"), oldest.Entry.Time.UTC().Format(time.DateOnly)))
	}
	return lines
}

type jsonSource struct {
	Kind      upstream.Kind `json:"kind"`
	URL       string        `json:"url"`
	Name      string        `json:"name,omitempty"`
	Asked     string        `json:"asked"`
	Stored    bool          `json:"stored"`
	Version   string        `json:"version,omitempty"`
	Revision  string        `json:"revision,omitempty"`
	SHA256    string        `json:"sha256,omitempty"`
	Time      time.Time     `json:"time,omitzero"`
	Pin       bool          `json:"pin,omitempty"`
	Fetched   bool          `json:"fetched,omitempty"`
	Failure   string        `json:"error,omitempty"`
	Base      string        `json:"base,omitempty"`
	Locations []Location    `json:"locations"`
}

func (s Source) json() jsonSource {
	return jsonSource{
		Kind: s.Ref.Kind, URL: s.Ref.Shown(), Name: s.Ref.Name, Asked: s.Ref.Asked(), Stored: s.Stored,
		Version: s.Entry.Version, Revision: s.Entry.Revision, SHA256: s.Entry.Content, Time: s.Entry.Time, Pin: s.Entry.Pin,
		Fetched: s.Fetched, Failure: s.Failure, Base: s.Base, Locations: s.Locations,
	}
}

// WriteSources writes sources as JSON, or as text: all of them, or else those that were fetched.
func WriteSources(w io.Writer, format Format, sources []Source, all bool, opts Options) error {
	if format == JSON {
		return startDocument(w, "sources", sources, Source.json).endDocument()
	}
	p := newPrinter(w, opts)
	var fetched, stored, missing, failed int
	for _, s := range sources {
		state := p.paint(yellow, "missing")
		switch {
		case s.Failure != "":
			failed++
		case s.Fetched:
			state, fetched = "fetched", fetched+1
		case s.Stored:
			state, stored = "stored ", stored+1
		default:
			missing++
		}
		text, at := s.Ref.String(), prose.AndMore(s.AskedAt(), len(s.Locations)-1)
		if s.Stored && !s.Entry.Pin {
			text += ", resolved to " + s.answer()
		}
		if all || s.Fetched {
			p.line(state, " ", Plain(text), "  ", p.paint(dim, Plain(at)))
		}
	}
	if len(sources) == 0 {
		p.line("No remote source is needed that can be fetched.")
	} else {
		p.line(p.paint(bold, count(len(sources), "source")+": "+prose.Join(", ", stateIfAny(fetched, "fetched"), stateIfAny(stored, "already stored"), stateIfAny(missing, "missing"), stateIfAny(failed, "failed"))+"."))
	}
	return p.flush()
}
