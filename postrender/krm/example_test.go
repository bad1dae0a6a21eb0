package krm_test

import (
	"log"
	"os"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/helm-stamp/helm-stamp/postrender"
	"github.com/helm-stamp/helm-stamp/postrender/krm"
)

func ExampleFilter() {
	const manifests = `apiVersion: v1
kind: Service
metadata:
  name: api # the public one
`
	err := kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: strings.NewReader(manifests)}},
		Filters: []kio.Filter{krm.Filter{Rules: postrender.Rules{Labels: postrender.Labels{"team": "payments"}}}},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: os.Stdout}},
	}.Execute()
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: v1
	// kind: Service
	// metadata:
	//   name: api # the public one
	//   labels:
	//     team: payments
}
