package templatefile

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Blanks are what {{- and -}} trim.
const Blanks = " \t\r\n"

// Action is the text between and including {{ and }}.
type Action struct {
	Start, End int
	// Code is without delimiters and trim marks.
	Code string
	// Prints is false for comments, assignments and control structures.
	Prints bool
	// Keyword is the first word of the code.
	Keyword string
	// After is the branch that the text behind the action is in.
	After *Branch
}

// Branch is one arm of an if, with, range, define or block. Nil is the top
// level of the file.
type Branch struct {
	parent *Branch
	level  int
	// Keyword and Opening belong to the whole structure, and Condition, the
	// code that starts the arm, to this arm.
	Keyword   string
	Opening   int
	Condition string
	defined   bool
}

func (b *Branch) depth() int {
	if b == nil {
		return 0
	}
	return b.level
}

// IsDefined reports whether the arm is, or lies in, a template of its own.
func (b *Branch) IsDefined() bool { return b != nil && b.defined }

// Below returns the branches that hold b and not other, innermost first. There
// are none if text in b is rendered whenever text in other is.
func (b *Branch) Below(other *Branch) []*Branch {
	var branches []*Branch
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
func (b *Branch) excludes(other *Branch) bool {
	own, others := b.Below(other), other.Below(b)
	return len(own) > 0 && len(others) > 0 && own[len(own)-1].Opening == others[len(others)-1].Opening ||
		slices.ContainsFunc(own, func(arm *Branch) bool { return arm.Keyword == "define" })
}

// Tests reports whether the branch is taken only if the value is not empty.
func (b *Branch) Tests(value string) bool {
	words := strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(b.Condition))
	if value == "." {
		return slices.Contains(words, "with") || b.Keyword == "range"
	}
	return slices.Contains(words, value) && !slices.Contains(words, "or") && slices.Contains(words, "not") == slices.Contains(words, "empty")
}

var wordAtStart = regexp.MustCompile(`^(?:[a-z]\w*|/\*|\$\w*\s*:?=)`)

// Actions are a template's actions, in order.
type Actions []Action

// ScanActions stops at an action that is never closed, and is then not complete.
func ScanActions(text string) (found Actions, complete bool) {
	var in *Branch
	for offset := 0; ; {
		skip := strings.Index(text[offset:], "{{")
		if skip < 0 {
			return found, true
		}
		a, closed := actionAt(text, offset+skip)
		if !closed {
			return found, false
		}
		switch a.Keyword {
		case "if", "with", "range", "define", "block":
			defined := in.IsDefined() || a.Keyword == "define" || a.Keyword == "block"
			in = &Branch{parent: in, level: in.depth() + 1, Keyword: a.Keyword, Opening: a.Start, Condition: a.Code, defined: defined}
		case "else":
			if in != nil {
				in = new(*in)
				in.Condition = a.Code
			}
		case "end":
			if in != nil {
				in = in.parent
			}
		case "/*", "break", "continue", "fail":
		default:
			a.Prints = !strings.HasPrefix(a.Keyword, "$")
		}
		a.After = in
		found, offset = append(found, a), a.End
	}
}

// actionAt reads up to the first }} that is in no comment and no literal.
func actionAt(text string, start int) (a Action, closed bool) {
	from := start + len("{{")
	if TrimsLeft(text[start:]) {
		from += len("- ")
	}
	var until string // what ends the open comment or literal
	for i := from; i < len(text); i++ {
		switch rest := text[i:]; {
		case until == "" && strings.HasPrefix(rest, "}}"):
			code := strings.TrimSpace(strings.TrimSuffix(text[from:i], "-"))
			return Action{Start: start, End: i + len("}}"), Code: code, Keyword: wordAtStart.FindString(code)}, true
		case i == from && strings.HasPrefix(rest, "/*"):
			until, i = "*/", i+1
		case until == "" && (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`'):
			until = rest[:1]
		case rest[0] == '\\' && (until == `"` || until == "'"):
			i++
		case strings.HasPrefix(rest, until):
			until = ""
		}
	}
	return Action{}, false
}

// TrimsLeft reports whether the text starts with an action that trims what is before it.
func TrimsLeft(text string) bool {
	return len(text) > 3 && text[:3] == "{{-" && strings.IndexByte(Blanks, text[3]) >= 0
}

// From returns the actions that start at the offset or later.
func (as Actions) From(offset int) Actions {
	return as[sort.Search(len(as), func(i int) bool { return as[i].Start >= offset }):]
}

// BranchAt returns the branch that the text at an offset is in.
func (as Actions) BranchAt(offset int) *Branch {
	if before := len(as) - len(as.From(offset)); before > 0 {
		return as[before-1].After
	}
	return nil
}

// In a masked template these bytes cover the actions, line breaks and all.
const (
	Printed = "\x01"
	Silent  = "\x02"
)

func (as Actions) mask(text string) string {
	masked := []byte(strings.NewReplacer(Printed, "?", Silent, "?").Replace(text))
	for _, a := range as {
		cover := Silent
		if a.Prints {
			cover = Printed
		}
		copy(masked[a.Start:], strings.Repeat(cover, a.End-a.Start))
	}
	return string(masked)
}
