package kinds

import (
	"regexp"
	"strings"

	"github.com/prunelint/prunelint/internal/object"
)

// Operators name their fields alike. Keys are matched in lower case, without
// "-" and "_".
var (
	// blueprint matches the kinds that describe or limit other objects.
	blueprint = regexp.MustCompile(`(Template|Class|Policy|Profile|Quota|Definition)$`)
	// store matches the kinds that are named as a place for data.
	store = regexp.MustCompile(`(Bucket|Database|Topic)$`)
	// transient matches the keys below which storage holds nothing that lasts, or is not asked for.
	transient = regexp.MustCompile(`ephemeral|emptydir|scratch|^te?mp(dir|storage|volume|$)|^cache(storage|volume|capacity)|^limits?$|^hard$|quota|^blockdevice|^(root|boot)(volume|disk)|selector$`)
	// storage matches a key that is about lasting storage, and size one that says how much.
	storage = regexp.MustCompile(`storage|persisten|pvc|volumeclaim|datavolume|^volume(s|size|spec)?$`)
	size    = regexp.MustCompile(`^(size|capacity|requests?|quantity)$|(storage|pvc|volume|claim|persistence)(size|capacity|requests?)?$`)
	amount  = regexp.MustCompile(`^([0-9.]*[1-9][0-9.]* ?[MGTP]i?B?|\$\{.*)$`)
)

var separators = strings.NewReplacer("-", "", "_", "")

// guess takes a resource of an unknown kind for data if its spec asks for storage, or by the kind's name.
func guess(o *object.Object) Facts {
	if !Custom(o.GroupKind) {
		return Facts{}
	}
	field, asks := storageRequest(o.Get("spec"), "")
	if name := store.FindString(o.Kind); name != "" && !asks {
		return Facts{Guess: true, Loses: "its " + strings.ToLower(name) + " (a guess, as the kind is not in the catalogue)"}
	}
	if !asks || blueprint.MatchString(o.Kind) {
		return Facts{}
	}
	return Facts{Guess: true, Loses: "the storage that its spec" + field + " asks for (a guess, as the kind is not in the catalogue)"}
}

// AsksForStorage reports whether the spec of a custom resource asks for storage that lasts.
func AsksForStorage(o *object.Object) bool {
	_, asks := storageRequest(o.Get("spec"), "")
	return asks
}

// classKey matches the keys by which operators are given a StorageClass.
var classKey = regexp.MustCompile(`(?i)^class$|storage_?class(name)?$`)

// ClassIn returns the StorageClass that a spec names, if it names just one.
func ClassIn(spec object.Value) object.Value {
	classes := map[string]bool{}
	var class object.Value
	var walk func(v object.Value)
	walk = func(v object.Value) {
		for _, item := range v.Items() {
			walk(item)
		}
		for key, value := range v.Entries() {
			if value.Str() != "" && classKey.MatchString(key) {
				class, classes[value.Str()] = value, true
			}
			walk(value)
		}
	}
	if walk(spec); len(classes) > 1 {
		return object.Value{}
	}
	return class
}

// storageRequest returns the first field that asks for storage in v, which is
// the value of the key parent. The field starts with a dot.
func storageRequest(v object.Value, parent string) (field string, asks bool) {
	for _, item := range v.Items() {
		if field, asks = storageRequest(item, parent); asks {
			return field, true
		}
	}
	for written, value := range v.Entries() {
		key := separators.Replace(strings.ToLower(written))
		if field, asks = "", asksForStorage(parent, key, value); !asks {
			field, asks = storageRequest(value, key)
		}
		if asks && !transient.MatchString(key) {
			return "." + written + field, !declinesStorage(v)
		}
	}
	return "", false
}

func asksForStorage(parent, key string, value object.Value) bool {
	text := value.Text()
	switch key {
	case "volumeclaimtemplate", "volumeclaimtemplates", "volumeclaimspec", "persistentvolumeclaimspec":
		return value.Len() > 0 && !declinesStorage(value)
	case "storageclass", "storageclassname":
		return text != ""
	case "persistent", "persistence", "persistenceenabled":
		return text == "true"
	case "enabled":
		return text == "true" && (parent == "persistence" || parent == "persistentvolume" || parent == "pvc")
	}
	return text != "" && text[0] <= '9' && amount.MatchString(text) && size.MatchString(key) && (storage.MatchString(key) || storage.MatchString(parent))
}

// declinesStorage reports whether a map is switched off, or says that its
// storage is transient or another object's.
func declinesStorage(v object.Value) bool {
	for _, key := range []string{"enabled", "enable", "persistent", "persistence", "persistenceEnabled"} {
		if v.Get(key).Text() == "false" {
			return true
		}
	}
	switch strings.ToLower(v.Get("type").Text()) {
	case "ephemeral", "emptydir", "memory":
		return true
	}
	return v.Get("disabled").Text() == "true" || v.Get("ephemeral").Text() == "true" || v.Get("existingClaim").Text() != ""
}
