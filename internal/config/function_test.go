package config

import (
	"testing"

	"github.com/prunelint/prunelint/internal/lint"
)

func TestFunctionDefaults(t *testing.T) {
	for _, c := range []struct {
		config string
		fix    bool
		failOn lint.Severity
	}{
		{"", true, lint.Never},
		{"kind: ConfigMap", true, lint.Never},
		{"{kind: ConfigMap, data: {mode: lint}}", false, lint.Warning},
		{"{kind: ConfigMap, data: {failOn: error, unsafe: false, ttl: 60}}", true, lint.Error},
		{"{kind: Prunelint, mode: lint, failOn: never}", false, lint.Never},
		{"{kind: Prunelint, spec: {mode: lint}}", false, lint.Warning},
	} {
		f, err := ParseFunction(mustValue(t, c.config), fewRules)
		if err != nil || f.Fix != c.fix || f.FailOn != c.failOn || f.Unsafe {
			t.Errorf("%s: got %+v, %v", c.config, f, err)
		}
	}
}

func TestFunctionMistakes(t *testing.T) {
	checkMistakes(t, "testdata/function-mistakes.txtar", func(text string) error {
		_, err := ParseFunction(mustValue(t, text), fewRules)
		return err
	})
}
