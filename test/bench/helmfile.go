package main

import (
	"sigs.k8s.io/yaml"
)

// helmfile is as much of a helmfile.yaml as the cases need.
type helmfile struct {
	HelmBinary   string            `json:"helmBinary"`
	HelmDefaults helmDefaults      `json:"helmDefaults"`
	Releases     []helmfileRelease `json:"releases"`
}

type helmDefaults struct {
	SkipDeps bool     `json:"skipDeps"`
	DiffArgs []string `json:"diffArgs,omitempty"`
	SyncArgs []string `json:"syncArgs,omitempty"`
}

type helmfileRelease struct {
	Name             string   `json:"name"`
	Namespace        string   `json:"namespace"`
	Chart            string   `json:"chart"`
	KubeVersion      string   `json:"kubeVersion,omitempty"`
	PostRenderer     string   `json:"postRenderer,omitempty"`
	PostRendererArgs []string `json:"postRendererArgs,omitempty"`
}

// helmfileCommand writes the file and returns helmfile's command for it, still without a subcommand.
func (b *bench) helmfileCommand(h helm, file helmfile) (*command, error) {
	// The charts are folders that hold their dependencies.
	file.HelmDefaults.SkipDeps = true
	text, err := yaml.Marshal(file)
	if err != nil {
		return nil, err
	}
	path, err := b.file("helmfile.yaml", string(text))
	return h.command("helmfile", "--file="+path), err
}

// helmfilePair returns helmfile's command with helm-stamp as its helm, and with helm itself.
func (b *bench) helmfilePair(h helm, file helmfile) (ours, theirs *command, err error) {
	file.HelmBinary = "helm-stamp"
	ours, err = b.helmfileCommand(h, file)
	if err != nil {
		return nil, nil, err
	}
	file.HelmBinary = "helm"
	theirs, err = b.helmfileCommand(h, file)
	return ours, theirs, err
}
