package main

import (
	"os"
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func setSuite(b *bench) error {
	yq, err := testenv.FindTool("yq")
	if err != nil {
		return err
	}
	return b.eachChart(func(c chart) error {
		original, err := os.ReadFile(filepath.Join(c.dir, "values.yaml"))
		if err != nil {
			return err
		}
		path, err := b.file("values.yaml", "")
		if err != nil {
			return err
		}
		edit := command{
			before: func() error { return os.WriteFile(path, original, 0o644) },
			result: func() ([]byte, error) { return os.ReadFile(path) },
			checks: []check{prints(1, editedValue)},
		}
		b.compare(interleaved, comparison{
			row:    "Times as fast as `yq -i`",
			column: c.name + ", " + formatSize(int64(len(original))),
			ours:   edit.with(b.stamp, "set", path, "nameOverride="+editedValue),
			theirs: edit.with(yq, "-i", `.nameOverride = "`+editedValue+`"`, path),
			show:   timesAsFast,
		})
		return nil
	})
}
