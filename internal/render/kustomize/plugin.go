package kustomize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // the only export of the transformers
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// configs returns the plugin configurations that an entry of generators,
// transformers or validators holds or names.
func (l *layer) configs(e entry[string]) (configs []object.Object, complete bool) {
	gather := *l
	gather.set = &set{ofConfigs: true}
	if isInline(e.value) {
		gather.addManifests(parseInline(e.value, e.at), e.at)
	} else {
		gather.addResource(e)
	}
	for _, it := range gather.set.items {
		if config, ok := l.snapshot(it); ok {
			configs = append(configs, config)
		}
	}
	return configs, !gather.set.mayLack
}

func isBuiltin(config *object.Object) bool {
	return config.APIVersion() == konfig.BuiltinPluginApiVersion
}

// program returns the executable or image of a function, or else the plugin's kind.
func program(config *object.Object) string {
	text := cmp.Or(config.Annotation("config.kubernetes.io/function"), config.Annotation("config.k8s.io/function"))
	spec, _ := yamlfile.FirstValue([]byte(text)) // a broken one names no program
	name := cmp.Or(spec.Get("exec", "path").Str(), spec.Get("container", "image").Str(), config.Kind)
	return path.Base(strings.ReplaceAll(name, `\`, "/"))
}

var ownProgram = regexp.MustCompile(`^prunelint(\.exe|[:@].*)?$`)

func notRun(config *object.Object) problem {
	return gap("The plugin %q is not run, so what it does is unknown. Pipe the output of kustomize build into prunelint lint - to have it checked.", program(config))
}

func (l *layer) runGenerators(e entry[string]) {
	configs, complete := l.configs(e)
	l.set.mayLack = l.set.mayLack || !complete
	for _, config := range configs {
		if !isBuiltin(&config) {
			l.lose(e.at, notRun(&config))
		} else if err := guarded(func() error { return l.runGenerator(&config) }); err != nil {
			l.lose(config.Origin.Place, explain(err, "The "+config.Kind+" is not valid"))
		}
	}
}

func (l *layer) runGenerator(config *object.Object) error {
	at := config.Origin.Place
	switch config.Kind {
	case "ConfigMapGenerator", "SecretGenerator":
		return with(config, func(args types.SecretArgs) {
			args.Name, args.Namespace = cmp.Or(args.Name, config.Name), cmp.Or(args.Namespace, config.Namespace)
			l.generateData(args, config.Kind == "SecretGenerator", at)
		})
	case "HelmChartInflationGenerator":
		return with(config, func(chart chartEntry) {
			chart.Namespace = cmp.Or(chart.Namespace, "default")
			l.renderChart(entry[chartEntry]{chart, at})
		})
	case "IAMPolicyGenerator":
		generator := builtins.NewIAMPolicyGeneratorPlugin()
		if err := configure(generator, config.Body, l.noFiles()); err != nil {
			return err
		}
		generated, err := generator.Generate()
		if err != nil {
			return err
		}
		for _, res := range generated.Resources() {
			l.addGenerated(&item{res: res, origin: l.generatedAt(at)})
		}
		return nil
	}
	return fault("Correct its kind.", "kustomize has no built-in generator %q.", config.Kind)
}

func (l *layer) runTransformers(e entry[string]) {
	configs, complete := l.configs(e)
	if !complete {
		l.set.mayLack, l.set.mayDiffer = true, true
	}
	for _, config := range configs {
		switch {
		case isBuiltin(&config):
			if err := guarded(func() error { return l.runTransformer(&config) }); err != nil {
				l.skip(config.Origin.Place, explain(err, "The "+config.Kind+" is not valid"))
			}
		case ownProgram.MatchString(program(&config)):
			l.runFunction(&config)
		default:
			l.skip(e.at, notRun(&config))
		}
	}
}

// plainTransformers look at one object at a time.
var plainTransformers = map[string][]func() resmap.TransformerPlugin{
	"AnnotationsTransformer":  {builtins.NewAnnotationsTransformerPlugin},
	"HashTransformer":         {builtins.NewHashTransformerPlugin},
	"ImageTagTransformer":     {builtins.NewImageTagTransformerPlugin},
	"LabelTransformer":        {builtins.NewLabelTransformerPlugin},
	"NamespaceTransformer":    {builtins.NewNamespaceTransformerPlugin},
	"PrefixSuffixTransformer": {builtins.NewPrefixTransformerPlugin, builtins.NewSuffixTransformerPlugin},
	"PrefixTransformer":       {builtins.NewPrefixTransformerPlugin},
	"SuffixTransformer":       {builtins.NewSuffixTransformerPlugin},
	"ValueAddTransformer":     {builtins.NewValueAddTransformerPlugin},
}

func (l *layer) runTransformer(config *object.Object) error {
	at := config.Origin.Place
	switch config.Kind {
	case "PatchTransformer":
		return with(config, func(p types.Patch) { l.patch(patchEntry{Patch: p, at: at, textKey: "patch"}) })
	case "PatchJson6902Transformer":
		return with(config, func(p builtins.PatchJson6902TransformerPlugin) {
			l.patch(patchEntry{Patch: types.Patch{Path: p.Path, Patch: p.JsonOp, Target: p.Target}, at: at, textKey: "jsonOp", legacy: true})
		})
	case "PatchStrategicMergeTransformer":
		return with(config, func(p builtins.PatchStrategicMergeTransformerPlugin) {
			for i, text := range p.Paths {
				l.patchByName(string(text), at.Below(object.At("paths").Index(i)))
			}
			if p.Patches != "" {
				l.patchByName(p.Patches, at.Below(object.At("patches")))
			}
		})
	case "ReplacementTransformer":
		return with(config, func(p builtins.ReplacementTransformerPlugin) {
			for i, r := range p.ReplacementList {
				l.replaceAll(entry[types.ReplacementField]{r, at.Below(object.At("replacements").Index(i))})
			}
		})
	case "ReplicaCountTransformer":
		return with(config, func(p builtins.ReplicaCountTransformerPlugin) { l.scale(at, &p) })
	}
	return l.runPlainTransformer(config)
}

func (l *layer) runPlainTransformer(config *object.Object) error {
	makers, ok := plainTransformers[config.Kind]
	if !ok {
		return fault("Correct its kind.", "kustomize has no built-in transformer %q.", config.Kind)
	}
	files := l.noFiles()
	if name := config.Get("targetFilePath").Str(); name != "" {
		_, value, err := l.loadValue(name, config.Origin.Place)
		if err != nil {
			return err
		}
		files.content[name] = []byte(value.String())
	}
	for _, newTransformer := range makers {
		transformer := newTransformer()
		if err := configure(transformer, config.Body, files); err != nil {
			return err
		}
		l.each(config.Origin.Place, transformer, config.Get("fieldSpecs").Len(), config.Get("labels").Len()+config.Get("annotations").Len())
	}
	return nil
}

// skipValidators reports the plugins that could refuse the build. None can change it.
func (l *layer) skipValidators(e entry[string]) {
	configs, _ := l.configs(e)
	for _, config := range configs {
		if !isBuiltin(&config) && !ownProgram.MatchString(program(&config)) {
			l.report(e.at, gap("The validator %q is not run.", program(&config)))
		}
	}
}

// with decodes a configuration for use.
func with[T any](config *object.Object, use func(T)) error {
	decoded, err := decodeLoosely[T](config.Body)
	if err == nil {
		use(decoded)
	}
	return err
}

func configure(plugin resmap.Configurable, config object.Value, files loadedFiles) error {
	deps := provider.NewDepProvider()
	helpers := resmap.NewPluginHelpers(files, deps.GetFieldValidator(), resmap.NewFactory(deps.GetResourceFactory()), types.DisabledPluginConfig())
	return plugin.Config(helpers, []byte(config.String()))
}

// runFunction applies prunelint's own function to the objects as they are now. As under
// kustomize, they keep the build's annotations, which tell what they were called before.
func (l *layer) runFunction(config *object.Object) {
	if l.hooks.Function == nil || l.halted() {
		return
	}
	var items []*item
	var before []object.Object
	for _, it := range l.set.items {
		if !l.afford(rewriting.of(it.res.YNode())) {
			return
		}
		if o, ok := l.objectOf(it, it.res.DeepCopy(), nil); ok {
			items, before = append(items, it), append(before, o)
		}
	}
	after := slices.Clone(before)
	if err := l.hooks.Function(config.Body, after); err != nil {
		l.skip(config.Origin.Place, fault("Correct its configuration.", "prunelint's function fails: %s.", strings.TrimSuffix(err.Error(), ".")))
		return
	}
	for i, it := range items {
		if after[i].Body != before[i].Body {
			it.res = newResource(yamlfile.Node(after[i].Body))
			l.set.touch(it)
		}
	}
}
