package main

import (
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

const (
	yqStamps = `select(.kind) | .metadata.labels.` + labelKey + ` = "` + labelValue + `"` +
		` | .metadata.annotations.` + annotationKey + ` = "` + annotationValue + `"`

	kustomizeStamps = "resources: [" + streamFile + "]\n" +
		"labels: [{pairs: {" + labelKey + ": " + labelValue + "}}]\n" +
		"commonAnnotations: {" + annotationKey + ": " + annotationValue + "}\n"
)

func filterSuite(b *bench) error {
	yq, err := testenv.FindTool("yq")
	if err != nil {
		return err
	}
	return b.eachStream(func(s stream) error {
		kustomize, err := kustomizeBuild(s, kustomizeStamps)
		if err != nil {
			return err
		}
		checks := stamped(s.objects)
		b.compare(s.name, b.filter(s),
			peer{"yq", command{args: []string{yq, yqStamps}, stdin: s.path, checks: checks}, s.pick(faster(1.5), faster(4))},
			peer{"kustomize", kustomize.expecting(checks...), s.pick(faster(2.5), faster(8).andMemory(1))},
		)
		return nil
	})
}

// filter stamps the stream.
func (b *bench) filter(s stream) command {
	return command{args: []string{b.stamp}, env: stampEnv, stdin: s.path, checks: stamped(s.objects)}
}

func kustomizeBuild(s stream, kustomization string) (command, error) {
	kustomize, err := testenv.FindTool("kustomize")
	if err != nil {
		return command{}, err
	}
	dir := filepath.Dir(s.path)
	return command{args: []string{kustomize, "build", dir}}, files{"kustomization.yaml": kustomization}.write(dir)
}
