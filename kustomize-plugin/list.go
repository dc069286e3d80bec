package krm

import (
	"errors"
	"fmt"
	"io"

	"github.com/prunelint/prunelint/fixers"
	"github.com/prunelint/prunelint/internal/object"
	"github.com/prunelint/prunelint/internal/yamlfile"
)

// resourceList is the function's input. Its text is edited as a file's is, and so
// keeps its comments and its format.
type resourceList struct {
	text  []byte
	input object.Value
}

var (
	errNoList     = errors.New("the input is not one ResourceList; for plain manifests use `prunelint fix -`")
	errNotWritten = errors.New("the items cannot be written back unchanged, so nothing is written")
)

func readList(text []byte) (*resourceList, error) {
	if len(yamlfile.Open(text).Docs) != 1 {
		return nil, errNoList
	}
	if err := yamlfile.CheckLimits("the ResourceList cannot be read", text); err != nil {
		return nil, err
	}
	input, err := yamlfile.FirstValue(text)
	switch items := input.Get("items"); {
	case err != nil:
		return nil, fmt.Errorf("the ResourceList cannot be read: %w", err)
	case input.Get("kind").Str() != "ResourceList":
		return nil, errNoList
	case items.Exists() && items.Type() != object.ListType:
		return nil, fmt.Errorf("the ResourceList has a %s under items, where a list belongs", items.Type())
	}
	return &resourceList{text, input}, nil
}

// objects returns the manifests among the items, with the place of each. The
// Kptfile and other local config are there too, as they may name the deployer.
func (l *resourceList) objects() (objects []object.Object, places []object.Place) {
	for i, item := range l.input.Get("items").Items() {
		if o := object.New(item, object.Origin{}); o.APIVersion() != "" && o.Kind != "" && o.Name != "" {
			objects, places = append(objects, o), append(places, object.Place{At: object.At("items").Index(i)})
		}
	}
	return objects, places
}

// edited returns the list with the changes, and with results in place of any from an
// earlier function, or else nil. refused[i] says why changes[i] was not made, as where
// an anchor is in the way.
func (l *resourceList) edited(results object.Value, changes ...fixers.Change) (text []byte, refused []error) {
	edit := object.Set(object.At("results"), results)
	if results.Len() == 0 {
		edit = object.Remove(edit.Path)
	}
	text, refused = fixers.Text(l.text, append(changes, fixers.Change{Edits: []object.Edit{edit}})...)
	if refused[len(changes)] != nil { // as a last resort the list is written afresh, without its comments
		list, _ := yamlfile.FirstValue(text) // it has been read, and each change checked
		var failed []error
		if text, failed = fixers.Text([]byte("kind: ResourceList\n"), fixers.Change{Edits: []object.Edit{object.Set("", list), edit}}); failed[0] != nil {
			text = nil
		}
	}
	return text, refused[:len(changes)]
}

func writeList(out io.Writer, text []byte) error {
	if text == nil {
		return errNotWritten
	}
	if _, err := out.Write(text); err != nil {
		return fmt.Errorf("write the ResourceList: %w", err)
	}
	return nil
}
