package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// manifests describes a stream, or what a chart renders.
type manifests struct {
	size, objects int
}

func describe(text []byte) manifests { return manifests{len(text), countObjects(text)} }

// large says which of a pair of targets applies.
func (m manifests) large() bool { return m.size >= 200_000 }

// pick returns the target for this size.
func (m manifests) pick(small, large target) target {
	if m.large() {
		return large
	}
	return small
}

func (m manifests) title(name string) string {
	return fmt.Sprintf("%s (%s)", name, formatSize(int64(m.size)))
}

type stream struct {
	manifests
	name, text string
	// path is a copy of the text, named streamFile, in a folder of its own.
	path string
}

const streamFile = "stream.yaml"

func (b *bench) newStream(name, text string) (stream, error) {
	m := describe([]byte(text))
	if m.objects == 0 {
		return stream{}, fmt.Errorf("%s holds no objects", name)
	}
	dir, err := b.folder(files{streamFile: text})
	return stream{m, m.title(name), text, filepath.Join(dir, streamFile)}, err
}

// eachStream visits the streams that were given, or else generated ones.
func (b *bench) eachStream(visit func(stream) error) error {
	type source struct{ name, text string }
	var sources []source
	for _, path := range b.streams {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sources = append(sources, source{filepath.Base(path), string(text)})
	}
	if sources == nil {
		sources = []source{
			{"small", apps("app", 10)},
			{"large", apps("app", 25) + repeat(10, func(i int) string { return crd(i, 400_000) })},
		}
	}
	for _, source := range sources {
		s, err := b.newStream(source.name, source.text)
		if err != nil {
			return err
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	return nil
}

type chart struct{ name, dir string }

// generateChart makes a chart with that many apps and 300 KB definitions.
func (b *bench) generateChart(name string, apps, crds int) (chart, error) {
	content := files{
		"Chart.yaml":  "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
		"values.yaml": valuesFile(20 * apps),
	}
	for i := range apps {
		content[fmt.Sprintf("templates/app-%d.yaml", i)] = app("{{ .Release.Name }}", i)
	}
	for i := range crds {
		content[fmt.Sprintf("templates/crd-%d.yaml", i)] = crd(i, 300_000)
	}
	dir, err := b.folder(content)
	return chart{name, dir}, err
}

// copyChart returns a copy with more files.
func (b *bench) copyChart(c chart, more files) (chart, error) {
	dir, err := b.folder(more)
	if err != nil {
		return chart{}, err
	}
	return chart{c.name, dir}, os.CopyFS(dir, os.DirFS(c.dir))
}

// loadCharts returns copies of the charts that were given, or else generated ones.
func (b *bench) loadCharts() ([]chart, error) {
	if len(b.charts) == 0 {
		small, err := b.generateChart("small", 1, 0)
		if err != nil {
			return nil, err
		}
		large, err := b.generateChart("large", 15, 6)
		return []chart{small, large}, err
	}
	var charts []chart
	for _, dir := range b.charts {
		c, err := b.copyChart(chart{filepath.Base(dir), dir}, nil)
		if err != nil {
			return nil, fmt.Errorf("copying %s: %w", dir, err)
		}
		charts = append(charts, c)
	}
	return charts, nil
}
