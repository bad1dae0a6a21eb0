package diffcompat_test

import (
	"fmt"
	"log"

	"github.com/helm-stamp/helm-stamp/diffcompat"
)

func Example() {
	// This stream lacks the leading separator that old versions of helm-diff need.
	objects, err := diffcompat.Split([]byte(`apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
--- # a List follows
apiVersion: v1
kind: ConfigMapList
items:
  - metadata: {name: rates, namespace: shared}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range objects {
		fmt.Println(o.Key("books"))
	}
	fmt.Printf("%s", diffcompat.Join(objects))
	// Output:
	// books, api, Deployment (apps)
	// shared, rates, ConfigMap (v1)
	// ---
	// apiVersion: apps/v1
	// kind: Deployment
	// metadata: {name: api}
	// ---
	// metadata:
	//   name: rates
	//   namespace: shared
	// apiVersion: v1
	// kind: ConfigMap
}
