package config

import (
	"maps"
	"strings"
	"testing"

	"github.com/prunelint/prunelint/internal/lint"
)

func TestParseTTL(t *testing.T) {
	for text, want := range map[string]int32{"0": 0, "3600": 3600, "0600": 600, "1h": 3600, "1h30m": 5400, "1.5m": 90, "7d": 604800, "2147483647": 1<<31 - 1} {
		if got, err := ParseTTL(text); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "-1h", "1.5", "500ms", "2147483648", "99999999999999999999", "99999d", "d", "1 h", "soon"} {
		if _, err := ParseTTL(text); err == nil || !strings.Contains(err.Error(), `"`+text+`"`) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestSwitch(t *testing.T) {
	type severities = map[lint.RuleName]lint.Severity
	for _, c := range []struct {
		config, enable, disable string
		want                    severities
	}{
		{"", "", "keep, job-ttl-invalid", severities{"crd-not-kept": lint.Off, "job-ttl-invalid": lint.Off}},
		{"", "job-ttl-invalid", "jobs", severities{"job-without-ttl": lint.Off}},
		{"rules: {jobs: off}", "jobs", "job-ttl-invalid", severities{"job-ttl-invalid": lint.Off}},
		{"rules: {crd-not-kept: error}", "keep", "", severities{"crd-not-kept": lint.Error}},
	} {
		config := mustParse(t, c.config)
		if err := config.Switch([]string{c.enable}, []string{c.disable}, fewRules); err != nil || !maps.Equal(config.Rules, c.want) {
			t.Errorf("%+v: got %v, %v", c, config.Rules, err)
		}
	}
}
