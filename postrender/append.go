package postrender

import (
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/mergekey"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// withAppended returns spec with those of the items that its list lacks.
func (s site) withAppended(spec *yamledit.Node, items *leaf) (*yamledit.Node, error) {
	for depth := 1; depth <= len(items.keys); depth++ {
		want := yamledit.Map
		if depth == len(items.keys) {
			want = yamledit.List
		}
		if n := yamledit.Get(spec, items.keys[:depth]...); !isUnset(n) && yamledit.TypeOf(n) != want {
			return nil, s.wrongType(n, leaf{keys: items.keys[:depth]}.path(s.path), want)
		}
	}
	list := yamledit.Get(spec, items.keys...)
	missing := missingItems(yamledit.Items(list), yamledit.Items(items.value), slices.Concat(s.keys(), items.keys))
	if len(missing) == 0 {
		return spec, nil
	}
	return yamledit.WithPath(spec, items.keys, yamledit.WithItems(list, slices.Concat(yamledit.Items(list), missing))), nil
}

// missingItems returns those of wanted that have is without. keys lead to the list.
func missingItems(have, wanted []*yamledit.Node, keys []string) []*yamledit.Node {
	name := keys[len(keys)-1]
	if name == "args" || name == "command" {
		return missingArguments(have, wanted)
	}
	identity := valueOf
	if key := mergekey.Of("", nil, keys); key != "" {
		identity = func(item *yamledit.Node) string { return keyedIdentity(item, key) }
	} else if name == "tolerations" {
		identity = tolerationIdentity
	}
	present := setOf(have, identity)
	var missing []*yamledit.Node
	for _, item := range wanted {
		if id := identity(item); !present[id] {
			present[id] = true
			missing = append(missing, item)
		}
	}
	return missing
}

// keyedIdentity is what Kubernetes allows only once in a list, so the chart's item wins.
func keyedIdentity(item *yamledit.Node, key string) string {
	identity := itemField(item, key)
	if more := tieBreakers(key); len(more) > 0 {
		identity += "\n" + itemField(item, more[0])
	}
	return identity
}

// tolerationIdentity is the same for two spellings of one toleration, and
// whatever its tolerationSeconds, which the chart's item decides.
func tolerationIdentity(toleration *yamledit.Node) string {
	operator := strings.TrimPrefix(itemField(toleration, "operator"), "Equal") // the default
	return strings.Join([]string{itemField(toleration, "key"), operator, itemField(toleration, "value"), itemField(toleration, "effect")}, "\n")
}

// missingArguments keeps a flag with its values: the 1 of "--level 1" may be there for another flag.
func missingArguments(have, wanted []*yamledit.Node) []*yamledit.Node {
	line := argumentLine(have)
	var missing []*yamledit.Node
	for len(wanted) > 0 {
		size := 1
		for size < len(wanted) && !strings.HasPrefix(yamledit.Text(wanted[size]), "-") {
			size++
		}
		if !strings.Contains(line, argumentLine(wanted[:size])) {
			missing = append(missing, wanted[:size]...)
		}
		wanted = wanted[size:]
	}
	return missing
}

func argumentLine(arguments []*yamledit.Node) string {
	return "\x00" + strings.Join(textsOf(arguments), "\x00") + "\x00"
}
