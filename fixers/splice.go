package fixers

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/yamlfile"
)

// splicer turns revisions into splices. Its texts always end with a line break,
// so that the last line is like any other.
type splicer struct {
	*document
	buffer
	style style
}

func newSplicer(d *document, house style) *splicer {
	s := &splicer{document: d}
	s.style.learn(d.file, d.root)
	s.style.json = d.isJSON()
	s.style.complete(house)
	s.buffer = buffer{text: d.file.Text(), original: d.raw, lineEnd: cmp.Or(firstLineEnd(d.raw), house.lineEnd, "\n")}
	if !d.endsLine() {
		s.original += s.lineEnd
		s.text += strings.Repeat("\r", len(s.lineEnd)-1) + "\n"
	}
	return s
}

// results returns the edited text, and after it any second choice: a block
// scalar that comes to end the file may need the line break that the file lacked.
func (s *splicer) results() []string {
	text, ok := s.spliced()
	if !ok {
		return nil
	}
	if s.endsLine() {
		return []string{text}
	}
	return []string{strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), text}
}

func (s *splicer) revise(r revision) {
	switch {
	case r.replacement != nil && (r.inFlow || s.style.json):
		s.replaceInFlow(r)
	case r.replacement != nil:
		s.replaceInBlock(r)
	case isFlow(r.node):
		s.changeFlow(r)
	default:
		s.changeBlock(r)
	}
}

// member is the text of a map's entry or a list's item.
type member struct {
	start, end int
	removed    bool
}

func (s *splicer) members(r revision) []member {
	n, size := r.node, width(r.node)
	members := make([]member, 0, len(n.Content)/size)
	for i := 0; i < len(n.Content); i += size {
		m := member{s.file.Start(n.Content[i]), s.file.End(n.Content[i+size-1]), r.removed[i]}
		if n.Kind == yaml.MappingNode {
			m.start = s.keyStart(n.Content[i])
		} else if !isFlow(n) { // it starts at its dash
			if m.start = s.file.Content(n); i > 0 {
				m.start = yamlfile.SkipTrivia(s.text, members[i-1].end)
			}
		}
		members = append(members, m)
	}
	return members
}

// keyStart includes the question mark that YAML writers put before a long key.
func (s *splicer) keyStart(key *yaml.Node) int {
	start := s.file.Start(key)
	if strings.HasSuffix(s.text[:start], "? ") {
		return start - len("? ")
	}
	return start
}
