package objectdiff

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// Secret is a Secret as the API server stores it.
type Secret struct {
	// Data is stringData merged into data, sorted by key.
	Data []Datum
	// Rest is all else, with either of those if it is not a map.
	Rest *node
	// Err says that a value is not base64. It gives a position and no content.
	Err error
}

// Datum is one value of a Secret.
type Datum struct {
	Key string
	// Value is decoded, and Written is as the manifest has it.
	Value, Written *node
	// Undecoded marks a value of data that is no base64.
	Undecoded bool
}

// Equal reports whether the two have one key and one value.
func (d Datum) Equal(other Datum) bool {
	return d.Key == other.Key && d.Undecoded == other.Undecoded && yamledit.Equal(d.Value, other.Value)
}

// IsSecret reports whether kind is Secret, or a slip for it.
func IsSecret(kind string) bool { return strings.EqualFold(kind, "Secret") }

// ReadSecret reads the Secret n, which may be nil.
func ReadSecret(n *node) Secret {
	s := Secret{Rest: n}
	merged := map[string]Datum{}
	for _, field := range [...]string{"data", "stringData"} {
		values := yamledit.Get(n, field)
		if t := yamledit.TypeOf(values); t != yamledit.Map && t != yamledit.Null {
			continue
		}
		s.Rest = yamledit.Without(s.Rest, field)
		for _, e := range yamledit.SortedEntries(values) {
			d, err := readDatum(e, field == "data")
			merged[e.Name] = d
			s.Err = cmp.Or(s.Err, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		s.Data = append(s.Data, merged[key])
	}
	return s
}

func readDatum(e yamledit.Entry, encoded bool) (Datum, error) {
	d := Datum{Key: e.Name, Value: e.Value, Written: e.Value}
	t := yamledit.TypeOf(e.Value)
	if t == yamledit.Null {
		d.Value = yamledit.NewString("")
		return d, nil
	}
	if t != yamledit.String || !encoded {
		d.Undecoded = encoded
		return d, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(yamledit.Text(e.Value))
	if err != nil {
		d.Undecoded = true
		return d, err
	}
	d.Value = yamledit.NewString(string(decoded))
	return d, nil
}

// Find returns the datum of a key.
func (s Secret) Find(key string) (Datum, bool) {
	i, found := slices.BinarySearchFunc(s.Data, key, func(d Datum, key string) int { return strings.Compare(d.Key, key) })
	if !found {
		return Datum{}, false
	}
	return s.Data[i], true
}
