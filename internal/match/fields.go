package match

import (
	"fmt"
	"slices"

	"github.com/helm-stamp/helm-stamp/internal/spelling"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Field is a condition on one field of an object.
type Field struct {
	// Key is a path, such as spec.ports[0].name or metadata.labels["a.b/c"].
	Key string `json:"key"`
	// Operator says what must hold. A null field does not exist.
	Operator Operator `json:"operator" jsonschema:"enum=Exists,enum=DoesNotExist,enum=In,enum=NotIn"`
	// Values are for In and NotIn. Numbers and booleans compare as text.
	Values Values `json:"values,omitempty"`
}

// Operator is the test of a [Field].
type Operator string

// The operators, which mean what they mean in a label selector.
const (
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
	In           Operator = "In"
	NotIn        Operator = "NotIn"
)

// Values are the texts that a field is compared with.
type Values []string

// Condition is a [Field] that is ready to run.
type Condition struct {
	Path     yamledit.Path
	Operator Operator
	Values   []string
}

// Validate returns an error if the condition is malformed.
func (f Field) Validate() error {
	_, err := f.compile()
	return err
}

func (f Field) compile() (Condition, error) {
	path, err := yamledit.ParsePath(f.Key)
	if err != nil {
		return Condition{}, err
	}
	switch f.Operator {
	case In, NotIn:
		if len(f.Values) == 0 {
			return Condition{}, fmt.Errorf("operator %s needs values", f.Operator)
		}
	case Exists, DoesNotExist:
		if len(f.Values) > 0 {
			return Condition{}, fmt.Errorf("operator %s takes no values", f.Operator)
		}
	default:
		return Condition{}, spelling.Unknown("operator", string(f.Operator), []string{"Exists", "DoesNotExist", "In", "NotIn"})
	}
	return Condition{Path: path, Operator: f.Operator, Values: f.Values}, nil
}

// Holds reports whether the condition is true of root.
func (c Condition) Holds(root *yamledit.Node) bool {
	value := c.Path.Lookup(root)
	switch c.Operator {
	case Exists:
		return yamledit.TypeOf(value) != yamledit.Null
	case DoesNotExist:
		return yamledit.TypeOf(value) == yamledit.Null
	case In:
		return c.lists(value)
	default:
		return !c.lists(value)
	}
}

// lists takes 0440 both as it was typed and as Kubernetes reads it, 288.
func (c Condition) lists(value *yamledit.Node) bool {
	switch yamledit.TypeOf(value) {
	case yamledit.String, yamledit.Number, yamledit.Bool:
		return slices.Contains(c.Values, yamledit.Text(value)) || slices.Contains(c.Values, value.Value)
	default:
		return false
	}
}

// AllHold reports whether every condition is true of root.
func AllHold(conditions []Condition, root *yamledit.Node) bool {
	return !slices.ContainsFunc(conditions, func(c Condition) bool { return !c.Holds(root) })
}
