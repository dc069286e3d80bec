package helm

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/templatefile"
)

func renderFault(place object.Place, message, remedy string) object.Fault {
	return object.Fault{Kind: object.RenderFailed, Message: message, Remedy: remedy, Place: place}
}

const (
	valuesAdvice   = "Give the chart its values in an apps: entry of .prunelint.yaml."
	templateRemedy = "Correct the template or its values; `helm template --debug` shows more."
)

// Helm flattens errors to text, in these forms.
var (
	syntaxPattern = regexp.MustCompile(`(?s)^parse error at \(([^\n]*?):(\d+)(?::\d+)?\): (.*)`)
	// refusalPattern is the message of required or fail, with its outermost place.
	refusalPattern = regexp.MustCompile(`(?s)^template: (.*?):(\d+):\d+: .*?HELM_ERR_START(.*)HELM_ERR_END`)
	// framePattern is one level of includes, on several lines or on one.
	framePattern = regexp.MustCompile(`(?:^|\n|template: )([^\n:]+):(\d+):\d+:?\s+executing "[^\n]*?" at <(.*?)>:\s+`)
	// A missing value reaches a function as nil, as an interface {} that holds
	// none, or as the empty list or string that values.yaml has in its place.
	nilPattern = regexp.MustCompile(`nil pointer|untyped nil|invalid value; expected|got interface \{\}|<nil>|is nil|nil map|zero Value|` +
		`invalid type for comparison|incompatible types for comparison|index out of range|(?i:invalid semantic version|version string empty)`)
	// harmlessPattern matches the start of those of Go's messages that quote no value.
	harmlessPattern = regexp.MustCompile(`^(?:error calling \w+:\s+(?:template: )?)?(?:` +
		`(?:nil pointer evaluating|wrong type for value;|invalid value;|can't evaluate field|wrong number of args|` +
		`incompatible types for comparison|invalid type for comparison|runtime error:|interface conversion:|` +
		`(?:index|len|slice) of|can't index item of type|exceeded maximum template depth)[^\n]*|` +
		`no template "[\w./-]*"|template "[\w./-]*" not defined|range can't iterate|can't give argument to non-function|(?:reflect: slice )?index out of range|` +
		`rendering template has a nested reference|(?i:invalid semantic version))|^error calling \w+`)
	literalPattern = regexp.MustCompile("(include |template )?(\"(?:\\\\.|[^\"\\\\])*\"?|`[^`]*`?)")
	wordPattern    = regexp.MustCompile(`[\pL\pN](?:\S*[\pL\pN])?`)
)

// failure is an error of Helm's engine, in words that hold no value.
type failure struct {
	template *chartTemplate
	line     int
	detail   string
	kind     failureKind
}

type failureKind uint8

const (
	mistake   failureKind = iota
	syntax                // the template does not parse
	refusal               // required or fail
	nilValue              // a value that the template takes for granted
	undefined             // an include that nothing defines
)

// failureLog turns the failures of one rendering into its gaps and faults.
type failureLog struct {
	*rendering
	told map[failure]bool
	// unparsed says that a file's definitions were lost to a syntax error.
	unparsed bool
	words    map[string]bool
}

// add records the error that ended a template or the parse, sets the template aside, and
// reports whether another pass can get further.
func (l *failureLog) add(run *trace, err error) bool {
	var culprit *chartTemplate
	if len(run.open) > 0 {
		culprit = run.open[len(run.open)-1]
	}
	f := l.parse(err.Error(), culprit)
	if f.kind == syntax {
		culprit = f.template
	}
	if culprit == nil {
		l.addFault(renderFault(l.chartPlace(), fmt.Sprintf("Helm cannot render the chart %s.", l.Release.Chart), templateRemedy))
		return false
	}
	culprit.setAside(f.kind != syntax)
	if f.kind == undefined && l.unparsed {
		return true
	}
	l.unparsed = l.unparsed || f.kind == syntax && strings.Contains(culprit.text, "define")

	// One helper fails many templates, and one absent library fails them in many ways.
	place := f.template.place(f.line)
	wanting := f.kind == refusal || f.kind == nilValue
	absent := l.lacking && (wanting || f.kind == undefined)
	cause := failure{template: f.template, line: f.line}
	if absent {
		cause = failure{}
	} else if f.kind == refusal { // Helm gives only the outermost place
		cause = failure{detail: f.detail}
	}
	told := l.told[cause]
	l.told[cause] = true

	switch {
	case told:
	case absent:
		l.addGap(place, fmt.Sprintf("%s fails (%s), and so may other templates, while part of the chart is absent.", culprit.path, f.detail))
	case wanting && (l.Release.Incomplete || l.Release.Guessed):
		l.addGap(place, fmt.Sprintf("%s needs a value that is unknown here: %s. %s", culprit.path, f.detail, valuesAdvice))
	case wanting && len(run.sought) > 0, f.kind == refusal && l.asksForAPI(f):
		l.addGap(place, fmt.Sprintf("%s fails (%s) without what the cluster holds, which is unknown offline.", culprit.path, f.detail))
	case l.Release.Guessed && f.kind != syntax:
		l.addGap(place, fmt.Sprintf("%s fails with values that are a guess: %s. %s", culprit.path, f.detail, valuesAdvice))
	default:
		l.addFault(renderFault(place, fmt.Sprintf("Helm cannot render %s: %s.", culprit.path, f.detail), templateRemedy))
	}
	return true
}

// asksForAPI reports whether a refusal may come from a test for an API that
// only the real cluster has: in the template, or in a file that has its words.
func (l *failureLog) asksForAPI(f failure) bool {
	message, _, _ := strings.Cut(f.detail, "…")
	for _, t := range l.templates {
		if strings.Contains(t.text, "APIVersions") && (t == f.template || message != "" && strings.Contains(t.text, message)) {
			return true
		}
	}
	return false
}

func (l *failureLog) parse(text string, running *chartTemplate) failure {
	f := failure{template: running, detail: "the template fails"}
	locate := func(name, line string) {
		if t := l.templates[name]; t != nil {
			f.template = t
			f.line, _ = strconv.Atoi(line)
		}
	}
	if match := syntaxPattern.FindStringSubmatch(text); match != nil {
		locate(match[1], match[2])
		f.kind, f.detail = syntax, hideLiterals(match[3])
		return f
	}
	if match := refusalPattern.FindStringSubmatch(text); match != nil {
		locate(match[1], match[2])
		f.kind, f.detail = refusal, l.authorsWords(match[3])
		return f
	}
	// The innermost frame in a file has the mistake. Text given to tpl is a
	// value, so nothing after that call is quoted.
	var reason, expression string
	for _, frame := range framePattern.FindAllStringSubmatchIndex(text, -1) {
		if name := text[frame[2]:frame[3]]; l.templates[name] != nil && !strings.HasPrefix(reason, "error calling tpl") {
			locate(name, text[frame[4]:frame[5]])
			expression, reason = text[frame[6]:frame[7]], text[frame[1]:]
		}
	}
	if harmless := harmlessPattern.FindString(reason); harmless != "" {
		f.detail = strings.Join(strings.Fields(harmless), " ")
	}
	if expression != "" && expression[0] != '"' {
		f.detail += " in `" + hideLiterals(expression) + "`"
	}
	switch {
	case strings.Contains(reason, `no template "`) || strings.Contains(reason, `" not defined`):
		f.kind = undefined
	case nilPattern.MatchString(reason):
		f.kind = nilValue
	}
	return f
}

// hideLiterals blanks the strings in template code, but for names of templates,
// functions and variables.
func hideLiterals(code string) string {
	if strings.HasPrefix(code, "function ") || strings.HasPrefix(code, "undefined variable ") {
		return code
	}
	return literalPattern.ReplaceAllStringFunc(code, func(literal string) string {
		if literal[0] != '"' && literal[0] != '`' || len(literal) <= len(`"}}"`) {
			return literal
		}
		return `"…"`
	})
}

// authorsWords keeps those words of a chart's own message that stand in its
// actions, helpers or notes. The others came from values or from a manifest's
// text, and may be secret.
func (l *failureLog) authorsWords(message string) string {
	if l.words == nil {
		l.words = map[string]bool{}
		unquote := strings.NewReplacer(`\n`, " ", `\t`, " ", `\"`, `"`, "{{", " ", "}}", " ")
		for _, t := range l.templates {
			text := t.text
			if name := path.Base(t.name); !strings.HasPrefix(name, "_") && name != "NOTES.txt" {
				found, _ := templatefile.ScanActions(text)
				text = strings.Join(collect.Map(found, func(a templatefile.Action) string { return text[a.Start:a.End] }), " ")
			}
			for _, word := range wordPattern.FindAllString(unquote.Replace(text), -1) {
				l.words[word] = true
			}
		}
	}
	const maxWords = 50
	var kept []string
	for field := range strings.FieldsSeq(message) {
		if word := wordPattern.FindString(field); !l.words[word] && (word != "" || len(field) > 2) || len(kept) >= maxWords {
			field = "…"
		}
		if field != "…" || len(kept) == 0 || kept[len(kept)-1] != field {
			kept = append(kept, field)
		}
	}
	return strings.TrimRight(strings.Join(kept, " "), ".!")
}
