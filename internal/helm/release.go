package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Render is what Helm makes of a chart. Each part is a stream that is empty or starts with a separator.
type Render struct{ CRDs, Manifest, Hooks []byte }

// Joined returns the parts as one stream.
func (r Render) Joined() []byte { return slices.Concat(r.CRDs, r.Manifest, r.Hooks) }

// addHook adds the hook that the template at path rendered.
func (r *Render) addHook(path, text string) {
	r.Hooks = fmt.Appendf(r.Hooks, "---\n%s%s\n%s\n", manifest.SourcePrefix, path, strings.TrimSuffix(text, "\n"))
}

// Terminated lets a stream from a post-renderer stand next to another.
func Terminated(stream []byte) []byte {
	if len(stream) == 0 {
		return nil
	}
	if !bytes.HasPrefix(stream, []byte("---")) {
		stream = slices.Concat([]byte("---\n"), stream)
	}
	if !bytes.HasSuffix(stream, []byte("\n")) {
		stream = append(slices.Clip(stream), '\n')
	}
	return stream
}

// Release is one stored revision of a release.
type Release struct {
	Revision  int
	Status    string
	Namespace string
	Chart     string
	// ApplyMethod is "ssa" if Helm 4 used server-side apply.
	ApplyMethod string
	// Render has no CRDs: Helm does not store them.
	Render
	// Values are the user's, as YAML.
	Values []byte
}

// DecodeRelease reads a revision as Helm stores it.
func DecodeRelease(stored []byte) (Release, error) {
	var record struct {
		Version     int
		Info        struct{ Status string }
		Namespace   string
		Chart       struct{ Metadata struct{ Name string } }
		ApplyMethod string `json:"apply_method"`
		Config      json.RawMessage
		RenderRecord
	}
	if err := json.Unmarshal(stored, &record); err != nil {
		return Release{}, err
	}
	values, err := ValuesFile(record.Config)
	return Release{
		Revision:    record.Version,
		Status:      record.Info.Status,
		Namespace:   record.Namespace,
		Chart:       record.Chart.Metadata.Name,
		ApplyMethod: record.ApplyMethod,
		Render:      record.Render(),
		Values:      values,
	}, err
}

// ValuesFile writes stored values for Helm to read again. Not all JSON reads the same as YAML.
func ValuesFile(stored json.RawMessage) ([]byte, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	values, err := yamledit.FromJSON(stored)
	if err != nil {
		return nil, err
	}
	return yamledit.Encode(values), nil
}

// RenderRecord is the part of a release's JSON that holds its objects.
type RenderRecord struct {
	Manifest string
	Hooks    []struct{ Path, Manifest string }
}

// Render returns the objects as streams.
func (record RenderRecord) Render() Render {
	r := Render{Manifest: Terminated([]byte(record.Manifest))}
	for _, hook := range record.Hooks {
		r.addHook(hook.Path, hook.Manifest)
	}
	return r
}

// releaseTemplate makes one "helm get all" print all that a diff needs: texts
// that each follow their length, then the values. It has no toJson to call.
// Helm 3's release has no ApplyMethod, so that is asked for only by its type.
const releaseTemplate = `{{define "text"}}{{len .}} {{.}}{{end}}
{{- define "value"}}{{$t := printf "%T" .}}
	{{- if eq $t "map[string]interface {}"}}{ {{- range $k, $v := .}}? {{printf "%q" $k}} : {{template "value" $v}},{{end -}} }
	{{- else if eq $t "[]interface {}"}}[{{range .}}{{template "value" .}},{{end}}]
	{{- else if eq $t "string"}}{{printf "%q" .}}
	{{- else if eq $t "<nil>"}}null
	{{- else}}{{.}}{{end}}
{{- end}}
{{- with .Release}}
	{{- template "text" print .Version}}{{template "text" print .Info.Status}}{{template "text" .Namespace}}
	{{- template "text" .Chart.Metadata.Name}}
	{{- if eq (printf "%T" .) "*release.Release"}}{{template "text" ""}}{{else}}{{template "text" .ApplyMethod}}{{end}}
	{{- template "text" .Manifest}}
	{{- range .Hooks}}{{template "text" .Path}}{{template "text" .Manifest}}{{end}}
	{{- "values "}}{{template "value" .Config}}
{{- end}}`

// Release reads a revision of the release called name. Revision 0 is the latest.
// flags are Helm's global ones.
func (h *Helm) Release(ctx context.Context, name string, revision int, flags args.Line) (Release, error) {
	get := args.New("get", "all", name).Plus(flags).With("template", releaseTemplate)
	if revision != 0 {
		get = get.With("revision", strconv.Itoa(revision))
	}
	out, err := h.Output(ctx, get, nil)
	if err != nil {
		return Release{}, err
	}
	return parseRelease(out)
}

// parseRelease reads what releaseTemplate prints.
func parseRelease(out []byte) (Release, error) {
	texts := textReader{rest: out}
	var r Release
	r.Revision, _ = strconv.Atoi(string(texts.next()))
	r.Status = string(texts.next())
	r.Namespace = string(texts.next())
	r.Chart = string(texts.next())
	r.ApplyMethod = string(texts.next())
	r.Manifest = Terminated(texts.next())
	for !texts.failed {
		if values, isLast := bytes.CutPrefix(texts.rest, []byte("values ")); isLast {
			r.Values = values
			return r, nil
		}
		path := texts.next()
		r.addHook(string(path), string(texts.next()))
	}
	return Release{}, errors.New("cannot read the output of helm get")
}

// textReader reads texts that each follow their length and a space.
type textReader struct {
	rest   []byte
	failed bool
}

func (t *textReader) next() []byte {
	length, rest, _ := bytes.Cut(t.rest, []byte(" "))
	size, err := strconv.Atoi(string(length))
	if err != nil || size < 0 || size > len(rest) {
		t.failed = true
		return nil
	}
	t.rest = rest[size:]
	return rest[:size:size]
}
