package relayout

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/objectdiff"
	"github.com/helm-stamp/helm-stamp/internal/resource"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Conceal returns stream without its ignored paths, and with a token in place
// of each masked value and each pod checksum. Give both sides of a comparison
// the same random key: equal values then get equal tokens, against which no
// value can be guessed.
func Conceal(stream, key []byte, o Options) ([]byte, error) {
	ignore, err := objectdiff.CompileRules("diff.ignore", o.Ignore)
	if err != nil {
		return nil, err
	}
	mask, err := objectdiff.CompileRules("diff.mask", o.Mask)
	if err != nil {
		return nil, err
	}
	resources, err := objectdiff.ReadAll(stream)
	if err != nil {
		return nil, err
	}
	c := concealer{
		comparer: objectdiff.Comparer{Namespace: o.Namespace, Release: o.Release, Ignore: ignore},
		mask:     mask,
		key:      key,
	}
	var docs []manifest.Document
	for len(resources) > 0 {
		count := len(resources[0].Doc.Objects)
		doc, err := c.document(resources[:count])
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
		resources = resources[count:]
	}
	return manifest.Join(docs), nil
}

type concealer struct {
	comparer objectdiff.Comparer
	mask     objectdiff.Rules
	key      []byte
}

// document conceals the objects of one document.
func (c concealer) document(resources []*resource.Resource) (manifest.Document, error) {
	objects := make([]*node, len(resources))
	hidden := objectdiff.Hidden{}
	isMasked := false
	for i, r := range resources {
		ignored, err := c.comparer.Paths(c.comparer.Ignore, r)
		if err != nil {
			return manifest.Document{}, err
		}
		masked, err := c.comparer.Paths(c.mask, r)
		if err != nil {
			return manifest.Document{}, err
		}
		objects[i], _ = ignored.Remove(r.Written(), nil)
		isMasked = hidden.AddMasked(objects[i], masked) || isMasked
		hidden.AddChecksums(objects[i])
	}
	for i, object := range objects {
		objects[i] = yamledit.Walk(object, func(_ string, n *node) *node {
			if hidden.Has(n) {
				return c.token(n)
			}
			return n
		})
	}
	doc, err := resource.Rewrite(resources[0].Doc, objects...)
	if err != nil || !isMasked {
		return doc, err
	}
	return withoutComments(doc)
}

// token is valid base64, so that it may stand in a Secret's data.
func (c concealer) token(value *node) *node {
	hash := hmac.New(sha256.New, c.key)
	hash.Write(yamledit.JSON(value))
	return yamledit.NewString("REDACTED" + base64.StdEncoding.EncodeToString(hash.Sum(nil)[:12]))
}

// withoutComments writes doc from its values alone. A comment may repeat a masked value.
func withoutComments(doc manifest.Document) (manifest.Document, error) {
	parsed, err := doc.Parse()
	if err != nil {
		return doc, err
	}
	values, err := yamledit.FromJSON(yamledit.JSON(parsed.Root()))
	if err != nil {
		return doc, err
	}
	return manifest.Encode(values, doc.Source), nil
}
