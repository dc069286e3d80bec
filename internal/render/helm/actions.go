package helm

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// action is the text between and including {{ and }}.
type action struct {
	start, end int
	// code is without delimiters and trim marks.
	code string
	// prints is false for comments, assignments and control structures.
	prints bool
	// after is the branch that the text behind the action is in.
	after *branch
}

// branch is one arm of an if, with, range, define or block. Nil is the top
// level of the file.
type branch struct {
	parent *branch
	level  int
	// keyword and opening belong to the whole structure, and condition, the
	// code that starts the arm, to this arm.
	keyword   string
	opening   int
	condition string
}

func (b *branch) depth() int {
	if b == nil {
		return 0
	}
	return b.level
}

// below returns the branches that hold b and not other, innermost first. There
// are none if text in b is rendered whenever text in other is.
func (b *branch) below(other *branch) []*branch {
	var branches []*branch
	for b != other {
		if b.depth() < other.depth() {
			other = other.parent
		} else {
			branches, b = append(branches, b), b.parent
		}
	}
	return branches
}

// excludes reports whether text in b is never part of the output around other:
// it is in another arm of the same structure, or in a definition.
func (b *branch) excludes(other *branch) bool {
	own, others := b.below(other), other.below(b)
	return len(own) > 0 && len(others) > 0 && own[len(own)-1].opening == others[len(others)-1].opening ||
		slices.ContainsFunc(own, func(arm *branch) bool { return arm.keyword == "define" })
}

var (
	actionPattern = regexp.MustCompile(`(?s)\{\{(?:-\s)?(/\*.*?\*/|(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" + `|[^"'` + "`" + `])*?)(?:\s-)?\}\}`)
	wordAtStart   = regexp.MustCompile(`^(?:[a-z]\w*|/\*|\$\w*\s*:?=)`)
)

// actions are a template's actions, in order.
type actions []action

// maxBranchDepth keeps the work on each line small. The rest of a template that
// nests deeper is taken for plain text.
const maxBranchDepth = 100

func scanActions(text string) actions {
	var found actions
	var in *branch
	for _, match := range actionPattern.FindAllStringSubmatchIndex(text, -1) {
		a := action{start: match[0], end: match[1], code: strings.TrimSpace(text[match[2]:match[3]])}
		switch word := wordAtStart.FindString(a.code); word {
		case "if", "with", "range", "define", "block":
			in = &branch{parent: in, level: in.depth() + 1, keyword: word, opening: a.start, condition: a.code}
		case "else":
			if in != nil {
				in = &branch{parent: in.parent, level: in.level, keyword: in.keyword, opening: in.opening, condition: a.code}
			}
		case "end":
			if in != nil {
				in = in.parent
			}
		case "/*", "break", "continue", "fail":
		default:
			a.prints = !strings.HasPrefix(word, "$")
		}
		if in.depth() > maxBranchDepth {
			break
		}
		a.after = in
		found = append(found, a)
	}
	return found
}

// from returns the actions that start at the offset or later.
func (as actions) from(offset int) actions {
	return as[sort.Search(len(as), func(i int) bool { return as[i].start >= offset }):]
}

// branchAt returns the branch that the text at an offset is in.
func (as actions) branchAt(offset int) *branch {
	if before := len(as) - len(as.from(offset)); before > 0 {
		return as[before-1].after
	}
	return nil
}

// In a masked template these bytes cover the actions, line breaks and all.
const (
	printed = "\x01"
	silent  = "\x02"
)

func (as actions) mask(text string) string {
	masked := []byte(strings.NewReplacer(printed, "?", silent, "?").Replace(text))
	for _, a := range as {
		cover := silent
		if a.prints {
			cover = printed
		}
		copy(masked[a.start:], strings.Repeat(cover, a.end-a.start))
	}
	return string(masked)
}
