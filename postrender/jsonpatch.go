package postrender

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// jsonPatch is a list of RFC 6902 operations. It works on nodes: the library
// that the tests hold it to reads an empty key as no key, and loses the text.
type jsonPatch []operation

type operation struct {
	op         string
	path, from pointer
	value      *yamledit.Node
	// label names the operation in a message. It has no value, which may be secret.
	label string
}

func compileJSONPatch(r Rule) (transform, error) {
	lists, err := parseDocuments("jsonPatch", r.JSONPatch, yamledit.List)
	if len(lists) == 0 {
		return nil, err
	}
	var patch jsonPatch
	for _, list := range lists {
		for _, item := range yamledit.Items(list) {
			op, ok := parseOperation(item)
			if !ok {
				return nil, fmt.Errorf(`jsonPatch: operation %d needs an op (add, remove, replace, move, copy or test), a path that starts with "/", and the op's value or from`, len(patch)+1)
			}
			op.label = fmt.Sprintf("operation %d (%s %s)", len(patch)+1, op.op, yamledit.Text(yamledit.Get(item, "path")))
			patch = append(patch, op)
		}
	}
	return patch, nil
}

func parseOperation(n *yamledit.Node) (operation, bool) {
	path, hasPath := parsePointer(yamledit.Get(n, "path"))
	from, hasFrom := parsePointer(yamledit.Get(n, "from"))
	op := operation{op: yamledit.Text(yamledit.Get(n, "op")), path: path, from: from}
	if value := yamledit.Get(n, "value"); value != nil {
		op.value = inBlockStyle(value)
	}
	switch op.op {
	case "remove":
		return op, hasPath
	case "add", "replace", "test":
		return op, hasPath && op.value != nil
	case "move", "copy":
		return op, hasPath && hasFrom
	}
	return op, false
}

func (jsonPatch) traits() traits {
	return traits{readsBody: always, stage: patchStage, essential: true}
}

func (p jsonPatch) apply(o *object) error {
	root := o.Node
	copied := 0
	for _, op := range p {
		if op.op == "copy" {
			copied += copyCost * len(yamledit.JSON(op.from.get(root)))
		}
		if copied > manifest.MaxSize {
			return o.Errorf(nil, "jsonPatch: the copies total more than %d MiB", manifest.MaxSize/copyCost>>20)
		}
		var err error
		if root, err = op.apply(root); err != nil {
			return o.Errorf(nil, "jsonPatch: %s: %v", op.label, err)
		}
	}
	return o.setPatched(yamledit.Assign(o.Node, root))
}

// copyCost is about how many bytes of nodes a byte of JSON can become.
const copyCost = 64

var errNoSuchField = errors.New("there is no such field")

func (op operation) apply(root *yamledit.Node) (*yamledit.Node, error) {
	switch op.op {
	case "add":
		return op.path.add(root, op.value)
	case "remove":
		return op.path.remove(root)
	case "replace":
		return op.path.edit(root, func(*yamledit.Node) (*yamledit.Node, error) { return op.value, nil })
	case "test": // as in kustomize, null also stands for a missing key
		if !yamledit.Equal(op.path.get(root), op.value) {
			return nil, errors.New("the field has another value")
		}
		return root, nil
	}
	value := op.from.get(root)
	if value == nil {
		return nil, errors.New("from names no field")
	}
	if op.op == "move" {
		var err error
		if root, err = op.from.remove(root); err != nil {
			return nil, err
		}
	}
	return op.path.add(root, inBlockStyle(value))
}

// pointer is an RFC 6901 path.
type pointer []string

func parsePointer(n *yamledit.Node) (pointer, bool) {
	keys := strings.Split(yamledit.Text(n), "/")
	if yamledit.TypeOf(n) != yamledit.String || keys[0] != "" {
		return nil, false
	}
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
	}
	return keys[1:], true
}

// indexIn reads key as an index below size.
func indexIn(key string, size int) (int, bool) {
	i, err := strconv.Atoi(key)
	return i, err == nil && 0 <= i && i < size
}

func childOf(n *yamledit.Node, key string) *yamledit.Node {
	if i, ok := indexIn(key, len(yamledit.Items(n))); ok {
		return yamledit.Items(n)[i]
	}
	return yamledit.Get(n, key)
}

func (p pointer) get(n *yamledit.Node) *yamledit.Node {
	for _, key := range p {
		n = childOf(n, key)
	}
	return n
}

// edit replaces the value at p, which must exist, by what change returns for it.
func (p pointer) edit(n *yamledit.Node, change func(*yamledit.Node) (*yamledit.Node, error)) (*yamledit.Node, error) {
	if n == nil {
		return nil, errNoSuchField
	}
	if len(p) == 0 {
		return change(n)
	}
	child, err := p[1:].edit(childOf(n, p[0]), change)
	if err != nil {
		return nil, err
	}
	i, isItem := indexIn(p[0], len(yamledit.Items(n)))
	if !isItem {
		return yamledit.With(n, p[0], child), nil
	}
	items := slices.Clone(yamledit.Items(n))
	items[i] = yamledit.InPlaceOf(items[i], child)
	return yamledit.WithItems(n, items), nil
}

func (p pointer) split() (parent pointer, key string) { return p[:len(p)-1], p[len(p)-1] }

func (p pointer) add(root, value *yamledit.Node) (*yamledit.Node, error) {
	if len(p) == 0 {
		return value, nil
	}
	parent, key := p.split()
	if parent.mayBeCreated(key) && yamledit.TypeOf(parent.get(root)) == yamledit.Null {
		return parent.add(root, yamledit.With(nil, key, value))
	}
	return parent.edit(root, func(holder *yamledit.Node) (*yamledit.Node, error) {
		if yamledit.TypeOf(holder) == yamledit.Map {
			return yamledit.With(holder, key, value), nil
		}
		size := len(yamledit.Items(holder))
		i, fits := indexIn(key, size+1)
		if key == "-" {
			i, fits = size, true
		}
		if !fits || yamledit.TypeOf(holder) != yamledit.List {
			return nil, errNoSuchField
		}
		return yamledit.Inserted(holder, i, value), nil
	})
}

// mayBeCreated is true of the labels and annotations of any metadata, and of the metadata that is to hold them.
func (p pointer) mayBeCreated(child string) bool {
	path := "/" + strings.Join(p, "/")
	holdsStamps := strings.HasSuffix(path, "/metadata") && (child == "labels" || child == "annotations")
	return holdsStamps || strings.HasSuffix(path, "/metadata/labels") || strings.HasSuffix(path, "/metadata/annotations")
}

func (p pointer) remove(root *yamledit.Node) (*yamledit.Node, error) {
	if len(p) == 0 || p.get(root) == nil {
		return nil, errNoSuchField
	}
	parent, key := p.split()
	return parent.edit(root, func(holder *yamledit.Node) (*yamledit.Node, error) {
		items := yamledit.Items(holder)
		if i, isItem := indexIn(key, len(items)); isItem {
			return yamledit.WithItems(holder, slices.Concat(items[:i], items[i+1:])), nil
		}
		return yamledit.Without(holder, key), nil
	})
}
