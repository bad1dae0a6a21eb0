package compare

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// secret is a Secret as the API server stores it.
type secret struct {
	// data is stringData merged into data, sorted by key.
	data []datum
	// rest is all else, with either of those if it is not a map.
	rest *node
	// err says that a value is not base64. It gives a position and no content.
	err error
}

// datum is one decoded value of a Secret.
type datum struct {
	key   string
	value *node
	// undecoded marks a value of data that is left as written.
	undecoded bool
}

func (d datum) equal(other datum) bool {
	return d.undecoded == other.undecoded && yamledit.Equal(d.value, other.value)
}

func isSecret(kind string) bool { return strings.EqualFold(kind, "Secret") }

func readSecret(n *node) secret {
	s := secret{rest: n}
	merged := map[string]datum{}
	for _, field := range [...]string{"data", "stringData"} {
		values := yamledit.Get(n, field)
		if t := yamledit.TypeOf(values); t != yamledit.Map && t != yamledit.Null {
			continue
		}
		s.rest = yamledit.Without(s.rest, field)
		for _, e := range yamledit.SortedEntries(values) {
			d, err := readDatum(e, field == "data")
			if merged[e.Name] = d; s.err == nil {
				s.err = err
			}
		}
	}
	s.data = slices.SortedFunc(maps.Values(merged), func(a, b datum) int { return strings.Compare(a.key, b.key) })
	return s
}

func readDatum(e yamledit.Entry, encoded bool) (datum, error) {
	switch t := yamledit.TypeOf(e.Value); {
	case t == yamledit.Null:
		return datum{key: e.Name, value: yamledit.NewString("")}, nil
	case t != yamledit.String || !encoded:
		return datum{key: e.Name, value: e.Value, undecoded: encoded}, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(yamledit.Text(e.Value))
	if err != nil {
		return datum{key: e.Name, value: e.Value, undecoded: true}, err
	}
	return datum{key: e.Name, value: yamledit.NewString(string(decoded))}, nil
}

func (s secret) find(key string) (datum, bool) {
	i, found := slices.BinarySearchFunc(s.data, key, func(d datum, key string) int { return strings.Compare(d.key, key) })
	if !found {
		return datum{}, false
	}
	return s.data[i], true
}
