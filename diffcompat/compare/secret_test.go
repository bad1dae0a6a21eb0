package compare_test

import (
	"encoding/base64"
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
		for _, f := range []compare.Format{whole, {Output: "structured"}, {Output: "template", Template: `{{printf "%#v" .}}`}} {
			if got := report(t, deployed, next, o, f); strings.Contains(got, value) || strings.Contains(got, encoded) {
				t.Fatalf("%+v shows a secret:\n%s", o, got)
			}
		}
	}
}

func TestSecretsStayHidden(t *testing.T) {
	for name, shape := range map[string]string{
		"data":             secret("data: {k: ENCODED}\n"),
		"not base64":       secret("data: {k: VALUE!}\n"),
		"in a List":        list(secret("stringData: {k: VALUE}\n")),
		"in a SecretList":  "apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}, stringData: {k: VALUE}}]\n",
		"a hook":           secret("  annotations: {helm.sh/hook: pre-upgrade}\nstringData: {k: VALUE}\n"),
		"comments":         "# VALUE\n" + secret("  # VALUE\ndata: {k: ENCODED} # VALUE\n")[4:],
		"an alias":         secret("  labels: {x: &v VALUE}\nstringData: {k: *v}\n"),
		"a merge key":      secret("  annotations: &m {k: VALUE}\nstringData: {<<: *m}\n"),
		"another item":     list(secret("stringData: &m {k: VALUE}\n"), configMap("data: *m\n")),
		"a scalar as data": secret("data: VALUE\n"),
		"a list as data":   secret("stringData: [VALUE]\ndata: {k: ENCODED}\n"),
		"a map as a value": secret("data: {k: {VALUE: VALUE}}\n"),
		"misspelt":         secret("stringdata: {k: VALUE}\n"),
		"indented too far": secret("  stringData: {k: VALUE}\n"),
		"last applied":     secret("  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{\"data\":{\"k\":\"ENCODED\"}}'\n"),
		"CRLF":             strings.ReplaceAll(configMap("")+secret("stringData: {k: VALUE}\n"), "\n", "\r\n"),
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
			for _, sides := range [][2]string{{deployed, next}, {deployed, renamed}, {deployed, ""}, {secret(""), next}} {
				expectHidden(t, sides[0], sides[1], value)
			}
		})
	}
}
