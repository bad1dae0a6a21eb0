package wrapper

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

func parse(line string) args.Line { return args.Parse(strings.Fields(line), nil) }

func writeFilesHere(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestChooseMethod(t *testing.T) {
	for _, c := range []struct {
		line, status string
		needsDryRun  bool
		want         method
		wantErr      error
	}{
		{line: "upgrade r c", wantErr: helm.ErrNoRelease},
		{line: "upgrade -i r c", needsDryRun: true, want: byInstallTemplate},
		{line: "install r c", want: byInstallTemplate},
		{line: "upgrade -i r c", status: "uninstalled", needsDryRun: true, want: byInstallTemplate},
		{line: "upgrade r c", status: "deployed", want: byUpgradeTemplate},
		{line: "upgrade r c", status: "deployed", needsDryRun: true, want: byDryRun},
		{line: "upgrade r c", status: "failed", needsDryRun: true, want: byDryRun},
		{line: "upgrade r c", status: "pending-upgrade", needsDryRun: true, want: byUpgradeTemplate},
	} {
		var state helm.State
		if c.status != "" {
			state.Last = helm.Release{Revision: 2, Status: c.status}
		}
		got, err := chooseMethod(parse(c.line), state, c.needsDryRun)
		if got != c.want || !errors.Is(err, c.wantErr) {
			t.Errorf("%+v: got %d, %v", c, got, err)
		}
	}
}

func TestReuseOf(t *testing.T) {
	writeFilesHere(t, map[string]string{
		"keys": "a: 1\n", "empty": "# nothing\n", "braces": "{}\n", "second": "---\n---\na: 1\n", "broken": "a: [\n",
	})
	for flags, want := range map[string]reuse{
		"":                                 reuseOwn,
		"-f empty,braces --set=":           reuseOwn,
		"-f empty -f keys":                 reuseNone,
		"--set a=null":                     reuseNone,
		"--set-file a=empty":               reuseNone,
		"--reset-values --reuse-values":    reuseNone,
		"--reuse-values --set a=1":         reuseOther,
		"--reset-then-reuse-values":        reuseOther,
		"--set-json {}":                    reuseOther,
		`--set-json {"a=b":1}`:             reuseOther,
		"--set =x":                         reuseOther,
		"-f second":                        reuseOther,
		"-f broken":                        reuseOther,
		"-f https://example.test/a.yaml":   reuseOther,
		"-f second --set-json {} --set a=": reuseNone,
	} {
		if got := reuseOf(parse("upgrade r c " + flags)); got != want {
			t.Errorf("%s: got %d, want %d", flags, got, want)
		}
	}
}

func TestPlaceOfChart(t *testing.T) {
	writeFilesHere(t, map[string]string{"here": ""})
	for rest, want := range map[string]chartPlace{
		"here":                      onDisk,
		"./missing":                 onDisk,
		"repo/app":                  pullable,
		"oci://h/app --username u":  pullable,
		"app --repo r":              pullable,
		"here --repo r":             leftToHelm,
		"app --repo r --password p": leftToHelm,
		"app --repo r --password p --pass-credentials": pullable,
	} {
		if got := placeOfChart(parse("upgrade r " + rest)); got != want {
			t.Errorf("%s: got %d, want %d", rest, got, want)
		}
	}
}

func TestMayUseRevision(t *testing.T) {
	for text, want := range map[string]bool{
		"{{ .Release.Revision }}":                                         true,
		"{{ with .Release }}{{ .Name }}{{ end }}":                         true,
		`{{ index .Release "Revision"|quote }}`:                           true,
		`{{ range $k, $v := $.Release }}`:                                 true,
		`{{ $r := .context.Release }}`:                                    true,
		`{{ index . "Release" | toJson }}`:                                true,
		"{{ get $r `Revision` }}":                                         true,
		`a: "{{ index $ \"Release\" }}"`:                                  true,
		`{{ (.Release).Revision }}`:                                       true,
		`{{ dict "r" .Release }}`:                                         true,
		"{{ toJson $ | sha256sum }}":                                      true,
		"{{ $ | toYaml }}":                                                true,
		`{{ if .Values.a }}{{ omit . "Files" | toJson }}`:                 true,
		"{{ with .Values.a }}{{ end }}{{- toJson . -}}":                   true,
		"{{- with .Values.a }}{{ if . }}{{ end }}{{ toYaml . }}{{ end }}": false,
		"{{ tpl (toYaml .Values.a) . }}":                                  false,
		"expression: .Release.Revision":                                   true,
		"{{ .Release.Name }}-{{ $.Release.Namespace }}":                   false,
		"{{ if .Release.IsUpgrade }}{{ .Release.Service }}":               false,
		`{{ include "x" (dict "Release" $.ctx.Release) }}`:                false,
		"{{ toYaml $.Values }}{{ toJson $list }}":                         false,
		"{{ .Values.RevisionHistoryLimit }}":                              false,
		"{{ .Values.ReleaseName }}":                                       false,
		`targetRevision: x # "title": "Revision"`:                         false,
		`{{ .Values.a }} "Release" and .Release in prose`:                 false,
	} {
		if mayUseRevision("templates/README.md", []byte(text)) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
	if mayUseRevision("templates/NOTES.txt", []byte("{{ .Release.Revision }}")) {
		t.Error("notes are not deployed")
	}
	if !mayUseRevision("templates/NOTES.txt", []byte(`{{ define "r" }}{{ .Release.Revision }}{{ end }}`)) {
		t.Error("notes may define a template that is")
	}
}

func TestSeparated(t *testing.T) {
	got := string(separated([]byte("kind: A\nspec:\n  kind: x\nkind: B\nspec: {}\n---\nkind: C\n")))
	if want := "---\nkind: A\nspec:\n  kind: x\n---\nkind: B\nspec: {}\n---\nkind: C\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNameIsTaken(t *testing.T) {
	for c, want := range map[struct{ status, flags string }]bool{
		{status: "deployed"}:                        true,
		{status: "deployed", flags: "--replace"}:    true,
		{status: "uninstalled"}:                     true,
		{status: "uninstalled", flags: "--replace"}: false,
		{status: "failed", flags: "--replace"}:      false,
	} {
		state := helm.State{Last: helm.Release{Revision: 1, Status: c.status}}
		if nameIsTaken(state, parse("install r c "+c.flags)) != want {
			t.Errorf("%+v: want %t", c, want)
		}
	}
}
