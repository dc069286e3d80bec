package config

import (
	"fmt"
	"maps"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/spell"
)

// Switch turns rules and packs on and off, over what the config says. An item
// may list several names with commas. A rule's own name wins over its pack's.
func (c *Config) Switch(enable, disable []string, rules []lint.Rule) error {
	on := map[string]bool{}
	for _, name := range lint.SplitNames[string](enable...) {
		if _, err := parseRule(name, rules); err != nil {
			return fmt.Errorf("enable: %w", err)
		}
		on[name] = true
	}
	for _, name := range lint.SplitNames[string](disable...) {
		if _, err := parseRule(name, rules); err != nil {
			return fmt.Errorf("disable: %w", err)
		}
		if on[name] {
			return fmt.Errorf("%q is both enabled and disabled: choose one", name)
		}
		on[name] = false
	}

	severities := map[lint.RuleName]lint.Severity{}
	maps.Copy(severities, c.Rules)
	for _, rule := range rules {
		switch enabled, named := forRule(on, rule); {
		case named && !enabled:
			severities[rule.Name] = lint.Off
		case named && severities[rule.Name] == lint.Off:
			delete(severities, rule.Name)
		}
	}
	c.Rules = severities
	return nil
}

// forRule returns the setting under a rule's name, or else under its pack's.
func forRule[T any](settings map[string]T, rule lint.Rule) (setting T, found bool) {
	if setting, found = settings[string(rule.Name)]; !found {
		setting, found = settings[string(rule.Pack)]
	}
	return setting, found
}

// parseRule reads the name of a rule or a pack.
func parseRule(name string, rules []lint.Rule) (lint.RuleName, error) {
	name, err := spell.Choose("rule or pack", name, lint.NamesWithPacks(rules))
	return lint.RuleName(name), err
}
