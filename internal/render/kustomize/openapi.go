package kustomize

import (
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/prunelint/prunelint/internal/object"
)

// sharedOpenAPI guards kyaml's schema, which is process-wide and read without a
// lock. Builds share it, except one that brings its own.
var sharedOpenAPI struct {
	sync.RWMutex
	loaded bool
}

func (b *build) holdOpenAPI() (release func()) {
	if b.holdsOpenAPI = b.ownOpenAPI; !b.holdsOpenAPI {
		sharedOpenAPI.RLock()
		return sharedOpenAPI.RUnlock
	}
	sharedOpenAPI.Lock()
	openapi.ResetOpenAPI()
	return func() {
		openapi.ResetOpenAPI()
		sharedOpenAPI.loaded = false
		sharedOpenAPI.Unlock()
	}
}

// yieldOpenAPI lets in a build that waits to change the schema.
func (b *build) yieldOpenAPI() {
	if !b.holdsOpenAPI {
		sharedOpenAPI.RUnlock()
		sharedOpenAPI.RLock()
	}
}

// loadOpenAPI loads the built-in schema, which only a strategic merge needs.
func (b *build) loadOpenAPI() {
	for !b.holdsOpenAPI && !sharedOpenAPI.loaded {
		sharedOpenAPI.RUnlock()
		sharedOpenAPI.Lock()
		openapi.Schema()
		sharedOpenAPI.loaded = true
		sharedOpenAPI.Unlock()
		sharedOpenAPI.RLock()
	}
}

// setOpenAPI obeys the field openapi. The first schema of a build wins.
func (l *layer) setOpenAPI() {
	name, at := l.OpenAPI["path"], l.field("openapi")
	if name == "" || l.halted() {
		return
	}
	_, schema, err := l.loadValue(name, at)
	switch {
	case err != nil:
		l.skip(at, err)
	case !l.ownOpenAPI:
		l.ownOpenAPI = true
		l.stop(errStartAgain)
	case refersToItself(schema, schema):
		l.skip(at, fault("Break the cycle.", "The OpenAPI schema %q has a $ref that leads back to itself.", name))
	default:
		err := guarded(func() error {
			defer openapi.Schema() // panics on a bad one
			return openapi.SetSchema(l.OpenAPI, []byte(schema.String()), false)
		})
		if err != nil {
			openapi.ResetOpenAPI()
			l.skip(at, explain(err, "The OpenAPI schema is not valid"))
		}
	}
}

// refersToItself reports whether a chain of $ref below v never ends, as kyaml
// would follow it forever.
func refersToItself(root, v object.Value) bool {
	const longestChain = 32
	for next, n := v, 0; next.Get("$ref").Str() != ""; n++ {
		if n == longestChain {
			return true
		}
		next = follow(root, next.Get("$ref").Str())
	}
	for _, child := range v.Entries() {
		if refersToItself(root, child) {
			return true
		}
	}
	for _, child := range v.Items() {
		if refersToItself(root, child) {
			return true
		}
	}
	return false
}

// follow returns what a reference such as #/definitions/Pod leads to.
func follow(v object.Value, ref string) object.Value {
	_, pointer, _ := strings.Cut(ref, "#")
	for _, token := range object.PointerTokens(pointer) {
		if i, err := strconv.Atoi(token); err == nil && v.Type() == object.ListType {
			v = v.Index(i)
		} else {
			v = v.Get(token)
		}
	}
	return v
}
