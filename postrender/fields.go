package postrender

import (
	"fmt"
	"slices"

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

// condition is a Field that is ready to run.
type condition struct {
	path     yamledit.Path
	operator Operator
	values   []string
}

func (f Field) check() error {
	_, err := f.compile()
	return err
}

func (f Field) compile() (condition, error) {
	path, err := yamledit.ParsePath(f.Key)
	takesValues := f.Operator == In || f.Operator == NotIn
	switch {
	case err != nil:
	case !takesValues && f.Operator != Exists && f.Operator != DoesNotExist:
		err = unknown("operator", string(f.Operator), []string{"Exists", "DoesNotExist", "In", "NotIn"})
	case takesValues && len(f.Values) == 0:
		err = fmt.Errorf("operator %s needs values", f.Operator)
	case !takesValues && len(f.Values) > 0:
		err = fmt.Errorf("operator %s takes no values", f.Operator)
	}
	return condition{path, f.Operator, f.Values}, err
}

func (c condition) holds(root *yamledit.Node) bool {
	n := c.path.Lookup(root)
	t := yamledit.TypeOf(n)
	if c.operator == Exists || c.operator == DoesNotExist {
		return (t != yamledit.Null) == (c.operator == Exists)
	}
	isScalar := t == yamledit.String || t == yamledit.Number || t == yamledit.Bool
	// 0440 matches as it was typed and as Kubernetes reads it, 288.
	listed := isScalar && (slices.Contains(c.values, yamledit.Text(n)) || slices.Contains(c.values, n.Value))
	return listed == (c.operator == In)
}

func allHold(conditions []condition, root *yamledit.Node) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(root) })
}
