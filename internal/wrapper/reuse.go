package wrapper

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// reuse is what an upgrade does with the values of the release.
type reuse int

const (
	reuseNone reuse = iota
	// reuseOwn takes the release's own values over the new chart's defaults.
	reuseOwn
	// reuseOther is any way that "helm template" cannot copy exactly, or that only Helm can tell.
	reuseOther
)

// reuseOf follows Helm, which reuses values when the new ones come to an empty map.
func reuseOf(line args.Line) reuse {
	switch {
	case line.Command() != "upgrade", line.IsOn("reset-values"):
		return reuseNone
	case line.IsOn("reuse-values"), line.IsOn("reset-then-reuse-values"):
		return reuseOther
	}
	var sources []keys
	for _, arg := range line.Only(args.SetFlags...) {
		sources = append(sources, keysOfAssignment(arg.Value))
	}
	for _, path := range line.Only("values").Files() {
		sources = append(sources, keysOfFile(path))
	}
	switch {
	case slices.Contains(sources, someKeys):
		return reuseNone
	case slices.Contains(sources, unknownKeys):
		return reuseOther
	}
	return reuseOwn
}

// keys is what one source adds to the values.
type keys int

const (
	noKeys keys = iota
	someKeys
	unknownKeys
)

func keysOfAssignment(assignment string) keys {
	path, _, isAssignment := strings.Cut(assignment, "=")
	switch {
	case assignment == "":
		return noKeys
	case isAssignment && path != "" && !strings.ContainsAny(path[:1], "{[., \t\n") && !strings.HasSuffix(path, "."):
		return someKeys
	}
	return unknownKeys // such as --set-json '{}'
}

func keysOfFile(path string) keys {
	text, err := manifest.ReadFile(path)
	if err != nil {
		return unknownKeys // a URL, or a fault that Helm will report
	}
	documents, err := yamledit.ParseAll(text)
	if err != nil {
		return unknownKeys
	}
	hasKeys := func(document *yamledit.Node) bool { return len(yamledit.Entries(document)) > 0 }
	switch slices.IndexFunc(documents, hasKeys) {
	case -1:
		return noKeys
	case 0:
		return someKeys
	}
	return unknownKeys // Helm 3 reads only the first document, and Helm 4 all
}
