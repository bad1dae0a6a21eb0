package postrender

import (
	"cmp"
	"errors"

	"github.com/helm-stamp/helm-stamp/internal/fieldpath"
	"github.com/helm-stamp/helm-stamp/internal/match"
	"github.com/helm-stamp/helm-stamp/internal/spelling"
)

// CRDPolicy says who deploys the files in a chart's crds/ folder.
type CRDPolicy string

const (
	// CRDsInstall leaves crds/ to Helm, which installs them once. It is the default.
	CRDsInstall CRDPolicy = "install"
	// CRDsUpgrade has helm-stamp stamp, diff and apply them on each deploy.
	CRDsUpgrade CRDPolicy = "upgrade"
)

// Validate returns an error for an unknown policy.
func (p CRDPolicy) Validate() error {
	if p == "" || p == CRDsInstall || p == CRDsUpgrade {
		return nil
	}
	return spelling.Unknown("value of crds", string(p), []string{string(CRDsInstall), string(CRDsUpgrade)})
}

// Diff holds the settings of helm-stamp's diff. A [Renderer] does not use them.
type Diff struct {
	// Live compares with the objects in the cluster, as --three-way-merge does.
	Live bool `json:"live,omitempty"`
	// Strict fails the diff if the cluster would refuse an object, as --strict does.
	Strict bool `json:"strict,omitempty"`
	// Ignore lists fields whose changes are neither shown nor counted.
	Ignore []DiffFields `json:"ignore,omitempty"`
	// Mask lists fields whose changes count, and are shown as a Secret's are.
	Mask []DiffFields `json:"mask,omitempty"`
}

// DiffFields names some fields of some objects.
type DiffFields struct {
	// Match selects the objects. Without it, the paths are in every object.
	Match *Match `json:"match,omitempty"`
	// Paths lead to the fields.
	Paths Paths `json:"paths"`
}

// Paths are paths to fields, such as data.token.
type Paths []string

// Validate returns an error if there is no path, or one is malformed.
func (p Paths) Validate() error {
	if len(p) == 0 {
		return errors.New("paths must name at least one field")
	}
	for _, path := range p {
		if _, err := fieldpath.Parse(path); err != nil {
			return err
		}
	}
	return nil
}

// Validate returns an error if the match or a path is malformed.
func (f DiffFields) Validate() error {
	_, err := match.Compile(f.Match)
	return cmp.Or(err, f.Paths.Validate())
}
