package postrender_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

func TestChecksumsFollowTheData(t *testing.T) {
	in := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: one}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {k: two}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: unused}, data: {k: three}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {helm.sh/hook: test}}, data: {k: four}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: far}, data: {k: five}}
`
	for _, use := range []string{
		"containers: [{envFrom: [{configMapRef: {name: a}}]}]",
		"initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: a, key: k}}}]}]",
		"volumes: [{projected: {sources: [{configMap: {name: a}}, {secret: {name: a}}]}}]",
		"volumes: [{secret: {secretName: a}}]",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}]}]",
		"volumes: [{csi: {nodePublishSecretRef: {name: a}}}]",
		"volumes: [{azureFile: {secretName: a}}]",
		"volumes: [{iscsi: {secretRef: {name: a}}}]",
	} {
		in += fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {%s}}}}\n", use)
	}
	digests := func(in, more string) (all []string) {
		rules, _ := load("rules: [{checksums: true}"+more+"]", nil)
		out, err := run(rules, postrender.Options{Namespace: "prod"}, in)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range objects(t, out)[5:] {
			digest, _ := yamltest.Get(o, "spec", "template", "metadata", "annotations", postrender.ChecksumAnnotation).(string)
			all = append(all, digest)
		}
		return all
	}
	before := digests(in, "")
	for _, c := range []struct{ old, new, rule, moves string }{
		{"one", "1", "", "012"},
		{"two", "2", "", "234567"},
		{"three", "3", "", ""},
		{"four", "4", "", ""},
		{"five", "5", "", ""},
		{"{k: one}", `{"k": 'one', }`, "", ""},
		{"stringData: {k: two}", "data: {k: dHdv}", "", ""},
		{"", "", ", {labels: {a: b}}", ""},
		{"", "", ", {match: {kind: Secret}, patch: {stringData: {later: rule}}}", "234567"},
	} {
		moves := ""
		for i, digest := range digests(strings.Replace(in, c.old, c.new, 1), c.rule) {
			if digest != before[i] {
				moves += fmt.Sprint(i)
			}
		}
		if moves != c.moves {
			t.Errorf("%+v moved %q", c, moves)
		}
	}
}
