package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/prunelint/prunelint/internal/object"
)

// releaseValues merges the release's values as Helm merges -f and --set.
func releaseValues(rel *Release) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range rel.Values {
		values, err := object.Decode[map[string]any](layer)
		if err != nil {
			return nil, errors.New("they are a " + layer.Type().String() + ", not a map")
		}
		merged = loader.MergeMaps(merged, values)
	}
	for _, parameter := range rel.Set {
		parse := strvals.ParseInto
		if parameter.ForceString {
			parse = strvals.ParseIntoString
		}
		if parse(parameter.Name+"="+escapeCommas(parameter.Value), merged) != nil { // its text may quote the value
			return nil, fmt.Errorf("the parameter %q cannot be set", parameter.Name)
		}
	}
	return merged, nil
}

func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

// holdsText reports whether any string in decoded values has the text.
func holdsText(values any, text string) bool {
	switch v := values.(type) {
	case string:
		return strings.Contains(v, text)
	case []any:
		for _, item := range v {
			if holdsText(item, text) {
				return true
			}
		}
	case map[string]any:
		for _, item := range v {
			if holdsText(item, text) {
				return true
			}
		}
	}
	return false
}

// kubernetesMinor is the version of Kubernetes 1 that charts are rendered for.
// It follows the client library that Helm is built with.
const kubernetesMinor = 37

// capabilities are those of `helm template`. If the release does not give the
// cluster's version, a chart that rules out the current one gets the newest
// that it accepts.
func capabilities(rel *Release, constraint string) *common.Capabilities {
	caps := common.DefaultCapabilities.Copy()
	caps.APIVersions = slices.Concat(caps.APIVersions, rel.APIVersions)
	if given, err := common.ParseKubeVersion(rel.KubeVersion); err == nil {
		caps.KubeVersion = *given
		return caps
	}
	version := func(minor int) string { return fmt.Sprintf("v1.%d.0", minor) }
	minor := kubernetesMinor
	for constraint != "" && minor > 0 && !chartutil.IsCompatibleRange(constraint, version(minor)) {
		minor--
	}
	minor = cmp.Or(minor, kubernetesMinor)
	caps.KubeVersion = common.KubeVersion{Version: version(minor), Major: "1", Minor: strconv.Itoa(minor)}
	return caps
}
