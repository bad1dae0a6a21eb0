package main

import (
	"bytes"
	"runtime"
	"time"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func apiSuite(b *bench) error {
	return b.eachStream(func(s stream) error {
		b.compare(s.name, call{s, withRenderer}, peer{"kyaml", call{s, withKyaml}, faster(0)})
		return nil
	})
}

// call is a job that stamps a stream within this process.
type call struct {
	stream stream
	stamp  func(*bytes.Buffer) (*bytes.Buffer, error)
}

func (c call) run(*bench) (sample, error) {
	in := bytes.NewBufferString(c.stream.text)
	runtime.GC() // so that no call pays for the garbage of the one before
	start := time.Now()
	out, err := c.stamp(in)
	elapsed := time.Since(start)
	if err != nil {
		return sample{}, err
	}
	return sample{elapsed: elapsed}, verify(out.Bytes(), stamped(c.stream.objects))
}

func withRenderer(in *bytes.Buffer) (*bytes.Buffer, error) {
	renderer, err := postrender.New(postrender.Rules{
		Labels:      postrender.Labels{labelKey: labelValue},
		Annotations: postrender.Annotations{annotationKey: annotationValue},
	}, postrender.Options{})
	if err != nil {
		return nil, err
	}
	return renderer.Run(in)
}

// withKyaml is the post-renderer that an SDK user would otherwise write.
func withKyaml(in *bytes.Buffer) (*bytes.Buffer, error) {
	var out bytes.Buffer
	return &out, kio.Pipeline{
		Inputs: []kio.Reader{&kio.ByteReader{Reader: in}},
		Filters: []kio.Filter{
			kio.FilterAll(yaml.SetLabel(labelKey, labelValue)),
			kio.FilterAll(yaml.SetAnnotation(annotationKey, annotationValue)),
		},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: &out}},
	}.Execute()
}
