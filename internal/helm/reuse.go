package helm

import (
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// reuse is what an upgrade does with the values of the release.
type reuse int

const (
	reuseNone reuse = iota
	// reuseOwn takes the release's own values over the new chart's defaults.
	reuseOwn
	// reuseOther is any way that "helm template" cannot copy exactly.
	reuseOther
)

func reuseOf(args Args) reuse {
	switch {
	case args.IsOn("reset-values"):
		return reuseNone
	case args.IsOn("reuse-values") || args.IsOn("reset-then-reuse-values"):
		return reuseOther
	case slices.ContainsFunc(args.Only(valuesFlags...).Without("values"), func(arg Arg) bool { return arg.Value != "" }):
		return reuseNone
	}
	// Helm reuses values when the new ones are empty, not when they are absent.
	result := reuseOwn
	for _, path := range valueFiles(args) {
		roots, err := readValues(path)
		if err != nil {
			result = reuseOther // a URL, or a fault that Helm will report
		}
		if slices.ContainsFunc(roots, func(root *yamledit.Node) bool { return len(yamledit.Entries(root)) > 0 }) {
			return reuseNone
		}
	}
	return result
}

func readValues(path string) ([]*yamledit.Node, error) {
	text, err := manifest.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yamledit.ParseAll(text)
}
