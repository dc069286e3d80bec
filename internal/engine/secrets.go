package engine

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var secretKind = regexp.MustCompile(`kind["']?\s*:[^\n,]*Secret(List)?\b`)

// holdsSecrets reports whether a file may hold a Secret's data.
func holdsSecrets(data []byte) bool {
	if bytes.IndexByte(data, 0) >= 0 {
		data = bytes.ReplaceAll(data, []byte{0}, nil) // UTF-16
	}
	return bytes.Contains(data, []byte("Secret")) && secretKind.Match(data) || bytes.Contains(data, []byte("secretGenerator"))
}

// showable reports whether a line can be quoted with no secret in it. In a file
// with Secrets, only a line that is known to hold one plain field is trusted:
// in flow style and JSON, one line can hold many objects.
func showable(line string, plain, fileHoldsSecrets bool) bool {
	if plain {
		return !fileHoldsSecrets || !strings.Contains(strings.ReplaceAll(line, "{{", ""), "{")
	}
	lower := strings.ToLower(line)
	hints := []string{"pass", "secret", "token", "key", "cred", "@"}
	return !fileHoldsSecrets && !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) })
}
