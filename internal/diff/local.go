package diff

import (
	"cmp"
	"context"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
	"github.com/helm-stamp/helm-stamp/internal/helm/args"
	"github.com/helm-stamp/helm-stamp/internal/task"
	"github.com/helm-stamp/helm-stamp/internal/wrapper"
)

// Local compares what two charts render with the same values, and with no cluster.
// install is the offline install of the old chart.
func Local(ctx context.Context, w *wrapper.Wrapper, install args.Line, newChart string, options compare.Options) (Outcome, error) {
	install, err := w.Spool(ctx, install)
	if err != nil {
		return Outcome{}, err
	}
	render := func(line args.Line) ([]byte, error) {
		preview, err := w.Preview(ctx, line, wrapper.PreviewOptions{})
		return offlineStream(preview, line), err
	}
	waitForOld := task.Start(func() ([]byte, error) { return render(install) })
	after, newErr := render(install.WithChart(newChart))
	before, oldErr := waitForOld()
	if err := cmp.Or(oldErr, newErr); err != nil {
		return Outcome{}, err
	}
	result, err := compare.Streams(before, after, options)
	return Outcome{Result: result}, err
}

// offlineStream returns a render as one stream, with crds/ if line asks for them.
func offlineStream(p wrapper.Preview, line args.Line) []byte {
	if !line.IsOn("include-crds") {
		p.Next.CRDs = nil
	}
	return p.Next.Joined()
}
