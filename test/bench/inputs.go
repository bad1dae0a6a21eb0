package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stream is a file of manifests.
type stream struct {
	inventory
	title string
	text  string
	path  string
}

const streamFile = "stream.yaml"

func (b *bench) newStream(name, text string) (stream, error) {
	found, err := takeInventory(text)
	if err != nil {
		return stream{}, fmt.Errorf("%s: %w", name, err)
	}
	path, err := b.file(streamFile, text)
	return stream{inventory: found, title: found.title(name), text: text, path: path}, err
}

// setUpStreams returns the streams that were given, or else generated ones.
func (b *bench) setUpStreams() ([]stream, error) {
	if len(b.streams) == 0 {
		return b.generateStreams()
	}
	var streams []stream
	for _, path := range b.streams {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		s, err := b.newStream(name, string(text))
		if err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	return streams, nil
}

func (b *bench) generateStreams() ([]stream, error) {
	small, err := b.newStream("small", asRendered(apps("app", 10)))
	if err != nil {
		return nil, err
	}
	large, err := b.newStream("large", asRendered(apps("app", 25)+crds(10, 400_000)))
	return []stream{small, large}, err
}

// eachStream goes on past a stream that fails.
func (b *bench) eachStream(visit func(stream) error) error {
	streams, err := b.loadStreams()
	if err != nil {
		return err
	}
	for _, s := range streams {
		if err := visit(s); err != nil {
			b.fail(s.title, err)
		}
	}
	return nil
}

// chart is our own copy of a chart. It has two more ConfigMaps, so that any
// chart has a value to change and an object to drift.
type chart struct {
	// inventory is that of its render, without crds/.
	inventory
	name  string
	title string
	dir   string
}

const (
	settingTemplate = "templates/bench-setting.yaml"
	driftTemplate   = "templates/bench-drift.yaml"
	driftName       = "bench-drift"
)

// setting gives the template whose value the cases change.
func setting(value string) files {
	return files{settingTemplate: configMap("bench-setting", "  setting: "+value+"\n")}
}

// renderFlags make a chart render the same with no cluster on both Helms.
var renderFlags = []string{"--namespace=demo", "--kube-version=1.34.0"}

func (b *bench) newChart(source string) (chart, error) {
	dir, err := b.copyFolder(source, setting("original"))
	if err != nil {
		return chart{}, err
	}
	drift := files{driftTemplate: configMap(driftName, "  key: value\n")}
	if err := drift.write(dir); err != nil {
		return chart{}, err
	}

	helms, err := b.loadHelms()
	if err != nil {
		return chart{}, err
	}
	rendered, err := helms[0].command("helm", "template", releaseName, dir).with(renderFlags...).output(b)
	if err != nil {
		return chart{}, err
	}
	found, err := takeInventory(string(rendered))
	name := filepath.Base(source)
	return chart{inventory: found, name: name, title: found.title(name), dir: dir}, err
}

// edited returns a copy of the chart in which one value has become editedValue.
func (b *bench) edited(c chart) (chart, error) {
	dir, err := b.copyFolder(c.dir, setting(editedValue))
	c.dir = dir
	return c, err
}

// copyFolder returns a copy in which some files are added or replaced.
func (b *bench) copyFolder(source string, changes files) (string, error) {
	dir, err := b.folder(nil)
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		return "", err
	}
	return dir, changes.write(dir)
}

// setUpCharts returns the charts that were given, or else generated ones.
func (b *bench) setUpCharts() ([]chart, error) {
	return b.givenOrGenerated(b.charts, []chartShape{
		{name: "small", apps: 1},
		{name: "medium", apps: 25, crdsFolder: 10},
		{name: "large", apps: 15, crdTemplates: 6},
	})
}

func (b *bench) givenOrGenerated(given []string, shapes []chartShape) ([]chart, error) {
	sources := given
	if len(given) == 0 {
		parent, err := b.folder(nil)
		if err != nil {
			return nil, err
		}
		for _, shape := range shapes {
			dir := filepath.Join(parent, shape.name)
			if err := shape.generate().write(dir); err != nil {
				return nil, err
			}
			sources = append(sources, dir)
		}
	}

	var charts []chart
	for _, source := range sources {
		c, err := b.newChart(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		charts = append(charts, c)
	}
	return charts, nil
}

// eachChart goes on past a chart that fails, as one that was given well may.
func (b *bench) eachChart(visit func(chart) error) error {
	charts, err := b.loadCharts()
	if err != nil {
		return err
	}
	for _, c := range charts {
		if err := visit(c); err != nil {
			b.fail(c.title, err)
		}
	}
	return nil
}
