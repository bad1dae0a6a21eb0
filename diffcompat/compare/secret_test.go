package compare_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

func TestSecretLayout(t *testing.T) {
	const header = "books, a, Secret (v1) has changed:\n  apiVersion: v1\n"
	const name = "  kind: Secret\n  metadata:\n    name: a\n"
	for title, c := range map[string][3]string{
		"field order": {
			secret("  labels: {}\ntype: Opaque\nimmutable: true\n"),
			secret("type: Opaque\nimmutable: true\ndata: {a10: '', a9: null}\n"),
			header + "  immutable: true\n" + name + "+ data:\n+   a9: '++++++++ # (0 bytes)'\n+   a10: '++++++++ # (0 bytes)'\n  type: Opaque\n\n",
		},
		"invalid base64": {
			secret("data: {k: a*}\n"), secret("data: {k: ab*}\n"),
			"books, a, Secret (v1) has changed:\n" +
				"- Error parsing old secret: error unmarshaling JSON: while decoding JSON: illegal base64 data at input byte 1\n" +
				"+ Error parsing new secret: error unmarshaling JSON: while decoding JSON: illegal base64 data at input byte 2\n",
		},
		"an unknown field": {
			secret("same: x\nspec: one\n"), secret("same: x\nspec: three\n"),
			header + name + "- spec: '-------- # (3 bytes)'\n+ spec: '++++++++ # (5 bytes)'\n\n",
		},
		"a blank field": {secret(""), secret("type: ''\n"), header + name + "+ type: \"\"\n\n"},
	} {
		t.Run(title, func(t *testing.T) { expect(t, report(t, c[0], c[1], compare.Options{}, whole), c[2]) })
	}
}

// expectHidden fails if any report holds value, plain or in base64.
func expectHidden(t *testing.T, deployed, next, value string) {
	t.Helper()
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	for _, o := range []compare.Options{{}, {Normalize: true}, {FindRenames: 1}} {
		for _, f := range everyFormat {
			if got := report(t, deployed, next, o, f); strings.Contains(got, value) || strings.Contains(got, encoded) {
				t.Fatalf("%+v shows a secret:\n%s", o, got)
			}
		}
		if got := fmt.Sprint(streams(t, deployed, next, o).Changes()); strings.Contains(got, value) || strings.Contains(got, encoded) {
			t.Fatalf("%+v lists a secret:\n%s", o, got)
		}
	}
}

func TestSecretsStayHidden(t *testing.T) {
	for name, shape := range map[string]string{
		"data":                          secret("data: {k: ENCODED}\n"),
		"not base64":                    secret("data: {k: VALUE!}\n"),
		"in a List":                     list(secret("stringData: {k: VALUE}\n")),
		"in a SecretList":               "apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}, stringData: {k: VALUE}}]\n",
		"a hook":                        secret("  annotations: {helm.sh/hook: pre-upgrade}\nstringData: {k: VALUE}\n"),
		"comments":                      "# VALUE\n" + secret("  # VALUE\ndata: {k: ENCODED} # VALUE\n")[4:],
		"an alias":                      secret("  labels: {x: &v VALUE}\nstringData: {k: *v}\n"),
		"a merge key":                   secret("  annotations: &m {k: VALUE}\nstringData: {<<: *m}\n"),
		"another item":                  list(secret("stringData: &m {k: VALUE}\n"), configMap("data: *m\n")),
		"a scalar as data":              secret("data: VALUE\n"),
		"a list as data":                secret("stringData: [VALUE]\ndata: {k: ENCODED}\n"),
		"a map as a value":              secret("data: {k: {VALUE: VALUE}}\n"),
		"misspelt":                      secret("stringdata: {k: VALUE}\n"),
		"indented too far":              secret("  stringData: {k: VALUE}\n"),
		"last applied":                  secret("  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{\"data\":{\"k\":\"ENCODED\"}}'\n"),
		"no separator":                  runTogether(secret("stringData: {k: VALUE}\n"), configMap("data: {x: z}\n")),
		"no separator, data":            runTogether(secret("data: {k: ENCODED} # VALUE\n"), object("Pod", "a", "spec: {x: z}\n")),
		"no separator, overridden":      runTogether(secret("data: {k: ENCODED}\n"), configMap("data: {x: VALUE}\n")),
		"no separator, an alias":        runTogether(secret("data: {k: &v VALUE}\n"), object("Pod", "a", "data: {}\nspec: {x: *v}\n")),
		"no separator, the Secret last": runTogether(configMap("x: 1\n"), secret("data: {k: ENCODED}\n")),
		"no separator, sorted keys":     runTogether("apiVersion: v1\ndata: {k: ENCODED}\nkind: Secret\nmetadata: {name: s}\n", object("Pod", "a", "")),
		"no separator, misspelt":        runTogether(secret("stringdata: {k: VALUE}\n"), configMap("")),
		"no dash in a List":             list(runTogether(secret("data: {k: ENCODED}\n"), object("Pod", "a", ""))),
		"no separator after a list":     runTogether("apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}, data: {k: ENCODED}}]\n", configMap("")),
		"a merged kind":                 "<<: {kind: Secret, data: {k: ENCODED}}\n" + configMap("")[4:],
		"a misspelt kind":               object("Secrets", "a", "stringData: {k: VALUE}\n"),
		"inside another object":         object("Template", "a", "objects:\n- {kind: Secret, metadata: {name: s}, data: {k: ENCODED}}\n"),
		"the pod checksum":              object("Deployment", "a", "spec:\n  template:\n    metadata:\n      annotations:\n        helm-stamp/checksum: VALUE\n"),
		"CRLF":                          strings.ReplaceAll(configMap("")+secret("stringData: {k: VALUE}\n"), "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			fill := func(value string) string {
				return strings.NewReplacer("VALUE", value, "ENCODED", base64.StdEncoding.EncodeToString([]byte(value))).Replace(shape)
			}
			const value = "open-sesame-" // its base64 needs no padding, so it starts that of the two below
			deployed, next := fill(value+"1"), fill(value+"2")
			if got := edits(t, deployed, next, compare.Options{}); !strings.Contains(got, "\n+ ") {
				t.Errorf("the change does not show:\n%s", got)
			}
			renamed := strings.ReplaceAll(next, "name: a", "name: b")
			for _, sides := range [][2]string{{deployed, next}, {deployed, renamed}, {deployed, ""}, {secret(""), next}, {deployed, configMap("")}, {configMap(""), next}} {
				expectHidden(t, sides[0], sides[1], value)
			}
		})
	}
}

// runTogether joins two documents with no separator between them.
func runTogether(first, second string) string { return first + strings.TrimPrefix(second, "---\n") }

func TestMissingSeparatorIsNamed(t *testing.T) {
	next := runTogether(object("Secret", "db", "stringData: {password: HUNTER2}\n"), configMap(""))
	expect(t, edits(t, "", "# Source: c/templates/a.yaml\n"+next[4:], compare.Options{}), `books, a, ConfigMap (v1) has been added:
+ # Source: c/templates/a.yaml
+ stringData:
+   password: '++++++++ # (7 bytes)'
+ apiVersion: v1
+ kind: ConfigMap
+ metadata:
+   name: a
Warning: c/templates/a.yaml: ConfigMap/a: metadata appears twice, so Kubernetes reads one object here; is a "---" missing?
`)
}

func TestReferenceToSecretIsShown(t *testing.T) {
	gateway := func(name string) string { return object("Gateway", "a", "ref: {kind: Secret, name: "+name+"} # tls\n") }
	expect(t, edits(t, gateway("one"), gateway("two"), compare.Options{}),
		"books, a, Gateway (v1) has changed:\n- ref: {kind: Secret, name: one} # tls\n+ ref: {kind: Secret, name: two} # tls\n")
}

func TestUnchangedChecksumIsHidden(t *testing.T) {
	pod := func(x string) string {
		return object("Pod", "a", "  annotations:\n    helm-stamp/checksum: abc123\nx: "+x+" # note\n")
	}
	got := report(t, pod("1"), pod("2"), compare.Options{}, whole)
	if strings.Contains(got, "abc123") || !strings.Contains(got, "REDACTED # (6 bytes)") || !strings.Contains(got, "+ x: 2 # note") {
		t.Errorf("got:\n%s", got)
	}
}
