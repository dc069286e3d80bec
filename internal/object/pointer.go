package object

import (
	"strconv"
	"strings"

	"github.com/prunelint/prunelint/internal/collect"
)

var (
	toPointer   = strings.NewReplacer("~", "~0", "/", "~1")
	fromPointer = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer writes the path as a JSON pointer.
func (p Path) Pointer() (pointer string) {
	for _, step := range p.Steps() {
		if step.IsIndex {
			step.Key = strconv.Itoa(step.Index)
		}
		pointer += "/" + toPointer.Replace(step.Key)
	}
	return pointer
}

// PointerTokens returns the keys and indexes of a JSON pointer, which does not tell them apart.
func PointerTokens(pointer string) []string {
	return collect.Map(strings.Split(pointer, "/")[1:], fromPointer.Replace)
}
