package report

import (
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const checksumCause = "checksum"

// restartCause says in a word what field changes in a pod template, or is empty if it is outside one.
func restartCause(field Field) string {
	spec, _ := field.Path.CutKey("spec")
	template, inTemplate := spec.CutKey("template")
	if !inTemplate {
		return ""
	}
	metadata, _ := template.CutKey("metadata")
	_, isLabel := metadata.CutKey("labels")
	_, isAnnotation := metadata.CutKey("annotations")
	switch {
	case isLabel:
		return "labels"
	case isAnnotation && isChecksum(field.Key):
		return checksumCause
	case isAnnotation:
		return "annotations"
	case field.Key == "image":
		return "image"
	}
	return "pod spec"
}

func isChecksum(key string) bool {
	return strings.HasPrefix(key, "checksum/") || strings.HasSuffix(key, "/checksum") || key == "checksum"
}

// checksumLabels numbers the checksums of one object. A chart's digest of its
// Secret tells a reviewer nothing, and a weak Secret can be guessed against it.
type checksumLabels map[string]int

func (labels checksumLabels) replace(object *node) *node {
	if object == nil {
		return nil
	}
	return yamledit.Walk(object, func(key string, n *node) *node {
		if key != "annotations" && key != "podAnnotations" {
			return n
		}
		annotations := yamledit.EditMap(n)
		for _, e := range yamledit.Entries(n) {
			if isChecksum(e.Name) {
				annotations.SetString(e.Name, labels.of(e.Value))
			}
		}
		return annotations.Node()
	})
}

func (labels checksumLabels) of(value *node) string {
	text := string(yamledit.JSON(value))
	if labels[text] == 0 {
		labels[text] = len(labels) + 1
	}
	return fmt.Sprintf("(checksum %d)", labels[text])
}
