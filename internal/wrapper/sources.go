package wrapper

import (
	"bytes"
	"errors"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/chart"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// test says whether a file holds something. name is its name in the chart, or empty for values.
type test func(name string, text []byte) bool

func mentioning(word string) test {
	return func(_ string, text []byte) bool { return bytes.Contains(text, []byte(word)) }
}

// mayHold reports whether the chart or the values may hold what found looks for.
// What cannot be read here may.
func (r *rehearsal) mayHold(found test) bool {
	return r.chartMayHold(found) || r.newValuesMayHold(found) || r.oldValuesMayHold(found)
}

func (r *rehearsal) mayHaveCRDs() bool {
	return r.chartMayHold(func(name string, _ []byte) bool { return manifest.IsCRDFile("chart/" + name) })
}

func (r *rehearsal) chartMayHold(found test) bool {
	if placeOfChart(r.line) != onDisk || r.line.IsOn("dependency-update") {
		return true
	}
	errFound := errors.New("found")
	err := chart.Walk(r.line.Chart(), func(name string, content []byte) error {
		if found(name, content) {
			return errFound
		}
		return nil
	})
	return err != nil
}

func (r *rehearsal) newValuesMayHold(found test) bool {
	for _, path := range r.line.Files() {
		text, err := manifest.ReadFile(path)
		if err == nil {
			text, err = manifest.Decode(text)
		}
		if err != nil || found("", text) {
			return true
		}
	}
	return found("", []byte(strings.Join(r.line.Words(), "\n")))
}

func (r *rehearsal) oldValuesMayHold(found test) bool {
	if r.reuse == reuseNone {
		return false
	}
	state, err := r.state()
	if err != nil {
		return true
	}
	usesOldDefaults := state.Exists() && r.line.IsOn("reuse-values") // which were not read
	return usesOldDefaults || found("", state.Baseline().Values)
}
