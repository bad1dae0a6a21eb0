package wrapper

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm/args"
)

// chartPlace is where a command's chart is.
type chartPlace int

const (
	onDisk chartPlace = iota
	// pullable is a remote chart that "helm pull" fetches just as an upgrade does.
	pullable
	// leftToHelm is one that only the upgrade's own way of finding a chart gets right.
	leftToHelm
)

func placeOfChart(line args.Line) chartPlace {
	chart := strings.TrimSpace(line.Chart())
	_, err := os.Stat(chart)
	looksLocal := err == nil || filepath.IsAbs(chart) || strings.HasPrefix(chart, ".")
	hasRepo := line.Value("repo") != ""
	switch {
	case looksLocal && hasRepo: // Helm 3 takes the folder, and Helm 4 the repository
		return leftToHelm
	case looksLocal:
		return onDisk
	case hasRepo && line.Has("username", "password") && !line.IsOn("pass-credentials"):
		return leftToHelm // pull would send them to any host that the index names
	}
	return pullable
}

// pull downloads a remote chart, so that it is fetched once and can be read here.
func (w *Wrapper) pull(ctx context.Context, line args.Line) (args.Line, error) {
	if placeOfChart(line) != pullable {
		return line, nil
	}
	dir, err := w.tempDir()
	if err != nil {
		return nil, err
	}
	pull := args.New("pull", line.Chart()).Plus(line.Only(args.ChartFlags...)).Plus(line.Global())
	if _, err := w.Helm.Output(ctx, pull.With("destination", dir), nil); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if len(files) == 0 {
		return nil, errors.Join(errors.New("helm pull gave no file"), err)
	}
	archive := filepath.Join(dir, files[0].Name()) // its provenance file, if it has one, sorts after it
	return line.WithChart(archive).Without(args.ChartFlags...), nil
}
