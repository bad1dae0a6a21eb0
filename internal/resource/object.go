package resource

import (
	"cmp"
	"fmt"
	"strings"
)

// Object is one Kubernetes object in a stream.
type Object struct {
	APIVersion, Kind string
	// Namespace and Name are as the object states them, and may be empty.
	Namespace, Name string
	// BaseName is the helm-diff/base-name annotation.
	BaseName string
	// Hook lists the events on which Helm runs the object, if it is a hook.
	Hook string
	// Source is the template that rendered the object, if known.
	Source string
	// Text is the object as a YAML document with no separator. It keeps its
	// bytes, but for line endings, unless it is an item of a List.
	Text []byte
}

// Key identifies an object from one revision of a release to the next.
type Key struct {
	Namespace, Name, Kind string
	// API is the API group, or the version for the core group.
	API string
}

// Key returns the key of o in a release that is installed in namespace. As in
// helm-diff, that namespace fills in for cluster-scoped kinds too.
func (o Object) Key(namespace string) Key {
	api, _, _ := strings.Cut(o.APIVersion, "/")
	return Key{
		Namespace: cmp.Or(o.Namespace, namespace),
		Name:      cmp.Or(o.BaseName, o.Name),
		Kind:      o.Kind,
		API:       api,
	}
}

// String returns the key as helm-diff prints it: "books, ledger, Deployment (apps)".
func (k Key) String() string {
	return fmt.Sprintf("%s, %s, %s (%s)", k.Namespace, k.Name, k.Kind, k.API)
}
