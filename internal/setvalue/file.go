// Package setvalue changes the named values in a YAML file, and nothing else.
package setvalue

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Request is the changes to make to one file.
type Request struct {
	File string
	// Assignments are each PATH=VALUE.
	Assignments []string
	Values      Values
	// DryRun asks for the diff, and leaves the file as it is.
	DryRun bool
}

// Result is what a [Request] did.
type Result struct {
	Created bool
	// Followers are the other paths that changed, because they are aliases of a value that was set.
	Followers []string
	// Diff is set by a dry run.
	Diff string
}

// Run carries out r. After an error the file is as it was.
func (r Request) Run() (Result, error) {
	assignments, err := parseAssignments(r.Assignments, r.Values)
	if err != nil {
		return Result{}, err
	}
	unlock := safefile.Lock(r.File)
	defer unlock()
	saved, exists, err := read(r.File)
	if err != nil {
		return Result{}, err
	}
	before, err := manifest.Decode(saved)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", r.File, err)
	}
	after, followers, err := edit(before, assignments)
	if errors.Is(err, yamledit.ErrLayout) {
		return Result{}, fmt.Errorf("%s: %w", r.File, err)
	}
	if err != nil {
		return Result{}, yamledit.InFile(r.File, err)
	}

	result := Result{Followers: followers}
	if r.DryRun {
		result.Diff = udiff.Unified(r.File, r.File, string(before), string(after))
		return result, nil
	}
	if bytes.Equal(before, after) {
		return result, nil
	}
	encoded, err := encodingOf(saved).NewEncoder().Bytes(after)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", r.File, err)
	}
	result.Created = !exists
	return result, safefile.Write(r.File, encoded)
}

// read takes a missing file for an empty one, if its folder exists.
func read(file string) (saved []byte, exists bool, err error) {
	saved, err = manifest.ReadFile(file)
	if !errors.Is(err, fs.ErrNotExist) {
		return saved, true, err
	}
	if _, err := os.Stat(filepath.Dir(file)); err != nil {
		return nil, false, fmt.Errorf("%s: its folder does not exist", file)
	}
	return nil, false, nil
}

// encodingOf is for writing a file back as it was saved.
func encodingOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(saved, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}
