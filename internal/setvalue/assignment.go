package setvalue

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Values says how the VALUE of PATH=VALUE is read.
type Values int

// The ways to read a value.
const (
	StringsAndBooleans Values = iota
	Strings
	JSON
)

type assignment struct {
	path  yamledit.Path
	value *yamledit.Node
}

func parseAssignments(words []string, values Values) ([]assignment, error) {
	assignments := make([]assignment, 0, len(words))
	for i, word := range words {
		path, rest, err := yamledit.CutPath(word)
		if err != nil {
			return nil, err
		}
		text, found := strings.CutPrefix(rest, "=")
		if !found {
			return nil, fmt.Errorf("assignment %d must be PATH=VALUE", i+1)
		}
		if !utf8.ValidString(word) {
			return nil, fmt.Errorf("the value for %s is not UTF-8", path)
		}
		value, err := values.parse(text)
		if err != nil {
			return nil, fmt.Errorf("the value for %s is not JSON: %w", path, err)
		}
		assignments = append(assignments, assignment{path: path, value: value})
	}
	return assignments, nil
}

func (v Values) parse(text string) (*yamledit.Node, error) {
	if v == JSON {
		return yamledit.FromJSON([]byte(text))
	}
	lower := strings.ToLower(text)
	if v == StringsAndBooleans && (lower == "true" || lower == "false") {
		return yamledit.NewPlain(lower), nil
	}
	return yamledit.NewString(text), nil
}

// apply returns root with the value, and root itself if it has it already.
func (a assignment) apply(root *yamledit.Node) (*yamledit.Node, error) {
	return a.path.Set(root, yamledit.Assign(a.path.Lookup(root), a.value))
}

func applyAll(root *yamledit.Node, assignments []assignment) (*yamledit.Node, error) {
	for _, a := range assignments {
		var err error
		root, err = a.apply(root)
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}
