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
)

// State is what the cluster knows of a release.
type State struct {
	// Revision and Status are those of the last revision. Revision is 0 if there is none.
	Revision  int
	Status    string
	Namespace string
	// Base is the last revision that was deployed and is still installed, or 0.
	Base int
	// Deployed is Base's manifest and hooks.
	Deployed []byte
	values   []byte // the user's values that an upgrade may reuse, as YAML
}

const statusDeployed = "deployed"

// Exists reports whether "upgrade --install" would upgrade rather than install.
func (s State) Exists() bool { return s.Revision > 0 && s.Status != "uninstalled" }

// Unfinished says why the release needs a deploy whatever a diff shows, or is empty.
func (s State) Unfinished() string {
	switch {
	case s.Revision == 0 || s.Status == statusDeployed:
		return ""
	case s.Base == 0:
		return fmt.Sprintf("its last revision, %d, is %s, and none is deployed", s.Revision, s.Status)
	}
	return fmt.Sprintf("its last revision, %d, is %s; the last that was deployed is %d", s.Revision, s.Status, s.Base)
}

// releaseTemplate makes one "helm get all" print all that a diff needs: texts
// that each follow their length, then the values. It has no toJson to call.
const releaseTemplate = `{{define "text"}}{{len .}} {{.}}{{end}}
{{- define "value"}}{{$t := printf "%T" .}}
	{{- if eq $t "map[string]interface {}"}}{ {{- range $k, $v := .}}? {{printf "%q" $k}} : {{template "value" $v}},{{end -}} }
	{{- else if eq $t "[]interface {}"}}[{{range .}}{{template "value" .}},{{end}}]
	{{- else if eq $t "string"}}{{printf "%q" .}}
	{{- else if eq $t "<nil>"}}null
	{{- else}}{{.}}{{end}}
{{- end}}
{{- with .Release}}
	{{- template "text" print .Version}}{{template "text" print .Info.Status}}{{template "text" .Namespace}}{{template "text" .Manifest}}
	{{- range .Hooks}}{{template "text" .Path}}{{template "text" .Manifest}}{{end}}
	{{- "values "}}{{template "value" .Config}}
{{- end}}`

// State reads the release that an upgrade or template command names.
func (h *Helm) State(ctx context.Context, args Args) (State, error) {
	name, global := args.ReleaseName(), args.Only(GlobalFlags...)
	state, err := h.revision(ctx, name, global)
	switch {
	case err != nil && strings.Contains(err.Error(), "release: not found"):
		return State{}, nil
	case err != nil || state.Status == statusDeployed:
		return state, err
	}
	state.Deployed = nil
	if state.Base, err = h.lastDeployed(ctx, name, global); err != nil || state.Base == 0 {
		return state, err
	}
	base, err := h.revision(ctx, name, global.With("revision", strconv.Itoa(state.Base)))
	if state.Deployed = base.Deployed; base.Status == statusDeployed {
		state.values = base.values
	}
	return state, err
}

func (h *Helm) revision(ctx context.Context, name string, flags Args) (State, error) {
	out, err := h.Output(ctx, NewArgs("get", "all", name).Plus(flags).With("template", releaseTemplate), nil)
	if err != nil {
		return State{}, err
	}
	var texts [][]byte
	for {
		word, rest, _ := bytes.Cut(out, []byte(" "))
		if string(word) == "values" && len(texts) >= 4 {
			out = rest
			break
		}
		size, err := strconv.Atoi(string(word))
		if err != nil || size < 0 || size > len(rest) {
			return State{}, errors.New("cannot read the output of helm get")
		}
		texts, out = append(texts, rest[:size:size]), rest[size:]
	}
	r := render{manifest: terminated(texts[3])}
	for hook := range slices.Chunk(texts[4:], 2) {
		r.addHook(string(hook[0]), string(hook[len(hook)-1]))
	}
	revision, err := strconv.Atoi(string(texts[0]))
	return State{revision, string(texts[1]), string(texts[2]), revision, r.joined(), out}, err
}

func (h *Helm) lastDeployed(ctx context.Context, name string, global Args) (int, error) {
	out, err := h.Output(ctx, NewArgs("history", name).Plus(global).With("output", "json"), nil)
	if err != nil {
		return 0, err
	}
	var history []struct {
		Revision int
		Status   string
	}
	if err := json.Unmarshal(out, &history); err != nil {
		return 0, fmt.Errorf("reading the output of helm history: %w", err)
	}
	var deployed, superseded int
	for _, r := range history {
		switch r.Status {
		case statusDeployed:
			deployed = r.Revision
		case "superseded": // all there is after a failed rollback
			superseded = r.Revision
		case "uninstalled":
			deployed, superseded = 0, 0
		}
	}
	if deployed > 0 {
		return deployed, nil
	}
	return superseded, nil
}
