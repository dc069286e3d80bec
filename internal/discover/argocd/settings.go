package argocd

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/discover/argocd/wildcard"
	"github.com/prunelint/prunelint/internal/discover/tool"
	"github.com/prunelint/prunelint/internal/kinds"
	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

const (
	trackingKey     = "application.resourceTrackingMethod"
	labelKey        = "application.instanceLabelKey"
	exclusionsKey   = "resource.exclusions"
	inclusionsKey   = "resource.inclusions"
	ignoredPrefix   = "resource.customizations.ignoreDifferences."
	controllerParam = "applicationsetcontroller."

	// The tracking labels that Argo CD and its chart default to.
	defaultLabel = "app.kubernetes.io/instance"
	chartLabel   = "argocd.argoproj.io/instance"
)

// settings are the statements that may configure the Argo CD which reads a definition. A setting
// that deletes more counts if any has it. One that spares counts only where it surely applies.
type settings struct {
	*tool.Definition
	namespace  string
	statements []*statement
	documents  memo.Map[string, object.Value]
	excluded   memo.Map[object.GroupKind, bool]
}

func settingsFor(d *tool.Definition, namespace string) *settings {
	s := &settings{Definition: d, namespace: namespace, statements: statements(d.Repository)}
	if !slices.ContainsFunc(s.statements, func(st *statement) bool { return st.data["application.namespaces"] != "" }) {
		s.statements = slices.DeleteFunc(slices.Clone(s.statements), func(st *statement) bool {
			return namespace != "" && st.namespace != "" && st.namespace != namespace
		})
	}
	return s
}

// stated returns the different values that a key is given, in order.
func (s *settings) stated(configMap, key string) (values []string) {
	for _, st := range s.statements {
		if value := strings.TrimSpace(st.data[key]); st.configMap == configMap && value != "" {
			values = append(values, value)
		}
	}
	return collect.SortedSet(values)
}

func (s *settings) switchedOn(param string) bool {
	return slices.ContainsFunc(s.stated(paramsMap, param), func(text string) bool {
		on, _ := strconv.ParseBool(text) // anything else is off
		return on
	})
}

// agreed returns what value gives for each way in which a ConfigMap may be deployed, unless those
// differ. An argocd-cm that is rendered for the cluster settles that. Otherwise any statement may
// hold, and so may the defaults unless all of some statement is applied to the cluster.
func (s *settings) agreed(configMap string, value func(data map[string]string) string) (agreed string, ok bool) {
	if o := s.Known[tool.Reference{Cluster: s.Cluster, Kind: kinds.ConfigMap.Kind, Namespace: cmp.Or(s.namespace, "argocd"), Name: configMap}]; o != nil && configMap == settingsMap {
		data, _ := tool.DataOf(o)
		return value(data), true
	}
	var values []string
	byDefault, applied := value(nil), false
	isUnapplied := func(file string) bool { return s.Applied == nil || !s.Applied(s.Cluster, file) }
	for _, st := range s.statements {
		if st.configMap == configMap {
			stated := value(st.data)
			values = append(values, stated)
			applied = applied || stated != byDefault && !slices.ContainsFunc(st.files, isUnapplied)
		}
	}
	if !applied {
		values = append(values, byDefault)
	}
	return values[0], len(slices.Compact(values)) == 1
}

// document returns the YAML that argocd-cm surely has under a key. It is first asked for
// when all apps are rendered.
func (s *settings) document(key string) object.Value {
	return s.documents.Get(key, func() (document object.Value) {
		if text, ok := s.agreed(settingsMap, func(data map[string]string) string { return strings.TrimSpace(data[key]) }); ok && text != "" {
			document, _ = yamlfile.FirstValue([]byte(text)) // broken text spares nothing
		}
		return document
	})
}

// policy returns the applicationsSync that is in force for a set that asks for own. The default, sync, is empty.
func (s *settings) policy(own string) string {
	policy, ok := s.agreed(paramsMap, func(data map[string]string) string {
		policy := strings.TrimSpace(data[controllerParam+"policy"])
		overrides, err := strconv.ParseBool(data[controllerParam+"enable.policy.override"])
		if overrides || err != nil && policy == "" {
			policy = cmp.Or(own, policy)
		}
		if policy == "sync" {
			return ""
		}
		return policy
	})
	if !ok {
		s.Missed = true // another app may yet deploy the setting
		return ""
	}
	return policy
}

func (s *settings) trackingLabel() string {
	if !slices.Contains(s.stated(settingsMap, trackingKey), "label") {
		return ""
	}
	return cmp.Or(cmp.Or(s.stated(settingsMap, labelKey)...), defaultLabel)
}

// of returns the settings as they bear on an Application.
func (s *settings) of(app *object.Object) deployer.ArgoSettings {
	server, entries := app.Get("spec", "destination", "server").Str(), app.Get("spec", "ignoreDifferences")
	hasFilters := sync.OnceValue(func() bool { return s.document(exclusionsKey).Exists() || s.document(inclusionsKey).Exists() })
	return deployer.ArgoSettings{
		App: app.Name, TrackingLabel: s.trackingLabel(),
		Excludes: func(gk object.GroupKind) bool {
			return hasFilters() && s.excluded.Get(gk, func() bool { return s.excludes(gk, server) })
		},
		Ignored: func(o *object.Object) (covering []object.Value) {
			for _, key := range []string{"all", strings.TrimPrefix(o.Group+"_"+o.Kind, "_")} {
				covering = append(covering, s.document(ignoredPrefix+key))
			}
			for _, e := range entries.Items() {
				if globMatches(e.Get("group").Str(), o.Group) && globMatches(e.Get("kind").Str(), o.Kind) &&
					cmp.Or(e.Get("name").Str(), o.Name) == o.Name && cmp.Or(e.Get("namespace").Str(), o.Namespace) == o.Namespace {
					covering = append(covering, e)
				}
			}
			return covering
		},
	}
}

// excludes reports whether a kind is surely filtered out. The server is empty if a destination goes by name.
func (s *settings) excludes(gk object.GroupKind, server string) bool {
	allows := func(patterns object.Value, name string) bool {
		return patterns.Len() == 0 || slices.ContainsFunc(patterns.Strings(), func(pattern string) bool { return globMatches(pattern, name) })
	}
	hasKind := func(filter object.Value) bool {
		listed := filter.Get("kinds").Strings()
		return allows(filter.Get("apiGroups"), gk.Group) && (len(listed) == 0 || slices.Contains(listed, "*") || slices.Contains(listed, gk.Kind))
	}
	hasCluster := func(filter object.Value) bool { return allows(filter.Get("clusters"), server) }
	inclusions := s.document(inclusionsKey).Slice()
	return slices.ContainsFunc(s.document(exclusionsKey).Slice(), func(f object.Value) bool { return hasKind(f) && hasCluster(f) }) ||
		slices.ContainsFunc(inclusions, hasCluster) &&
			!slices.ContainsFunc(inclusions, func(f object.Value) bool { return hasKind(f) && (server == "" || hasCluster(f)) })
}

func globMatches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[{\`) {
		return pattern == name
	}
	matches, _ := wildcard.Compile(pattern) // one past the limit matches nothing
	return matches(name)
}
