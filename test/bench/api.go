package main

import (
	"bytes"
	"runtime"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/postrender"
	"github.com/helm-stamp/helm-stamp/postrender/krm"
)

// call is a job that runs within this process.
type call struct {
	input  string
	do     transform
	checks []check
}

type transform func(*bytes.Buffer) (*bytes.Buffer, error)

func (c *call) run(*bench) (sample, error) {
	in := bytes.NewBufferString(c.input)
	runtime.GC() // so that no call pays for the garbage of the one before
	start := time.Now()
	out, err := c.do(in)
	elapsed := time.Since(start)
	if err != nil {
		return sample{}, err
	}
	return sample{elapsed: elapsed}, verify(out.Bytes(), c.checks)
}

func (b *bench) compareLibraries(s stream) {
	stampChecks := stamps.checks(s.inventory)
	policyChecks := policy.checks(s.inventory)
	kyaml := &call{input: s.text, do: stampWithKyaml, checks: stampChecks}
	stamping := &call{input: s.text, do: withRenderer(stamps), checks: stampChecks}
	enforcing := &call{input: s.text, do: withRenderer(policy), checks: policyChecks}
	filtering := &call{input: s.text, do: withKRMFilter(policy), checks: policyChecks}

	b.compare(interleaved, inColumn(s.title,
		comparison{row: "Stamps, `Renderer` in Go: times as fast as stamps with kyaml", ours: stamping, theirs: kyaml, show: timesAsFast},
		comparison{row: "The policy, `Renderer` in Go: times as fast as stamps with kyaml", ours: enforcing, theirs: kyaml, show: timesAsFast},
		comparison{row: "The policy, `krm.Filter` in Go: times as fast as stamps with kyaml", ours: filtering, theirs: kyaml, show: timesAsFast},
	)...)
}

func loadRules(set ruleSet) (postrender.Rules, error) {
	loader := postrender.Loader{ReadFile: func(string) ([]byte, error) { return []byte(set.rules), nil }}
	return loader.Load("helm-stamp.yaml")
}

func withRenderer(set ruleSet) transform {
	return func(in *bytes.Buffer) (*bytes.Buffer, error) {
		rules, err := loadRules(set)
		if err != nil {
			return nil, err
		}
		renderer, err := postrender.New(rules, postrender.Options{})
		if err != nil {
			return nil, err
		}
		return renderer.Run(in)
	}
}

func withKRMFilter(set ruleSet) transform {
	return func(in *bytes.Buffer) (*bytes.Buffer, error) {
		rules, err := loadRules(set)
		if err != nil {
			return nil, err
		}
		return runPipeline(in, krm.Filter{Rules: rules})
	}
}

// stampWithKyaml is the post-renderer that an SDK user would otherwise write.
func stampWithKyaml(in *bytes.Buffer) (*bytes.Buffer, error) {
	return runPipeline(in,
		kio.FilterAll(yaml.SetLabel(labelKey, labelValue)),
		kio.FilterAll(yaml.SetAnnotation(annotationKey, annotationValue)),
	)
}

func runPipeline(in *bytes.Buffer, filters ...kio.Filter) (*bytes.Buffer, error) {
	var out bytes.Buffer
	pipeline := kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: in}},
		Filters: filters,
		Outputs: []kio.Writer{kio.ByteWriter{Writer: &out}},
	}
	err := pipeline.Execute()
	return &out, err
}

func listImages(in *bytes.Buffer) (*bytes.Buffer, error) {
	uses, err := postrender.ListImages(in.Bytes())
	if err != nil {
		return nil, err
	}
	return bytes.NewBufferString(strings.Join(postrender.ImageNames(uses), "\n")), nil
}

// markdownAgainst reports how its input differs from the deployed stream.
func markdownAgainst(deployed string) transform {
	old := []byte(deployed)
	return func(next *bytes.Buffer) (*bytes.Buffer, error) {
		result, err := compare.Streams(old, next.Bytes(), compare.Options{Namespace: "demo"})
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		err = result.Write(&out, compare.Format{Output: "markdown"})
		return &out, err
	}
}
