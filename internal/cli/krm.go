package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/config"
	"github.com/helm-stamp/helm-stamp/internal/krmfn"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// krmFailure is an error that a KRM function also reports on stdout, in its ResourceList.
type krmFailure struct {
	error
	output []byte
}

// runKRMFunction returns list with the rules applied.
func runKRMFunction(list *krmfn.List, request config.Request) ([]byte, error) {
	output, err := editResourceList(list, request)
	if err == nil {
		return output, nil
	}
	output, reportErr := list.Failed(err)
	return nil, krmFailure{error: errors.Join(err, reportErr), output: output}
}

// printKRMFailure writes the ResourceList that goes with err, if one does, and returns err.
func (p *process) printKRMFailure(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[krmFailure](err); ok {
		return errors.Join(err, p.print(ctx, failure.output))
	}
	return err
}

func editResourceList(list *krmfn.List, request config.Request) ([]byte, error) {
	rules, err := list.Rules()
	if err != nil {
		return nil, err
	}
	if rules != nil {
		request = withFirstRulesFile(request, krmfn.SpecName, rules)
	}
	request.Log = list.Log(request.Log)
	c, err := config.Load(request)
	if err != nil {
		return nil, err
	}
	renderer, err := c.Renderer()
	if err != nil {
		return nil, err
	}
	return list.Run(renderer)
}

// withFirstRulesFile acts as if the first --rules named a file that holds text.
func withFirstRulesFile(request config.Request, name string, text []byte) config.Request {
	read := func(path string) ([]byte, error) {
		if path == name {
			return text, nil
		}
		return manifest.ReadFile(path)
	}
	request.Loader = &postrender.Loader{LookupEnv: request.Env.Lookup, ReadFile: read}
	request.Flags.Rules = slices.Concat([]string{name}, request.Flags.Rules)
	return request
}
