package report

import (
	"fmt"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// The words with which helm-diff masks a value.
const (
	MaskOld  = "--------"
	MaskNew  = "++++++++"
	MaskSame = "REDACTED"
)

// Mask returns what stands for value: one of those words, and its size.
func Mask(word string, value *node) *node {
	size := len(yamledit.Text(value))
	if !isScalar(value) {
		size = len(yamledit.JSON(value))
	}
	return yamledit.NewString(fmt.Sprintf("%s # (%d bytes)", word, size))
}

func isMask(n *node) bool {
	word, _, found := strings.Cut(yamledit.Text(n), " # (")
	return found && (word == MaskOld || word == MaskNew || word == MaskSame)
}

func holdsChangedMask(text string) bool {
	return strings.Contains(text, MaskOld+" # (") || strings.Contains(text, MaskNew+" # (")
}
