package helm

import "testing"

func TestMentionsRevision(t *testing.T) {
	for text, want := range map[string]bool{
		"{{ .Release.Revision }}":                 true,
		"{{ with .Release }}{{ .Revision}}":       true,
		`{{ index .Release "Revision" }}`:         true,
		`{{ get $release "Revision" }}`:           true,
		"{{ toYaml .Release }}":                   true,
		"{{ toYaml .Release.Name }}":              false,
		"{{ .Values.RevisionHistoryLimit }}":      false,
		`targetRevision: x # "title": "Revision"`: false,
	} {
		if mentionsRevision([]byte(text)) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
