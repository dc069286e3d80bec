package appset

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prunelint/prunelint/internal/load/wildcard"
	"github.com/prunelint/prunelint/internal/object"
)

func (r *run) git(body object.Value, outer params) ([]params, error) {
	byFile := body.Get("directories").Len() == 0
	var matches []string
	if byFile {
		matches = choose(r.repo.Files, body.Get("files"), wildcard.Matcher)
	} else {
		matches = slices.DeleteFunc(choose(r.repo.Dirs, body.Get("directories"), dirMatcher), hidden)
	}
	if why := r.repo.Remote(body.Get("repoURL").Str(), body.Get("revision").Text(), len(matches) > 0); why != "" {
		return nil, unknownError("its git generator reads " + why)
	}
	var sets []params
	for _, match := range matches {
		found, dir, file := []params{{}}, match, ""
		if byFile {
			var err error
			if found, err = r.fileParams(match); err != nil {
				return nil, fmt.Errorf("%s: %w", match, err)
			}
			dir, file = path.Dir(match), path.Base(match)
		}
		for _, p := range found {
			p = combine(p, r.pathParams(body.Get("pathParamPrefix").Str(), dir, file))
			values, err := r.renderer.value(body.Get("values"), combine(p, outer))
			if err != nil {
				return nil, err
			}
			extra, err := r.params(object.Map(object.Entry{Key: "values", Value: values}))
			if err != nil {
				return nil, err
			}
			sets = append(sets, combine(p, extra))
		}
	}
	return sets, nil
}

// choose returns the sorted names that an entry includes and none excludes.
func choose(names []string, entries object.Value, matcher func(pattern string) func(string) bool) []string {
	var included []string
	excluded := map[string]bool{}
	for _, entry := range entries.Items() {
		pattern := path.Clean(entry.Get("path").Str())
		matches, exclude := matcher(pattern), entry.Get("exclude").IsTrue()
		for _, name := range wildcard.Candidates(names, pattern) {
			switch {
			case !matches(name):
			case exclude:
				excluded[name] = true
			default:
				included = append(included, name)
			}
		}
	}
	slices.Sort(included)
	return slices.DeleteFunc(slices.Compact(included), func(name string) bool { return excluded[name] })
}

func dirMatcher(pattern string) func(string) bool {
	return func(dir string) bool {
		ok, _ := path.Match(pattern, dir) // Argo CD skips a malformed pattern too
		return ok
	}
}

func hidden(dir string) bool { return strings.Contains("/"+dir, "/.") }

// fileParams reads a file that holds one map of parameters or a list of them.
func (r *run) fileParams(file string) ([]params, error) {
	documents, err := r.repo.Values(file)
	if err != nil {
		return nil, err
	}
	r.batch.Files = append(r.batch.Files, file)
	elements := object.List(object.Map())
	if len(documents) > 0 {
		if elements = documents[0]; elements.Type() != object.ListType {
			elements = object.List(elements)
		}
	}
	return r.list(object.Map(object.Entry{Key: "elements", Value: elements}))
}

func (r *run) pathParams(prefix, dir, file string) params {
	about := params{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(dir, "/")
	if r.renderer.goTemplate {
		about["path"], about["segments"] = dir, segments
		if prefix != "" {
			return params{prefix: params{"path": about}}
		}
		return params{"path": about}
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	p := flatten(params{key: about})
	p[key] = dir
	for i, segment := range segments {
		p[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return p
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize makes a DNS name of text.
func normalize(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}
