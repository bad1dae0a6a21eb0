package krmfn

import (
	"errors"
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const (
	configAPIVersion = "helm-stamp/v1"
	configKind       = "Rules"
	// SpecName stands in for the name of a rules file.
	SpecName = "functionConfig.spec"
)

// Spec returns the rules in a functionConfig. It refuses whatever it would have to ignore.
func Spec(config *yamledit.Node) (*yamledit.Node, error) {
	apiVersion := yamledit.Text(yamledit.Get(config, "apiVersion"))
	kind := yamledit.Text(yamledit.Get(config, "kind"))
	if apiVersion != configAPIVersion || kind != configKind {
		return nil, fmt.Errorf("the functionConfig has apiVersion %q and kind %q; it must have %s and %s, with the rules under spec",
			apiVersion, kind, configAPIVersion, configKind)
	}
	for _, e := range yamledit.Entries(config) {
		switch e.Name {
		case "apiVersion", "kind", "metadata", "spec":
		default:
			return nil, fmt.Errorf("the functionConfig has the unknown key %q; the rules go under spec", e.Name)
		}
	}
	spec := yamledit.Get(config, "spec")
	if yamledit.TypeOf(spec) != yamledit.Map {
		return nil, errors.New("the functionConfig needs a spec, which holds the keys of a rules file")
	}
	for _, key := range []string{"crds", "diff"} {
		if yamledit.Get(spec, key) != nil {
			return nil, fmt.Errorf("%s: %s acts only when helm-stamp runs Helm; remove it, or move it to an included file", SpecName, key)
		}
	}
	return spec, nil
}
