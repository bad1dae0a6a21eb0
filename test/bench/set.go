package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func setSuite(b *bench) error {
	yq, err := testenv.FindTool("yq")
	if err != nil {
		return err
	}
	charts, err := b.loadCharts()
	if err != nil {
		return err
	}
	for _, c := range charts {
		path := filepath.Join(c.dir, "values.yaml")
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		edit := func(args ...string) command {
			return command{args: args, edits: path, checks: []check{prints(1, editedValue)}}
		}
		b.compare(fmt.Sprintf("%s/values.yaml (%s)", c.name, formatSize(info.Size())),
			edit(b.stamp, "set", path, "nameOverride="+editedValue),
			peer{"yq -i", edit(yq, "-i", `.nameOverride = "`+editedValue+`"`, path), faster(1)})
	}
	return nil
}
