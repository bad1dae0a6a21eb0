package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-stamp/helm-stamp/internal/setvalue"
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
	}
	values, err := valuesOf(flags)
	if err != nil {
		return err
	}
	request := setvalue.Request{File: rest[0], Assignments: rest[1:], Values: values, DryRun: isOn(flags, "dry-run")}
	result, err := request.Run()
	if err != nil {
		return err
	}
	if result.Created {
		p.note("created %s", request.File)
	}
	if len(result.Followers) > 0 {
		p.note("%s: through an alias, this also changes %s", request.File, strings.Join(result.Followers, ", "))
	}
	if request.DryRun {
		return p.print(ctx, []byte(result.Diff))
	}
	return nil
}

func valuesOf(flags *pflag.FlagSet) (setvalue.Values, error) {
	switch {
	case isOn(flags, "string") && isOn(flags, "json"):
		return 0, errors.New("--string and --json exclude each other")
	case isOn(flags, "string"):
		return setvalue.Strings, nil
	case isOn(flags, "json"):
		return setvalue.JSON, nil
	}
	return setvalue.StringsAndBooleans, nil
}
