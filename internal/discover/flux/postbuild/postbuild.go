// Package postbuild substitutes variables as a Flux Kustomization's postBuild
// does, except that a variable which is unknown offline stays as it is written.
package postbuild

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const optOut = "kustomize.toolkit.fluxcd.io/substitute"

const (
	// maxGrowth bounds the bytes that substitution adds to one object. The API
	// server stores none that large.
	maxGrowth = 4 << 20
	// maxExpression and maxOperand bound ${…} and a value that an operator works
	// on. A longer one stays unknown.
	maxExpression, maxOperand = 1 << 10, 16 << 10
)

var errTooLarge = fmt.Errorf("is checked without substitution: its variables add more than the limit of %d MiB", maxGrowth>>20)

var replaceAll = regexp.MustCompile(`\$\{\w+//`)

// Variables are what a Kustomization substitutes.
type Variables struct {
	values map[string]string
	hidden map[string]bool
	// Open says that there may be more of them, so that no default is certain.
	Open bool
	// Always has Flux substitute even if there are none.
	Always bool
}

// Set defines a variable.
func (v *Variables) Set(name, value string) {
	v.define(name, strings.ReplaceAll(value, "\n", ""), false)
}

// Hide defines a variable whose value is unknown.
func (v *Variables) Hide(name string) { v.define(name, "", true) }

func (v *Variables) define(name, value string, hidden bool) {
	if v.values == nil {
		v.values, v.hidden = map[string]string{}, map[string]bool{}
	}
	v.values[name], v.hidden[name] = value, hidden
}

// Apply returns o after substitution. An error is a clause to follow o's name.
func (v *Variables) Apply(o object.Object) (object.Object, error) {
	if len(v.values) == 0 && !v.Always || !o.Body.Contains("$") || o.Label(optOut) == "disabled" || o.Annotation(optOut) == "disabled" {
		return o, nil
	}
	room := maxGrowth
	body, err := o.Body.MapStrings(func(text string) (object.Value, error) {
		if !strings.Contains(text, "$") {
			return object.String(text), nil
		}
		expanded, err := v.expand(text, &room)
		return retype(text, expanded), err
	})
	if err != nil {
		return o, err
	}
	return object.New(body, o.Origin), nil
}

func (v *Variables) expand(text string, room *int) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		end := closingBrace(after)
		if end < 0 {
			out.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		value := v.evaluate("$" + after[:end+1])
		if *room -= len(value); *room < 0 {
			return "", errTooLarge
		}
		out.WriteString(value)
		text = after[end+1:]
	}
}

// closingBrace returns the index of the brace that closes the one at the start
// of text, or -1.
func closingBrace(text string) int {
	if !strings.HasPrefix(text, "{") {
		return -1
	}
	depth := 1
	for i := 1; i < min(len(text), maxExpression); i++ {
		if text[i] == '{' && text[i-1] == '$' {
			depth++
		} else if text[i] == '}' {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// evaluate returns the expression itself if its value is not certain.
func (v *Variables) evaluate(expression string) (value string) {
	if name := expression[2 : len(expression)-1]; v.values[name] != "" {
		return v.values[name]
	}
	defer func() {
		if recover() != nil { // the library slices out of range on some offsets
			value = expression
		}
	}()
	if replaceAll.MatchString(expression) && strings.Count(expression, "${") > 1 {
		return expression // nested replacements multiply the length without bound
	}
	certain := true
	value, err := envsubst.Eval(expression, func(name string) (string, bool) {
		value, set := v.values[name]
		if v.hidden[name] || !set && v.Open || len(value) > maxOperand {
			certain = false
			return "", false
		}
		return value, set
	})
	if err != nil || !certain {
		return expression
	}
	return value
}

// retype reads the result as Flux does. It substitutes in YAML text that
// quotes a string only where it must, so that "${REPLICAS}" becomes a number.
func retype(text, expanded string) object.Value {
	if expanded != text && isPlain(text) {
		if parsed, err := yamlfile.Values([]byte("v: " + expanded)); err == nil && len(parsed) == 1 {
			return parsed[0].Get("v")
		}
	}
	return object.String(expanded)
}

// isPlain reports whether Flux's YAML library writes a string without quotes.
func isPlain(text string) bool {
	if strings.Contains(text, "\n") {
		return false
	}
	written, err := yaml.Marshal(text)
	return err == nil && written[0] != '\'' && written[0] != '"'
}
