package cluster

import (
	"errors"
	"fmt"
	"strconv"
)

// Deploy is a run of helm install or helm upgrade.
type Deploy struct {
	Release, Namespace string
	HelmMajor          int
	// Install is true if there is no revision to upgrade from.
	Install bool

	// ServerSide is the value of --server-side, or empty.
	ServerSide string
	// LastApplyMethod is that of the latest revision, and BaselineApplyMethod
	// that of Baseline's: "ssa", "csa", or empty for a revision of Helm 3.
	LastApplyMethod, BaselineApplyMethod string

	TakeOwnership  bool
	ForceReplace   bool
	ForceConflicts bool
	// SkipSchema is --disable-openapi-validation.
	SkipSchema bool

	// Baseline is the stored manifest of the last deployed revision, or else of the last failed one.
	Baseline []byte
	// Manifest and Hooks are the new ones.
	Manifest, Hooks []byte
	// CRDs are the files of crds/, if the deploy creates them first.
	CRDs []byte
	// UpgradeCRDs is true if those of CRDs that exist are updated first.
	UpgradeCRDs bool
}

// What Helm calls itself and its metadata.
const (
	helmManager         = "helm"
	serverSideMethod    = "ssa"
	managedByLabel      = "app.kubernetes.io/managed-by"
	managedByHelm       = "Helm"
	releaseAnnotation   = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// method is how Helm sends objects.
type method struct {
	serverSide bool
	// migrate turns what Helm set by client-side patches into fields that it has applied.
	migrate bool
	// threeWayCustom makes the patch of a custom resource look at the live object too.
	threeWayCustom bool
}

func (d Deploy) method() (method, error) {
	serverSide, err := d.appliesServerSide()
	if err != nil {
		return method{}, err
	}
	// An install that only creates objects looks at neither flag.
	if serverSide && d.ForceReplace && !d.Install {
		return method{}, errors.New("--force-replace does not work with server-side apply; add --server-side=false")
	}
	if !serverSide && d.ForceConflicts && !d.Install {
		return method{}, errors.New("--force-conflicts works only with server-side apply; add --server-side=true")
	}
	return method{
		serverSide:     serverSide,
		migrate:        serverSide && (d.Install || d.BaselineApplyMethod != serverSideMethod),
		threeWayCustom: !serverSide && d.Install && d.TakeOwnership,
	}, nil
}

func (d Deploy) appliesServerSide() (bool, error) {
	if d.HelmMajor < 4 {
		return false, nil
	}
	if d.ServerSide == "" || d.ServerSide == "auto" {
		return d.Install || d.LastApplyMethod == serverSideMethod, nil
	}
	serverSide, err := strconv.ParseBool(d.ServerSide)
	if err != nil {
		return false, fmt.Errorf("--server-side is %q; it must be true, false or auto", d.ServerSide)
	}
	return serverSide, nil
}

func (d Deploy) owner() string { return d.Namespace + "/" + d.Release }

// withOwnership adds what Helm puts on each object of a release, but not on hooks.
func (d Deploy) withOwnership(body fields) fields {
	// Helm reads and writes both maps as text, which makes a null empty.
	emptyNulls(mapAt(body, "metadata", "labels"))
	emptyNulls(mapAt(body, "metadata", "annotations"))
	setAt(body, managedByHelm, "metadata", "labels", managedByLabel)
	setAt(body, d.Release, "metadata", "annotations", releaseAnnotation)
	setAt(body, d.Namespace, "metadata", "annotations", namespaceAnnotation)
	return body
}

func (d Deploy) owns(live fields) bool {
	return ownerOf(live) == d.owner() && textAt(live, "metadata", "labels", managedByLabel) == managedByHelm
}

// ownerOf returns the namespace/name of the release that an object belongs to, or "".
func ownerOf(live fields) string {
	release := annotation(live, releaseAnnotation)
	if release == "" {
		return ""
	}
	return annotation(live, namespaceAnnotation) + "/" + release
}
