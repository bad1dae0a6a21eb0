package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/safefile"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

func (p *process) newSetFlags() *pflag.FlagSet {
	flags := p.flagSet("set FILE PATH=VALUE... [FLAGS]\n\nValues are strings, but for true and false.")
	flags.Bool("string", false, "true and false are strings too")
	flags.Bool("json", false, "values are JSON")
	flags.Bool("dry-run", false, "show the diff and write nothing")
	return flags
}

func (p *process) set(ctx context.Context) error {
	flags := p.newSetFlags()
	rest, err := p.parse(flags)
	switch {
	case err != nil:
		return err
	case len(rest) < 2:
		return errors.New("set takes a file and at least one PATH=VALUE")
	case isOn(flags, "string") && isOn(flags, "json"):
		return errors.New("--string and --json exclude each other")
	}
	file := rest[0]
	defer safefile.Lock(file)()
	saved, err := manifest.ReadFile(file)
	missing := errors.Is(err, fs.ErrNotExist)
	if missing {
		_, err = os.Stat(filepath.Dir(file))
		if err != nil {
			err = fmt.Errorf("%s: its folder does not exist", file)
		}
	}
	if err != nil {
		return err
	}
	before, err := manifest.Decode(saved)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	after, err := setValues(before, rest[1:], isOn(flags, "string"), isOn(flags, "json"))
	switch {
	case errors.Is(err, yamledit.ErrLayout):
		return fmt.Errorf("%s: %w", file, err)
	case err != nil:
		return yamledit.InFile(file, err)
	case isOn(flags, "dry-run"):
		return p.print(ctx, []byte(udiff.Unified(file, file, string(before), string(after))))
	case bytes.Equal(before, after):
		return nil
	}
	if after, err = encodingOf(saved).NewEncoder().Bytes(after); err != nil {
		return err
	}
	if err = safefile.Write(file, after); err == nil && missing {
		p.note("created %s", file)
	}
	return err
}

func setValues(text []byte, assignments []string, asString, asJSON bool) ([]byte, error) {
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, err
	}
	root := doc.Root
	if t := yamledit.TypeOf(root); t != yamledit.Map && t != yamledit.Null {
		return nil, yamledit.Errorf(root, "the document is %s; it must be a map", t)
	}
	for i, assignment := range assignments {
		path, rest, err := yamledit.CutPath(assignment)
		if err != nil {
			return nil, err
		}
		text, found := strings.CutPrefix(rest, "=")
		value := yamledit.NewString(text)
		switch {
		case !found:
			return nil, fmt.Errorf("assignment %d must be PATH=VALUE", i+1)
		case !utf8.ValidString(assignment):
			return nil, fmt.Errorf("the value for %s is not UTF-8", path)
		case asJSON:
			if value, err = yamledit.FromJSON([]byte(text)); err != nil {
				return nil, fmt.Errorf("the value for %s is not JSON: %w", path, err)
			}
		case !asString && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
			value = yamledit.NewPlain(strings.ToLower(text))
		}
		if root, err = path.Set(root, yamledit.Assign(path.Lookup(root), value)); err != nil {
			return nil, err
		}
	}
	out, err := doc.Rewrite(root)
	if err != nil && !bytes.HasSuffix(text, []byte("\n")) { // a block scalar ends the file, and needs its line ended
		return setValues(append(slices.Clip(text), '\n'), assignments, asString, asJSON)
	}
	return out, err
}

// encodingOf is for writing a file back as it was saved.
func encodingOf(saved []byte) encoding.Encoding {
	for mark, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			return e
		}
	}
	return encoding.Nop
}
