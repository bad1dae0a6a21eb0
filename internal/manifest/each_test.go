package manifest_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

func TestEachReturnsTheEarliestFailure(t *testing.T) {
	docs := make([]manifest.Document, 100)
	docs[90].Text = make([]byte, 1<<20) // the first to run
	err := manifest.Each(docs, func(i int) error {
		if i >= 7 {
			return fmt.Errorf("document %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "document 7" {
		t.Errorf("got %v", err)
	}
}

func TestEachTurnsAPanicIntoAnError(t *testing.T) {
	err := manifest.Each(make([]manifest.Document, 8), func(int) error { panic("broken") })
	if err == nil || !strings.Contains(err.Error(), "internal error, please report it: broken") {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	docs := make([]manifest.Document, 1000)
	megabyte := make([]byte, 1<<20)
	err := manifest.Each(docs, func(i int) error {
		docs[i].Text = megabyte
		return nil
	})
	if !errors.Is(err, manifest.ErrTooMuchAdded) {
		t.Errorf("growth: got %v", err)
	}

	_, _, err = manifest.Split(bytes.Repeat([]byte("---\na\n"), manifest.MaxDocuments+1))
	if !errors.Is(err, manifest.ErrTooManyDocuments) {
		t.Errorf("documents: got %v", err)
	}

	wide := "a: [" + strings.Repeat("b,", yamledit.MaxValues*3/4) + "]\n---\n"
	_, err = manifest.Objects([]byte(strings.Repeat(wide, 3)))
	if err == nil || !strings.Contains(err.Error(), "the manifests have more than the limit") {
		t.Errorf("values: got %v", err)
	}
}
