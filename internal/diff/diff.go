// Package diff finds the changes between two sources, such as a stored revision,
// an upgrade, a file or the cluster, and what the cluster would refuse.
package diff

import (
	"errors"
	"io"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// Outcome is what a diff found.
type Outcome struct {
	*compare.Result
	// IsNew is true for a release that is not installed. Even an empty one is then a change.
	IsNew bool
}

// Changed reports whether there is something to deploy.
func (o Outcome) Changed() bool { return o.IsNew || o.Result.Changed() }

// Files compares two renders, each a file, a pipe or a folder. One may be "-", for stdin.
func Files(oldPath, newPath string, stdin io.Reader, options compare.Options) (Outcome, error) {
	if oldPath == "-" && newPath == "-" {
		return Outcome{}, errors.New("only one of the two renders can come from stdin")
	}
	old, err := readFiles(oldPath, stdin)
	if err != nil {
		return Outcome{}, err
	}
	next, err := readFiles(newPath, stdin)
	if err != nil {
		return Outcome{}, err
	}
	result, err := compare.Files(old, next, options)
	return Outcome{Result: result}, err
}

func readFiles(path string, stdin io.Reader) ([]compare.File, error) {
	if path != "-" {
		return compare.ReadFiles(path)
	}
	data, err := manifest.Read(stdin)
	return []compare.File{{Data: data}}, err
}
