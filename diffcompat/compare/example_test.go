package compare_test

import (
	"fmt"
	"log"
	"os"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func Example() {
	deployed := []byte(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "rates"},
  "data": {"gbp": "0.85", "eur": "1.00"}}`)
	next := []byte(`apiVersion: v1
kind: ConfigMap
metadata:
  name: rates
data:
  eur: "1.00"
  gbp: "0.86"
`)
	result, err := compare.Streams(deployed, next, compare.Options{Namespace: "books"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("changed:", result.Changed())
	if err := result.Write(os.Stdout, compare.Format{Context: 1}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// changed: true
	// books, rates, ConfigMap (v1) has changed:
	// ...
	//     eur: "1.00"
	// -   gbp: "0.85"
	// +   gbp: "0.86"
}
