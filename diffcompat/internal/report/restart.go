package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

const checksumCause = "checksum"

// restartCause says in a word how field restarts the object's pods, or is empty if it does not.
func (o *object) restartCause(field Field) string {
	if !slices.ContainsFunc(o.RestartPaths, field.Path.Overlaps) {
		return ""
	}
	path := field.Path.String()
	isUnder := func(key string) bool {
		return strings.Contains(path, ".metadata."+key) || strings.Contains(path, ".podMetadata."+key)
	}
	switch {
	case isUnder("labels"):
		return "labels"
	case isUnder("annotations") && isChecksumLabel(cmp.Or(field.New, field.Old)):
		return checksumCause
	case isUnder("annotations"):
		return "annotations"
	case field.Key == "image" || path == "spec.version":
		return "image"
	}
	return "pod spec"
}

// isChecksum knows a chart's checksum by its usual names, or by a looser name with a digest for its value.
func isChecksum(annotation yamledit.Entry) bool {
	const shortestDigest = 32
	key := strings.ToLower(annotation.Name)
	if strings.HasPrefix(key, "checksum/") || strings.HasSuffix(key, "/checksum") || key == "checksum" {
		return true
	}
	value := yamledit.Text(annotation.Value)
	isDigest := len(value) >= shortestDigest && strings.Trim(value, "0123456789abcdef") == ""
	return isDigest && (strings.Contains(key, "checksum") || strings.Contains(key, "hash"))
}

const checksumLabelStart = "(checksum "

func isChecksumLabel(value *node) bool {
	return strings.HasPrefix(yamledit.Text(value), checksumLabelStart)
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
			if isChecksum(e) {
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
	return fmt.Sprintf("%s%d)", checksumLabelStart, labels[text])
}
