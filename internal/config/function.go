package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/deployer"
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/spell"
)

// Function is the KRM function's checked configuration.
type Function struct {
	Config
	// Fix applies safe fixes, and Unsafe the others too.
	Fix, Unsafe bool
	FailOn      lint.Severity
}

// functionKeys is a Function while it is read.
type functionKeys struct {
	Function
	enable, disable string
}

// ParseFunction reads a ResourceList's functionConfig, which may be missing. A
// ConfigMap has strings under data. Any other kind has the keys of the config
// file that name no file, beside its kind or under spec. The Place of an ignore
// has no file, and leads into functionConfig.
func ParseFunction(functionConfig object.Value, rules []lint.Rule) (Function, error) {
	var problems []problem
	in := input{Value: functionConfig, problems: &problems}
	f := functionKeys{Function: Function{Fix: true}}
	if in.Get("kind").Str() == "ConfigMap" {
		readFields(&f, in, append(envelope("apiVersion", "kind", "metadata", "immutable"), nested("data", configMapKeys())))
	} else {
		keys := append(sharedKeys(rules, func(f *functionKeys) *Config { return &f.Config }), runKeys()...)
		readFields(&f, in, slices.Concat(keys, append(envelope("apiVersion", "kind", "metadata"), nested("spec", keys))))
	}
	if f.enable != "" || f.disable != "" {
		in.key("data").check(f.Switch([]string{f.enable}, []string{f.disable}, rules))
	}
	if len(problems) > 0 {
		errs := collect.Map(problems, func(p problem) error { return fmt.Errorf("functionConfig: %w", p.describe()) })
		return Function{}, errors.Join(errs...)
	}

	switch {
	case f.FailOn != lint.Off:
	case f.Fix: // kpt throws away the edits of a function that fails
		f.FailOn = lint.Never
	default:
		f.FailOn = lint.Warning
	}
	return f.Function, nil
}

// nested returns a key that holds more keys of the same config.
func nested(name string, keys []field[functionKeys]) field[functionKeys] {
	return field[functionKeys]{name: name, read: func(f *functionKeys, in input) { readFields(f, in, keys) }}
}

// envelope returns keys that belong to Kubernetes, and are not read.
func envelope(names ...string) []field[functionKeys] {
	return collect.Map(names, func(name string) field[functionKeys] {
		return field[functionKeys]{name: name, read: func(*functionKeys, input) {}}
	})
}

// runKeys stand for the command and its flags, in both forms of the config.
func runKeys() []field[functionKeys] {
	// either reads one of two words, as true for the first.
	either := func(what, yes, no string) shape[bool] {
		return scalar(parsed(func(text string) (bool, error) {
			choice, err := spell.Choose(what, text, []string{yes, no})
			return choice == yes, err
		}))
	}
	return []field[functionKeys]{
		key("mode", "", either("mode", "fix", "lint"), func(f *functionKeys) *bool { return &f.Fix }),
		key("unsafe", "", either("value", "true", "false"), func(f *functionKeys) *bool { return &f.Unsafe }),
		key("failOn", "", scalar(parsed(ParseFailOn)), func(f *functionKeys) *lint.Severity { return &f.FailOn }),
	}
}

func configMapKeys() []field[functionKeys] {
	return append(runKeys(),
		key("deployer", "", deployerShape(), func(f *functionKeys) *deployer.Name { return &f.Deployer }),
		key("ttl", "", ttlShape(), func(f *functionKeys) **int32 { return &f.TTL }),
		key("customResources", "", parsed(ParseCustomResources), func(f *functionKeys) *bool { return &f.Keep.AllCustomResources }),
		key("enable", "", text(), func(f *functionKeys) *string { return &f.enable }),
		key("disable", "", text(), func(f *functionKeys) *string { return &f.disable }),
	)
}
