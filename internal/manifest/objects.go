package manifest

import (
	"fmt"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// ParseAll parses docs on all cores.
func ParseAll(docs []Document) ([]*Parsed, error) {
	if err := checkHeld(docs); err != nil {
		return nil, err
	}
	parsed := make([]*Parsed, len(docs))
	err := Each(docs, func(i int) (err error) {
		parsed[i], err = docs[i].Parse()
		return err
	})
	return parsed, err
}

// maxHeld is about the most keys and values that are kept as nodes at once.
const maxHeld = 2 * yamledit.MaxValues

func checkHeld(docs []Document) error {
	size := 0
	for _, doc := range docs {
		size += len(doc.Text)
	}
	if size <= maxHeld {
		return nil
	}
	values := 0
	for _, doc := range docs {
		values += yamledit.CountValues(doc.Text)
		if values > maxHeld {
			return fmt.Errorf("the manifests have more than the limit of %g million keys and values", maxHeld/1e6)
		}
	}
	return nil
}

// Objects returns the objects in a stream.
func Objects(stream []byte) ([]*Object, error) {
	docs, _, err := Split(stream)
	if err != nil {
		return nil, err
	}
	parsed, err := ParseAll(docs)
	if err != nil {
		return nil, err
	}
	return ObjectsOf(parsed), nil
}

// ObjectsOf returns the objects of all docs, in order.
func ObjectsOf(docs []*Parsed) []*Object {
	var objects []*Object
	for _, doc := range docs {
		objects = append(objects, doc.Objects...)
	}
	return objects
}

// EditStream returns the canonical stream after edit has seen each object. edit runs on all cores.
func EditStream(stream []byte, edit func(*Object) error) ([]byte, error) {
	docs, _, err := Split(stream)
	if err != nil {
		return nil, err
	}
	docs = CutLists(docs)
	err = Each(docs, func(i int) error {
		p, err := docs[i].Parse()
		if err != nil {
			return err
		}
		for _, o := range p.Objects {
			if err := edit(o); err != nil {
				return err
			}
		}
		docs[i], err = p.Edited()
		return err
	})
	if err != nil {
		return nil, err
	}
	return Join(docs), nil
}
