// Package valuesfile reads what the path of a Helm values file says of its purpose.
package valuesfile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/memo"
	"github.com/prunelint/prunelint/internal/repo"
)

// Purpose is what a values file is for, going by its path alone.
type Purpose uint8

const (
	// None is a file that gives a deployed chart no values: an example, a test's, or no values file.
	None Purpose = iota
	// Unnamed values are for no one environment that the path tells. Secrets are among them.
	Unnamed
	// Shared values lie beneath those of every environment.
	Shared
	// Feature values switch an option on.
	Feature
	// Doubtful values have a name that may be an environment's.
	Doubtful
	// Environment values have a name, or a folder, that is one's.
	Environment
)

// File is the reading of a path.
type File struct {
	Purpose Purpose
	// Name is that of the environment, feature or layer.
	Name string
	// ForChart is set if the path has the chart's name.
	ForChart bool
}

// words matches a name that has one of some words, between anything but letters.
func words(list string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(` + list + `)($|[^a-z])`)
}

// oneOf matches a name that is one of some words.
func oneOf(list string) *regexp.Regexp { return regexp.MustCompile(`(?i)^(` + list + `)$`) }

var (
	undeployedFolder = oneOf(`\..*|ci|tests|testdata|e2e|fixtures|examples?|samples?|docs?|hack|templates|crds|files|linter_values`)
	undeployedWord   = words(`examples?|samples?|schema|template|tmpl|tpl|dist|lint|linter|unittests?|e2e|bak|old|orig`)
	secretWord       = words(`secrets?|enc|encrypted|sops|sealed|credentials`)
	sharedName       = oneOf(`common|globals?|shared|defaults?|base|all`)
	featureWord      = words(`ha|minimal|full|small|medium|large|tls|ssl|with|without|no|enabled?|disabled?|debug|standalone|` +
		`external|custom|overrides?|extra|images?|versions?|ingress|metrics|monitoring|persistence|gpu|airgap|offline|quickstart`)
	environmentWord = words(`[a-z]*prod|[a-z]*dev|production|prd|live|develop|development|stage|staging|stg|qa|uat|sit|int|` +
		`integration|acc|acceptance|sandbox|preview`)
	trialName = oneOf(`dev|develop|development|local|test|qa|uat|stage|staging|stg|preprod|sandbox|preview`)
	// A folder of environments says what its entries are, and a plain one does not.
	environmentsFolder = oneOf(`envs?|environments?|clusters?|stages?`)
	plainFolder        = oneOf(`overrides|overlays|configs?|deploy|deployments?|helm`)
	valuesFolder       = oneOf(`([a-z]+[-_])?values([-_.]?files|\.d)?`)
	valuesStem         = regexp.MustCompile(`(?i)^(?:values(?:[-_.](.+))?|(.+)[-_.]values)$`)
)

// Read interprets a path that counts from a chart's folder, or from one above it.
// chart is the name of the chart's folder, and may be empty.
func Read(file, chart string) File {
	if !strings.Contains(file, chart) {
		chart = ""
	}
	return readings.Get([2]string{file, chart}, func() File { return read(file, chart) })
}

// readings spare the patterns, as charts name their files alike.
var readings memo.Map[[2]string, File]

func read(file, chart string) (f File) {
	folders := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	stem, folders := folders[len(folders)-1], folders[:len(folders)-1]
	if !repo.IsYAML(file) || slices.ContainsFunc(folders, undeployedFolder.MatchString) {
		return File{}
	}
	saysValues, listed := valuesStem.MatchString(stem), slices.ContainsFunc(folders, environmentsFolder.MatchString)
	inFolder := listed || slices.ContainsFunc(folders, valuesFolder.MatchString)
	if saysValues {
		stem = valuesStem.ReplaceAllString(stem, "$1$2")
	}
	var names []string
	names, f.ForChart = namesIn(append(folders, stem), chart)
	switch f.Name = strings.Join(names, "-"); {
	case undeployedWord.MatchString(f.Name) || f.Name == "ci":
		return File{}
	case !saysValues && !inFolder && (len(names) != 1 || !environmentWord.MatchString(f.Name)):
		return File{}
	case f.Name == "" || secretWord.MatchString(f.Name):
		f.Purpose = Unnamed
	case len(names) > 1 && (!listed || stem != "" && stem != chart):
		f.Purpose = Unnamed // it may be a part of an environment's values, or one of several environments
	default:
		f.Purpose = purposeOf(f.Name, listed, len(folders) > 0 && !inFolder && stem == "")
	}
	return f
}

// namesIn returns the parts of a path that tell one file of a chart from another.
func namesIn(parts []string, chart string) (names []string, forChart bool) {
	for _, part := range parts {
		rest, prefixed := strings.CutPrefix(part, chart)
		switch {
		case part == "", environmentsFolder.MatchString(part), plainFolder.MatchString(part), valuesFolder.MatchString(part):
		case part == chart:
			forChart = true
		case prefixed && chart != "" && strings.ContainsAny(rest[:1], "-_."):
			names, forChart = append(names, rest[1:]), true
		default:
			names = append(names, part)
		}
	}
	return names, forChart
}

// purposeOf judges a name that is listed in a folder of environments, or else may be any folder's.
func purposeOf(name string, listed, anyFolder bool) Purpose {
	switch {
	case sharedName.MatchString(name):
		return Shared
	case listed, environmentWord.MatchString(name):
		return Environment
	case featureWord.MatchString(name), anyFolder && name != "test":
		return Feature
	}
	return Doubtful
}

// IsTrial reports whether an environment of that name implies a further one, which it is tried for.
func IsTrial(name string) bool { return trialName.MatchString(name) }
