package helm

import (
	"errors"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

func TestFailuresKeepThePathAndDropTheValue(t *testing.T) {
	line := args.New("template").With("set", "db.password=a,HUNTER2").With("set", "b=c,HUNTER3==")
	for stderr, want := range map[string]string{
		`- at '/db/password': 'HUNTER2\'s' does not match pattern '^x'`:                               `- at '/db/password': (value hidden) does not match pattern '^x'`,
		`- at '/url': 'HUNTER2' is not valid uri: parse "HUNTER2": bad`:                               `- at '/url': (value hidden) is not valid uri`,
		`- at '/pin': maximum: got 4,711, want 99`:                                                    `- at '/pin': maximum: got (value hidden), want 99`,
		`failed parsing --set data: key "HUNTER2" has no value`:                                       `failed parsing --set data: key (value hidden) has no value; write a comma in the value of db.password as \,`,
		"failed parsing --set-json data db={\"a\":\nHUNTER2}":                                         "failed parsing --set-json data: the value of db is not JSON",
		`failed parsing --set-json data JSON: {"a": "x=HUNTER2"`:                                      "failed parsing --set-json data: it must be PATH=JSON",
		`at <.Values.list>: range can't iterate over HUNTER2`:                                         `at <.Values.list>: range can't iterate over (value hidden)`,
		`error during tpl function execution for "HUNTER2 \"{{ x }}": no x`:                           `error during tpl function execution for (value hidden): no x`,
		`yaml: unknown anchor 'HUNTER2' referenced`:                                                   `yaml: unknown anchor (value hidden)`,
		"warning: Ignoring non-table value (HUNTER2\n(more)\n)\nError: it failed":                     "warning: Ignoring non-table value (value hidden)\nError: it failed",
		`looks like "https://ada:HUNTER2@h/r" is not a chart repository`:                              `looks like "https://(value hidden)@h/r" is not a chart repository`,
		`error calling include: at <x>: error calling urlParse: unable to parse url: parse "HUNTER2"`: `error calling include: at <x>: error calling urlParse: unable to parse url (value hidden)`,
		`error calling index: index of untyped nil`:                                                   `error calling index: index of untyped nil`,
		`- at '': additional properties 'HUNTER3' not allowed`:                                        `- at '': additional properties (value hidden) not allowed`,
		`open values.yaml: no such file or directory`:                                                 `open values.yaml: no such file or directory`,
	} {
		if got := newFailure(line, stderr, ExitError{Code: 1}).Message; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFailuresAreClassified(t *testing.T) {
	for stderr, want := range map[string]error{
		"Error: release: not found":                                 ErrNoRelease,
		"Error: UPGRADE FAILED: Unable to continue with update: it": ErrUnresolvable,
		`resource mapping not found: no matches for kind "Gadget"`:  ErrUnresolvable,
		"Error: forbidden": nil,
	} {
		if got := errors.Unwrap(newFailure(nil, stderr, ExitError{Code: 1})); !errors.Is(got, want) {
			t.Errorf("%s: got %v", stderr, got)
		}
	}
}

func TestParseRelease(t *testing.T) {
	const out = "1 78 deployed2 ns1 c3 ssa7 kind: A6 h.yaml7 kind: Hvalues {}"
	r, err := parseRelease([]byte(out))
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join([]string{r.Status, r.Namespace, r.Chart, r.ApplyMethod, string(r.Joined()), string(r.Values)}, "|")
	if want := "deployed|ns|c|ssa|---\nkind: A\n---\n# Source: h.yaml\nkind: H\n|{}"; got != want || r.Revision != 7 {
		t.Errorf("got revision %d and %q", r.Revision, got)
	}
	for cut := range strings.Index(out, "values") {
		if _, err := parseRelease([]byte(out[:cut])); err == nil {
			t.Errorf("%q is cut short, and was accepted", out[:cut])
		}
	}
}

func TestLastDeployed(t *testing.T) {
	for statuses, want := range map[string]int{
		"superseded deployed failed":    2,
		"superseded superseded failed":  2,
		"deployed uninstalled":          0,
		"superseded uninstalled failed": 0,
		"pending-install":               0,
	} {
		var history []historyEntry
		for i, status := range strings.Fields(statuses) {
			history = append(history, historyEntry{Revision: i + 1, Status: status})
		}
		if got := lastDeployed(history); got != want {
			t.Errorf("%s: got %d, want %d", statuses, got, want)
		}
	}
}
