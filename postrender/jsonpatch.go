package postrender

import (
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// jsonPatch is a list of RFC 6902 operations.
type jsonPatch struct{ operations jsonpatch.Patch }

func parseJSONPatch(text YAML) (jsonPatch, error) {
	if text == "" {
		return jsonPatch{}, nil
	}
	list, err := parsePatch("jsonPatch", text, yamledit.List)
	if err != nil {
		return jsonPatch{}, err
	}
	var p jsonPatch
	for i, item := range yamledit.Items(list) {
		one, err := jsonpatch.DecodePatch(yamledit.JSON(yamledit.WithItems(nil, []*yamledit.Node{item})))
		// The library's message would quote the value, and it takes a path without its first slash.
		if path := yamledit.Text(yamledit.Get(item, "path")); err != nil || path != "" && path[0] != '/' {
			return p, fmt.Errorf(`jsonPatch: operation %d needs an op (add, remove, replace, move, copy or test), a path that starts with "/", and the op's value or from`, i+1)
		}
		p.operations = append(p.operations, one...)
	}
	return p, nil
}

// apply patches the object's JSON, then carries just the differences back to its nodes.
func (p jsonPatch) apply(o *object) (err error) {
	defer func() {
		if recover() != nil { // the library panics when a test meets a null in a list
			err = o.Errorf(nil, "jsonPatch: a test cannot compare a list that holds null")
		}
	}()
	patched, err := p.operations.ApplyWithOptions(yamledit.JSON(o.Node), &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: manifest.MaxSize})
	if err != nil {
		return o.Errorf(nil, "jsonPatch: %v", err)
	}
	want, err := yamledit.FromJSON(patched)
	if err != nil {
		return o.Errorf(nil, "jsonPatch: %v", err)
	}
	return o.setPatched(yamledit.Assign(o.Node, want))
}
