package config

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/selector"
)

// fileShape is the whole config file.
func fileShape(rules []lint.Rule) shape[Config] {
	return mapOf(append(sharedKeys(rules, func(c *Config) *Config { return c }),
		key("apps", "Apps that the repository does not declare itself.",
			listOf(appShape()), func(c *Config) *[]App { return &c.Apps }),
		key("sources", "Sources that are folders of this repository, such as an OCI artifact that CI builds.",
			listOf(sourceShape()), func(c *Config) *[]Source { return &c.Sources }),
		key("clusters", "The clusters that are registered with Argo CD, for the generators of ApplicationSets.",
			listOf(clusterShape()).then(checkClusterNames), func(c *Config) *[]Cluster { return &c.Clusters }),
		key("charts", "Folders of chart archives, which stand in for remote charts.",
			listOf(parsed(parsePath)), func(c *Config) *[]string { return &c.Charts }),
		key("exclude", "Patterns of paths that are not linted. ** matches any number of folders.",
			listOf(parsed(parsePattern)), func(c *Config) *[]string { return &c.Exclude }),
	)...)
}

// sharedKeys name no file, so the function takes them too.
func sharedKeys[T any](rules []lint.Rule, config func(*T) *Config) []field[T] {
	jobs := mapOf(key("ttl", "The TTL that a fix gives a Job: seconds, or a duration such as 1h.",
		ttlShape(), func(ttl **int32) **int32 { return ttl }))
	return []field[T]{
		key("deployer", "The deployer of manifests that declare none.",
			deployerShape(), func(t *T) *deployer.Name { return &config(t).Deployer }),
		key("rules", "The severity of a rule, or of every rule in a pack.",
			rulesShape(rules), func(t *T) *map[lint.RuleName]lint.Severity { return &config(t).Rules }),
		key("ignore", "Findings to hide.",
			listOf(ignoreShape(rules)), func(t *T) *[]lint.IgnoreEntry { return &config(t).Ignores }),
		key("keep", "What counts as data, and as kept.",
			keepShape(), func(t *T) *Keep { return &config(t).Keep }),
		key("jobs", "How Jobs are fixed.",
			jobs, func(t *T) **int32 { return &config(t).TTL }),
	}
}

func deployerShape() shape[deployer.Name] { return choice(deployer.Names(), ParseDeployer) }

func appShape() shape[App] {
	return mapOf(
		required(key("path", "The folder, kustomization or chart that the app deploys.",
			parsed(parsePath), func(a *App) *string { return &a.Path })),
		key("deployer", "The app's deployer.", deployerShape(), func(a *App) *deployer.Name { return &a.Deployer }),
		key("name", "The name of the app, and of its Helm release.", word(), func(a *App) *string { return &a.Name }),
		key("namespace", "The namespace of objects that name none.", word(), func(a *App) *string { return &a.Namespace }),
		key("values", "Helm values files, looked for in the chart and then at the root.",
			listOf(word()), func(a *App) *[]string { return &a.Values }),
		key("environments", "A pattern of values files, such as values-*.yaml. Each match is an app, in a cluster of the name that the wildcard matches.",
			parsed(parsePattern), func(a *App) *string { return &a.Environments }),
		key("cluster", "A name for the app's cluster. Objects interact only within one.",
			word(), func(a *App) *string { return &a.Cluster }),
	).then(func(a *App, in input) {
		a.Place = in.place
		if a.Environments != "" && a.Cluster != "" {
			in.check(errors.New(`each environment names its own cluster: drop "cluster" or "environments"`))
		}
		for i, file := range a.Values {
			if isAbsolute(file) || leaves(path.Join(a.Path, file)) || strings.Contains(file, `\`) {
				in.below(object.At("values").Index(i), object.String(file)).check(notInRepository(file))
			}
		}
	})
}

var sourceName = regexp.MustCompile(`^(GitRepository|OCIRepository|Bucket|ExternalArtifact)(/[a-z0-9][-a-z0-9.]*){1,2}$`)

func sourceShape() shape[Source] {
	name := matching(sourceName, "names no Flux source: write Kind/namespace/name, as in OCIRepository/flux-system/apps; "+
		"the kinds are GitRepository, OCIRepository, Bucket and ExternalArtifact")
	return mapOf(
		key("url", "The source's URL, without a tag.", word(), func(s *Source) *string { return &s.URL }),
		key("name", "A Flux source, as Kind/namespace/name.", name, func(s *Source) *string { return &s.Name }),
		required(key("path", "The folder that is the source's root.", parsed(parsePath), func(s *Source) *string { return &s.Path })),
	).withEither("source", "url", "name")
}

func rulesShape(rules []lint.Rule) shape[map[lint.RuleName]lint.Severity] {
	severity := choice(collect.Map(ruleSeverities, lint.Severity.String), func(s string) (lint.Severity, error) { return parseSeverity(s, ruleSeverities) })
	s := schema{Type: []string{"object", "null"}, Properties: map[string]schema{}, AdditionalProperties: new(false)}
	levels := append(slices.Clone(severity.schema.Enum), object.Bool(false))
	for _, rule := range rules {
		s.Properties[string(rule.Pack)] = schema{Description: "Every rule of the " + string(rule.Pack) + " pack.", Enum: levels}
		s.Properties[string(rule.Name)] = schema{Description: "A rule of the " + string(rule.Pack) + " pack.", Enum: levels}
	}
	return shape[map[lint.RuleName]lint.Severity]{s, func(in input) map[lint.RuleName]lint.Severity {
		if !in.Exists() || !in.is(object.MapType) {
			return nil
		}
		written := map[string]lint.Severity{}
		for name, v := range in.Entries() {
			if v.IsFalse() { // YAML reads a bare off as false
				v = object.String(lint.Off.String())
			}
			entry := in.below(object.At(name), v)
			_, err := parseRule(name, rules)
			entry.checkKey(err)
			written[name] = scalar(severity).read(entry)
		}
		severities := map[lint.RuleName]lint.Severity{}
		for _, rule := range rules {
			if severity, found := forRule(written, rule); found {
				severities[rule.Name] = severity
			}
		}
		return severities
	}}
}

func ignoreShape(rules []lint.Rule) shape[lint.IgnoreEntry] {
	rule := choice(lint.NamesWithPacks(rules), func(name string) (lint.RuleName, error) { return parseRule(name, rules) })
	matches := parsed(func(text string) (func(object.ID, string) bool, error) {
		s, err := selector.Parse(text)
		return func(id object.ID, cluster string) bool { return s.Selects(id, cluster, kinds.Lookup) }, err
	})
	return mapOf(
		required(key("rule", "The rule or pack to ignore.", rule, func(i *lint.IgnoreEntry) *lint.RuleName { return &i.Rule })),
		key("object", "The objects to ignore it on: Kind[.group]/[namespace/]name[@cluster], with globs. The default is all.",
			matches, func(i *lint.IgnoreEntry) *func(object.ID, string) bool { return &i.Matches }),
		key("path", "A pattern of the files to ignore it in. ** matches any number of folders. The default is all.",
			parsed(parsePattern), func(i *lint.IgnoreEntry) *string { return &i.Path }),
		key("reason", "Why the finding does not matter here.", text(), func(i *lint.IgnoreEntry) *string { return &i.Reason }),
	).then(func(i *lint.IgnoreEntry, in input) { i.Place = in.place })
}

func keepShape() shape[Keep] {
	name := kindName()
	kind := shape[object.GroupKind]{name.schema, func(in input) object.GroupKind { return object.ParseGroupKind(name.read(in)) }}
	return mapOf(
		key("customResources", "Which unmarked custom resources are warnings: those that may hold data, or all.",
			choice(customResources, ParseCustomResources), func(k *Keep) *bool { return &k.AllCustomResources }),
		key("kinds", "More kinds that hold data, as Kind.group.",
			listOf(kind), func(k *Keep) *[]object.GroupKind { return &k.Kinds }),
		key("catalogue", "What deleting an object of a kind loses, takes and needs. These entries win over the built-in ones.",
			listOf(entryShape()), func(k *Keep) *[]kinds.Entry { return &k.Catalogue }),
		key("markers", "A team's own markers, which keep an object under any deployer.",
			listOf(markerShape()), func(k *Keep) *[]deployer.Marker { return &k.Markers }),
	)
}

func markerShape() shape[deployer.Marker] {
	return mapOf(
		key("annotation", "The annotation's key.", word(), func(m *deployer.Marker) *string { return &m.Annotation }),
		key("label", "The label's key.", word(), func(m *deployer.Marker) *string { return &m.Label }),
		required(key("value", "The value that keeps the object.", text(), func(m *deployer.Marker) *string { return &m.Value })),
	).withEither("marker", "annotation", "label")
}

func ttlShape() shape[*int32] {
	ttl := scalar(parsed(ParseTTL))
	s := schema{Type: []string{"integer", "string"}, Minimum: new(0), Maximum: new(math.MaxInt32), Pattern: `^([0-9]+d?|([0-9.]+[hms])+)$`}
	return shape[*int32]{s, func(in input) *int32 {
		if in.IsOctal() {
			in.check(fmt.Errorf("YAML reads %s as octal, which makes %s seconds: drop the leading zero", in.Text(), in))
			return nil
		}
		return new(ttl.read(in))
	}}
}

var kindPattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)

// parsePath returns a clean path from the repository's root.
func parsePath(text string) (string, error) {
	if text == "" || isAbsolute(text) || leaves(path.Clean(text)) || strings.Contains(text, `\`) {
		return "", notInRepository(text)
	}
	return path.Clean(text), nil
}

func parsePattern(text string) (string, error) {
	if text == "" || isAbsolute(text) || leaves(path.Clean(text)) {
		return "", notInRepository(text)
	}
	if strings.HasPrefix(text, "!") {
		return "", fmt.Errorf(`%q cannot take back another pattern: narrow that one, or write \! for a name that starts so`, text)
	}
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%q is no pattern: close each [ and {, or put a backslash before it", text)
	}
	return path.Clean(text), nil
}

func isAbsolute(p string) bool {
	return strings.HasPrefix(p, "/") || strings.Contains(p, "://") || len(p) > 1 && p[1] == ':'
}

func leaves(clean string) bool { return clean == ".." || strings.HasPrefix(clean, "../") }

func notInRepository(p string) error {
	return fmt.Errorf("%q is not a path inside the repository: write a relative one, with forward slashes", p)
}
