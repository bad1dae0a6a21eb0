package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func archiveOf(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	headerErr := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, writeErr := archive.Write(content)
	if err := errors.Join(headerErr, writeErr, archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestWalkNamesArchivedFilesAsHelmDoes(t *testing.T) {
	subchart := archiveOf(t, `db\values.schema.json`, nil)
	for _, c := range []struct {
		name    string
		content []byte
		want    string
	}{
		{name: "shop/templates/a.yaml", want: "templates/a.yaml"},
		{name: `shop\templates\a.yaml`, want: "templates/a.yaml"},
		{name: `shop/hidden\values.schema.json`, want: "values.schema.json"},
		{name: `shop\charts\db.tgz`, content: subchart, want: "charts/db.tgz/values.schema.json"},
	} {
		file := filepath.Join(t.TempDir(), "shop.tgz")
		if err := os.WriteFile(file, archiveOf(t, c.name, c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		var names []string
		err := Walk(file, func(name string, _ []byte) error {
			names = append(names, name)
			return nil
		})
		if err != nil || !slices.Equal(names, []string{c.want}) {
			t.Errorf("%s: got %q, %v; want %s", c.name, names, err, c.want)
		}
	}
}
