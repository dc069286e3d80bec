package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/spell"
)

var (
	matchPattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9]*|\*\*?\.[a-z0-9][a-z0-9-]*)(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)
	fieldPattern = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)
)

func kindName() shape[string] {
	return matching(kindPattern, "is no kind: write Kind.group, with the kind as manifests spell it, as in Ledger.example.com")
}

func fieldName() shape[string] {
	return matching(fieldPattern, `is no field: write keys with dots between them and no index, as in spec.retain; a key with a dot or a slash goes in "key"`)
}

func entryShape() shape[kinds.Entry] {
	type entry = kinds.Entry
	pattern := matching(matchPattern, "is no pattern of kinds: write Kind.group, *.group or **.domain")
	scopes := []kinds.Scope{kinds.Namespaced, kinds.Cluster}
	scope := choice(scopes, func(text string) (kinds.Scope, error) { return spell.Choose("scope", text, scopes) })
	return mapOf(
		required(key("match", "The kinds: Kind.group, *.group or **.domain.", someOf(pattern), func(e *entry) *[]string { return &e.Match })),
		key("shape", "What tells the entry's objects from others that match.", conditionShape(), func(e *entry) *kinds.Condition { return &e.Shape }),
		key("scope", "Whether the objects live in a namespace.", scope, func(e *entry) *kinds.Scope { return &e.Scope }),
		key("loses", "The data that a deletion destroys, as in: its journal. Without it, the kind is harmless.", word(), func(e *entry) *string { return &e.Loses }),
		key("database", "The object stands for a database.", boolean(), func(e *entry) *bool { return &e.Database }),
		key("when", "Conditions, one of which must hold for the loss.", someOf(conditionShape()), func(e *entry) *[]kinds.Condition { return &e.When }),
		key("unless", "Lists of conditions. A list that holds throughout prevents the loss.",
			listOf(someOf(conditionShape())), func(e *entry) *[][]kinds.Condition { return &e.Unless }),
		key("protect", "How to prevent the loss, as in: set spec.retain to true.", word(), func(e *entry) *string { return &e.Protect }),
		key("claims", "Conditions, under any of which it has claims that outlive it and go with its Namespace.",
			someOf(conditionShape()), func(e *entry) *[]kinds.Condition { return &e.Claims }),
		key("disruptive", "Even when no data is lost, Git alone does not undo the deletion.", boolean(), func(e *entry) *bool { return &e.Disruptive }),
		key("refuses", "When the kind's webhook refuses a deletion.", conditionShape(), func(e *entry) *kinds.Condition { return &e.Refuses }),
		key("finalizer", "A finalizer that the controller always adds.", word(), func(e *entry) *string { return &e.Finalizer }),
		key("takes", "The objects that go too.", takingShape(), func(e *entry) *kinds.Taking { return &e.Takes }),
		key("needs", "The objects that it names and cannot do without.", listOf(needShape()), func(e *entry) *[]kinds.Need { return &e.Needs }),
		key("createsTarget", "Its controller creates the Namespace in spec.targetNamespace.", boolean(), func(e *entry) *bool { return &e.CreatesTarget }),
		key("source", "Where this was read.", text(), func(e *entry) *string { return &e.Source }),
	).then(func(e *entry, in input) {
		if e.Loses == "" && (e.When != nil || e.Unless != nil || e.Protect != "") {
			in.check(errors.New(`"when", "unless" and "protect" are about a loss: add the key "loses"`))
		}
		for _, match := range e.Match {
			if !strings.Contains(match, ".") && !kindPattern.MatchString(match) {
				in.key("match").check(fmt.Errorf("%q is no kind: write Kind.group, with the kind as manifests spell it", match))
			}
		}
		for i, need := range e.Needs {
			if need.ToGo && e.Finalizer == "" {
				in.key("needs").check(fmt.Errorf(`item %d has "toGo", but only a finalizer holds up a deletion: add the key "finalizer"`, i))
			}
		}
	})
}

func conditionShape() shape[kinds.Condition] {
	type condition = kinds.Condition
	values := someOf(scalar(text()).with(func(s *schema) { s.Type = []string{"string", "boolean", "number"} }))
	return mapOf(
		required(key("field", "Keys with dots between them. Each item of a list on the way counts.", fieldName(), func(c *condition) *string { return &c.Field })),
		key("key", "One more key, which may have dots. {group} is the object's API group.", word(), func(c *condition) *string { return &c.Key }),
		key("onNamespace", "Test the object's Namespace in its place.", boolean(), func(c *condition) *bool { return &c.OnNamespace }),
		key("is", "Some value of the field is one of these.", values, func(c *condition) *[]string { return &c.Is }),
		key("only", "Every value of the field is one of these.", values, func(c *condition) *[]string { return &c.Only }),
		key("lacks", "No value of the field is one of these.", values, func(c *condition) *[]string { return &c.Lacks }),
	)
}

func takingShape() shape[kinds.Taking] {
	type taking = kinds.Taking
	return mapOf(
		required(key("kind", "Their kind, as Kind.group.", kindName(), func(t *taking) *string { return &t.Kind })),
		key("names", "Fields, of which the first that is set names them.", someOf(fieldName()), func(t *taking) *[]string { return &t.Names }),
		key("label", "The label in which Namespaces carry this object's name.", word(), func(t *taking) *string { return &t.Label }),
		key("unless", "Conditions, any of which leaves them.", listOf(conditionShape()), func(t *taking) *[]kinds.Condition { return &t.Unless }),
	).then(func(t *taking, in input) {
		if (t.Names == nil) == (t.Label == "") {
			in.check(errors.New(`it needs one of the keys "names" and "label", and not both`))
		} else if t.Label != "" && t.Kind != kinds.Namespace.Kind {
			in.check(fmt.Errorf(`"label" picks only Namespaces: use "names" for a %s`, t.Kind))
		}
	})
}

func needShape() shape[kinds.Need] {
	type need = kinds.Need
	return mapOf(
		required(key("field", "Where the name is, or a map with name and perhaps namespace, kind and apiVersion.", fieldName(), func(n *need) *string { return &n.Field })),
		key("key", "One more key, which may have dots.", word(), func(n *need) *string { return &n.Key }),
		key("kind", "The needed kind, as Kind.group, where the field gives none.", kindName(), func(n *need) *string { return &n.Kind }),
		key("anyNamespace", "The needed object may be in another namespace.", boolean(), func(n *need) *bool { return &n.AnyNamespace }),
		key("unless", "Conditions, any of which lifts the need.", listOf(conditionShape()), func(n *need) *[]kinds.Condition { return &n.Unless }),
		key("toGo", "The object's own deletion needs it too.", boolean(), func(n *need) *bool { return &n.ToGo }),
		key("waits", "When the needed object's deletion waits for all that need it.", conditionShape(), func(n *need) *kinds.Condition { return &n.Waits }),
		key("protect", "How to make it wait.", word(), func(n *need) *string { return &n.Protect }),
	)
}
