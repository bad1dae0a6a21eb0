package postrender_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/helm-stamp/helm-stamp/postrender"
)

// With the Helm SDK, set the PostRenderer of an install or upgrade action to the renderer.
func ExampleRenderer() {
	renderer, err := postrender.New(postrender.Rules{
		Labels: postrender.Labels{"team": "payments"},
		Rules: []postrender.Rule{{
			Match:  &postrender.Match{Kind: postrender.Globs{"Pod"}},
			Images: []postrender.Image{{Name: "nginx", NewTag: "1.27"}},
		}},
	}, postrender.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := renderer.Run(bytes.NewBufferString(`apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - image: nginx # the front door
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(out)
	// Output:
	// ---
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: web
	//   labels:
	//     team: payments
	// spec:
	//   containers:
	//     - image: nginx:1.27 # the front door
}

func ExampleRefusals() {
	renderer, err := postrender.New(postrender.Rules{Rules: []postrender.Rule{
		{AllowedRegistries: postrender.Registries{"mirror.example.com"}},
	}}, postrender.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = renderer.Run(bytes.NewBufferString(`# Source: shop/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{image: nginx}]
`))
	if refusals, ok := errors.AsType[postrender.Refusals](err); ok {
		for _, refusal := range refusals {
			fmt.Println(refusal.Template, refusal.Object, refusal.Line)
			fmt.Println(refusal.Msg)
		}
	}
	// Output:
	// shop/templates/pod.yaml Pod/web 6
	// nginx at spec.containers[0].image is outside the allowed registries; refused by rule 1
}
