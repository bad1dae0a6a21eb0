package postrender

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// ChecksumAnnotation holds the digest that Rule.Checksums puts on a pod template.
const ChecksumAnnotation = "helm-stamp/checksum"

// config is a ConfigMap or Secret in the stream.
type config struct {
	ref       configRef
	namespace string
	digest    []byte
	// formerNames are those that kustomize has replaced here, but not yet in the pods.
	formerNames []string
}

type configRef struct{ kind, name string }

// configKind returns the kind that a pod spec names under key, or "".
func configKind(key string) string {
	switch key {
	case "configMap", "configMapRef", "configMapKeyRef":
		return "ConfigMap"
	case "secret", "secretRef", "secretKeyRef", "nodePublishSecretRef", "azureFile":
		return "Secret"
	}
	return ""
}

// checksums only marks an object. Its digest needs the whole stream.
type checksums struct{}

func compileChecksums(r Rule) (transform, error) {
	if !r.Checksums {
		return nil, nil
	}
	return checksums{}, nil
}

func (checksums) traits() traits { return traits{stream: checksumPass{}} }

func (checksums) apply(o *object) error {
	o.wantsChecksum = true
	return nil
}

// checksumPass collects the configs, and then stamps the marked objects.
type checksumPass struct{}

// isConfig passes over hooks: Helm 3 hides them, and both Helms must give one digest.
func isConfig(o *object) bool {
	return o.Group() == "" && (o.Kind == "ConfigMap" || o.Kind == "Secret") && !o.IsHook()
}

func (checksumPass) readsBody(head *object) bool { return isConfig(head) }

func (checksumPass) observe(o *object) {
	if o.wantsChecksum && hasPods(o) && !o.isLastingJob() {
		o.found.awaiting = append(o.found.awaiting, o.found.left)
	}
	if isConfig(o) {
		o.found.configs = append(o.found.configs, config{
			ref:         configRef{kind: o.Kind, name: o.Name()},
			namespace:   o.namespace(),
			digest:      digest(dataOf(o)),
			formerNames: strings.FieldsFunc(o.Annotation(manifest.FormerNamesAnnotation), func(r rune) bool { return r == ',' }),
		})
	}
}

// dataOf returns the data of a ConfigMap or Secret as a pod would see it.
func dataOf(o *object) map[string]string {
	data := map[string]string{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		isEncoded := field == "binaryData" || field == "data" && o.Kind == "Secret"
		for _, entry := range yamledit.Entries(yamledit.Get(o.Node, field)) {
			data[entry.Name] = yamledit.Text(entry.Value)
			if !isEncoded {
				continue
			}
			if decoded, err := base64.StdEncoding.DecodeString(data[entry.Name]); err == nil {
				data[entry.Name] = string(decoded)
			}
		}
	}
	return data
}

// digest must never change: a new one would roll every user's pods.
func digest(data map[string]string) []byte {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(data)) {
		_, _ = fmt.Fprintf(hash, "%d:%s%d:%s", len(key), key, len(data[key]), data[key])
	}
	return hash.Sum(nil)
}

// configsByName lists a config under a former name too, unless another has that name now.
func configsByName(r *run) map[configRef][]config {
	current := map[configRef][]config{}
	all := map[configRef][]config{}
	for _, found := range r.found {
		for _, c := range found.configs {
			current[c.ref] = append(current[c.ref], c)
			for _, name := range c.formerNames {
				former := configRef{kind: c.ref.kind, name: name}
				all[former] = append(all[former], c)
			}
		}
	}
	maps.Copy(all, current)
	return all
}

func (checksumPass) finish(r *run) error {
	configs := configsByName(r)
	return manifest.Each(r.docs, func(i int) error {
		found := &r.found[i]
		if len(found.awaiting) == 0 {
			return nil
		}
		parsed, err := r.docs[i].Parse() // again, which costs less than keeping every workload's nodes
		if err != nil {
			return err
		}
		for _, index := range found.awaiting {
			o := &object{Object: parsed.Objects[index], run: r, found: found}
			if err := o.explained("checksums", func(o *object) error { return o.addChecksum(configs) }); err != nil {
				return err
			}
		}
		r.docs[i], err = parsed.Edited()
		return err
	})
}

func (o *object) addChecksum(configs map[configRef][]config) error {
	return o.editPods(func(template *yamledit.Node, at yamledit.Path) (*yamledit.Node, error) {
		used := map[string]string{}
		for _, ref := range configRefs(template) {
			if c := visible(configs[ref], o.namespace()); c != nil {
				used[ref.kind+"/"+ref.name] = string(c.digest)
			}
		}
		if len(used) == 0 {
			return template, nil
		}
		checksum := stamp{key: ChecksumAnnotation, value: hex.EncodeToString(digest(used))}
		return stamps{annotations: []stamp{checksum}}.stamped(o, template, at, "metadata")
	})
}

func configRefs(template *yamledit.Node) []configRef {
	var refs []configRef
	yamledit.Walk(template, func(key string, n *yamledit.Node) *yamledit.Node {
		if kind := configKind(key); kind != "" {
			name := yamledit.Text(yamledit.Get(n, "name")) + yamledit.Text(yamledit.Get(n, "secretName"))
			refs = append(refs, configRef{kind: kind, name: name})
		}
		return n
	})
	return refs
}

// visible picks the config in namespace. An unknown namespace may be any.
func visible(configs []config, namespace string) *config {
	var possible *config
	for i, c := range slices.Backward(configs) {
		if c.namespace == namespace {
			return &configs[i]
		}
		if possible == nil && mayBeOneNamespace(c.namespace, namespace) {
			possible = &configs[i]
		}
	}
	return possible
}
