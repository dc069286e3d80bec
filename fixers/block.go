package fixers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/prunelint/prunelint/internal/yamlfile"
)

// changeBlock removes and adds whole lines of a block map or list.
func (s *splicer) changeBlock(r revision) {
	members := s.members(r)
	first, last := members[0], members[len(members)-1]
	indent := s.column(first.start)
	added := s.style.blockMembers(r.node.Kind, r.added, indent)

	// The first member may share its line with a dash, which has to stay.
	if _, startsLine := s.margin(first.start); first.removed && !startsLine {
		kept := slices.IndexFunc(members, func(m member) bool { return !m.removed })
		if kept < 0 {
			s.put(first.start, s.nextLine(last.end), added[indent:])
			return
		}
		s.put(first.start, s.skip(s.nextLine(members[kept-1].end), " \t\r\n"), "")
		members = members[kept:]
	}
	for _, m := range members {
		if m.removed {
			s.put(m.start-s.column(m.start), s.nextLine(m.end), "")
		}
	}
	switch {
	case added == "":
	case r.node.Kind == yaml.MappingNode && !last.removed && s.endsInOpenScalar(r.node):
		s.put(last.start, last.start, added[indent:]+spaces(indent))
	default:
		pos := s.afterComments(s.nextLine(last.end), indent)
		s.put(pos, pos, added)
	}
}

// endsInOpenScalar reports whether n ends the text in a block scalar with no
// line break after it, to which one more line would add that break.
func (s *splicer) endsInOpenScalar(n *yaml.Node) bool {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 || s.endsLine() || s.file.End(n) < len(s.raw) {
		return false
	}
	header := s.text[s.file.Content(n):]
	return !strings.Contains(header[:strings.IndexAny(header, " \t\r\n")], "-")
}

// afterComments passes the comment lines that are indented past indent, since
// they belong to what stands above them.
func (s *splicer) afterComments(pos, indent int) int {
	for {
		text := s.skip(pos, " \t\r\n")
		if text == len(s.text) || s.text[text] != '#' || s.column(text) <= indent {
			return pos
		}
		pos = s.nextLine(text)
	}
}

func (s *splicer) replaceInBlock(r revision) {
	old, n := r.node, r.replacement
	start, end := s.file.Start(old), s.file.End(old)
	if old.Style&yaml.LiteralStyle != 0 && isString(n) && s.replaceLiteral(old, n.Value) {
		return
	}
	if len(n.Content) > 0 && len(old.Content) == 0 && r.key != nil {
		blanks, startsLine := s.margin(start)
		if startsLine {
			s.put(start-len(blanks), s.nextLine(end), "")
		} else {
			s.put(start-len(blanks), end, "")
		}
		indent := s.column(s.keyStart(r.key))
		pos := s.afterComments(s.nextLine(end), indent)
		s.put(pos, pos, s.style.blockBelow(n, indent))
		return
	}
	text := s.style.inline(n, quoteOf(old), false)
	switch {
	case yamlfile.IsEmpty(old) && start == end:
		text = " " + text
	case len(old.Content) > 0 && !isFlow(old) && r.key != nil:
		start, text = s.file.End(r.key), ": "+text
	}
	s.put(start, end, text)
}

// replaceLiteral gives a literal block scalar a new value, touching only the
// lines that differ. It fails if the header would have to change.
func (s *splicer) replaceLiteral(old *yaml.Node, value string) bool {
	oldBody, newBody := strings.TrimRight(old.Value, "\n"), strings.TrimRight(value, "\n")
	if old.Value[len(oldBody):] != value[len(newBody):] || strings.TrimSpace(oldBody) == "" || strings.TrimSpace(newBody) == "" ||
		!fitsLiteral(newBody) || leadingSpace(oldBody) != leadingSpace(newBody) {
		return false
	}
	oldLines, newLines := strings.Split(oldBody, "\n"), strings.Split(newBody, "\n")
	starts, indent := []int{s.nextLine(s.file.Content(old))}, 0
	for i, line := range oldLines {
		starts = append(starts, s.nextLine(starts[i]))
		if line != "" {
			indent = len(strings.TrimRight(s.text[starts[i]:starts[i+1]], "\r\n")) - len(line)
		}
	}
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[0] == newLines[0] {
		oldLines, newLines, starts = oldLines[1:], newLines[1:], starts[1:]
	}
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[len(oldLines)-1] == newLines[len(newLines)-1] {
		oldLines, newLines = oldLines[:len(oldLines)-1], newLines[:len(newLines)-1]
	}
	s.put(starts[0], starts[len(oldLines)], indentLines(newLines, max(indent, 0)))
	return true
}

func leadingSpace(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t\n"))] }
