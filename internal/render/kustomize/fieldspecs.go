package kustomize

import (
	_ "embed"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/prunelint/prunelint/internal/object"
)

//go:embed fieldspecs.yaml
var defaultSpecsText []byte

var defaultSpecs = sync.OnceValue(func() *fieldSpecs {
	specs, err := parseSpecs(defaultSpecsText)
	if err != nil {
		panic(err)
	}
	return specs
})

// fieldSpecs says which fields each transformer writes, in the format of a file
// under configurations. It is never changed once made.
type fieldSpecs struct {
	NamePrefix                types.FsSlice `json:"namePrefix"`
	NameSuffix                types.FsSlice `json:"nameSuffix"`
	Namespace                 types.FsSlice `json:"namespace"`
	CommonLabels              types.FsSlice `json:"commonLabels"`
	Labels                    types.FsSlice `json:"labels"`
	TemplateLabels            types.FsSlice `json:"templateLabels"`
	VolumeClaimTemplateLabels types.FsSlice `json:"volumeClaimTemplateLabels"`
	CommonAnnotations         types.FsSlice `json:"commonAnnotations"`
	VarReference              types.FsSlice `json:"varReference"`
	Images                    types.FsSlice `json:"images"`
	Replicas                  types.FsSlice `json:"replicas"`
	NameReference             []nameSpec    `json:"nameReference"`
}

// nameSpec lists the fields that name objects of one kind.
type nameSpec struct {
	resid.Gvk
	Fields types.FsSlice `json:"fieldSpecs"`
}

func (s *fieldSpecs) lists() []*types.FsSlice {
	return []*types.FsSlice{
		&s.NamePrefix, &s.NameSuffix, &s.Namespace, &s.CommonLabels, &s.Labels, &s.TemplateLabels,
		&s.VolumeClaimTemplateLabels, &s.CommonAnnotations, &s.VarReference, &s.Images, &s.Replicas,
	}
}

func (s *fieldSpecs) len() (n int) {
	for _, list := range s.lists() {
		n += len(*list)
	}
	for _, spec := range s.NameReference {
		n += 1 + len(spec.Fields)
	}
	return n
}

func (s *fieldSpecs) sort() *fieldSpecs {
	for _, list := range s.lists() {
		sort.Sort(*list)
	}
	sort.SliceStable(s.NameReference, func(i, j int) bool { return s.NameReference[i].IsLessThan(s.NameReference[j].Gvk) })
	return s
}

func parseSpecs(text []byte) (*fieldSpecs, error) {
	specs := &fieldSpecs{}
	if err := k8syaml.UnmarshalStrict(text, specs); err != nil {
		return nil, err
	}
	return specs.sort(), nil
}

// with returns s and more together, or nil if they disagree on creating a field.
func (s *fieldSpecs) with(more *fieldSpecs) *fieldSpecs {
	merged := *s
	var err error
	for i, list := range merged.lists() {
		if *list, err = slices.Clone(*list).MergeAll(*more.lists()[i]); err != nil {
			return nil
		}
	}
	merged.NameReference = slices.Clone(s.NameReference)
	for _, spec := range more.NameReference {
		i := slices.IndexFunc(merged.NameReference, func(own nameSpec) bool { return own.Equals(spec.Gvk) })
		if i < 0 {
			merged.NameReference = append(merged.NameReference, spec)
		} else if merged.NameReference[i].Fields, err = slices.Clone(merged.NameReference[i].Fields).MergeAll(spec.Fields); err != nil {
			return nil
		}
	}
	if reflect.DeepEqual(&merged, s) {
		return s // so that later merges are found in the cache
	}
	return merged.sort()
}

func (b *build) mergeSpecs(specs, more *fieldSpecs, at object.Place) *fieldSpecs {
	if specs == more || more == nil {
		return specs
	}
	if specs == nil {
		return more
	}
	if b.spend(specs.len() * more.len() / comparisonsPerStep); b.halted() {
		return specs
	}
	merged := b.mergedSpecs.Get([2]*fieldSpecs{specs, more}, func() *fieldSpecs { return specs.with(more) })
	if merged == nil {
		b.report(at, fault("Make their create fields agree.", "Two field specs for one path conflict."))
		return specs
	}
	return merged
}

// addFieldSpecs reads configurations and crds, over the defaults.
func (l *layer) addFieldSpecs() {
	own := defaultSpecs()
	for _, e := range entries(&l.declaration, "configurations", l.Configurations) {
		file, value, err := l.loadValue(e.value, e.at)
		if err != nil {
			l.skip(e.at, err)
			continue
		}
		specs, err := l.specFiles.Get(file, func() (*fieldSpecs, error) { return parseSpecs([]byte(value.String())) })
		if err != nil {
			l.skip(object.Place{File: file}, explain(err, "The transformer configuration is not valid"))
		}
		own = l.mergeSpecs(own, specs, e.at)
	}
	l.set.specs = l.mergeSpecs(l.set.specs, own, l.field("configurations"))

	for _, e := range entries(&l.declaration, "crds", l.Crds) {
		_, definitions, err := l.loadValue(e.value, e.at)
		if err != nil {
			l.skip(e.at, err)
			continue
		}
		specs := &fieldSpecs{}
		for name, definition := range definitions.Entries() {
			if has := properties(definition); has.Get("apiVersion").Exists() && has.Get("kind").Exists() && has.Get("metadata").Exists() {
				kind := resid.Gvk{Kind: name[strings.LastIndex(name, ".")+1:]}
				l.addCRDSpecs(specs, definitions, types.FieldSpec{Gvk: kind}, []string{name})
			}
		}
		l.set.specs = l.mergeSpecs(l.set.specs, specs, e.at)
	}
}

func properties(definition object.Value) object.Value {
	if upper := definition.Get("Schema"); upper.Exists() {
		return upper.Get("properties")
	}
	return definition.Get("schema", "properties")
}

// addCRDSpecs reads the x-kubernetes extensions of the last of a chain of types,
// whose fields lie below parent.
func (l *layer) addCRDSpecs(specs *fieldSpecs, definitions object.Value, parent types.FieldSpec, chain []string) {
	for name, property := range properties(definitions.Get(chain[len(chain)-1])).Entries() {
		if l.grow(1); l.halted() {
			return
		}
		field := types.FieldSpec{Gvk: parent.Gvk, Path: strings.TrimPrefix(parent.Path+"/"+name, "/")}
		extension := func(name string) object.Value { return property.Get("x-kubernetes-" + name) }
		for name, list := range map[string]*types.FsSlice{"annotation": &specs.CommonAnnotations, "label-selector": &specs.CommonLabels, "identity": &specs.NamePrefix} {
			if extension(name).Type() == object.StringType {
				*list = append(*list, field)
			}
		}
		if version, kind := extension("object-ref-api-version").Str(), extension("object-ref-kind").Str(); version != "" && kind != "" {
			reference := field
			if reference.Path += "/name"; extension("object-ref-name-key").Exists() {
				reference.Path = field.Path + "/" + extension("object-ref-name-key").Str()
			}
			specs.NameReference = append(specs.NameReference, nameSpec{resid.Gvk{Version: version, Kind: kind}, types.FsSlice{reference}})
		}
		if ref := property.Get("$ref").Str(); ref != "" && !slices.Contains(chain, ref) {
			l.addCRDSpecs(specs, definitions, field, append(chain, ref))
		}
	}
}

// forLabel returns the fields that an entry of labels writes.
func (s *fieldSpecs) forLabel(label types.Label) (types.FsSlice, error) {
	more := slices.Clone(s.Labels)
	if label.IncludeSelectors {
		more = append(more, s.CommonLabels...)
	} else {
		if label.IncludeTemplates {
			more = append(more, s.TemplateLabels...)
		}
		if label.IncludeVolumeClaimTemplates {
			more = append(more, s.VolumeClaimTemplateLabels...)
		}
		more = append(more, types.FieldSpec{Path: "metadata/labels", CreateIfNotPresent: true})
	}
	return types.FsSlice(label.FieldSpecs).MergeAll(more)
}
