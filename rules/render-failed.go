package rules

import (
	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/object"
)

var renderFailed = lint.Rule{
	Name: "render-failed", Pack: lint.Input, Severity: lint.Warning,
	Check: func(p *lint.Pass) { reportFaults(p, object.RenderFailed) },
}
