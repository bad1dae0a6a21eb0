package postrender

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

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
}

type configRef struct{ kind, name string }

// configUses maps each key through which a pod spec uses a ConfigMap or Secret to its kind.
var configUses = map[string]string{
	"configMap": "ConfigMap", "configMapRef": "ConfigMap", "configMapKeyRef": "ConfigMap",
	"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret",
}

// collectConfig passes over hooks: Helm 3 hides them, and both Helms must give one digest.
func (o *object) collectConfig() {
	if o.Group() != "" || o.Kind != "ConfigMap" && o.Kind != "Secret" || o.IsHook() {
		return
	}
	data := map[string]string{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		for _, e := range yamledit.Entries(yamledit.Get(o.Node, field)) {
			data[e.Name] = yamledit.Text(e.Value)
			if field == "binaryData" || field == "data" && o.Kind == "Secret" {
				if decoded, err := base64.StdEncoding.DecodeString(data[e.Name]); err == nil {
					data[e.Name] = string(decoded)
				}
			}
		}
	}
	o.found.configs = append(o.found.configs, config{configRef{o.Kind, o.Name()}, o.namespace(), digest(data)})
}

// digest must never change: a new one would roll every user's pods.
func digest(data map[string]string) []byte {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(data)) {
		_, _ = fmt.Fprintf(hash, "%d:%s%d:%s", len(key), key, len(data[key]), data[key])
	}
	return hash.Sum(nil)
}

func (r *run) addChecksums() error {
	if !r.usesChecksums {
		return nil
	}
	configs := map[configRef][]config{}
	for _, found := range r.found {
		for _, c := range found.configs {
			configs[c.ref] = append(configs[c.ref], c)
		}
	}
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
			if err := o.apply("checksums", func(o *object) error { return o.addChecksum(configs) }); err != nil {
				return err
			}
		}
		r.docs[i], err = parsed.Edited()
		return err
	})
}

func (o *object) addChecksum(configs map[configRef][]config) error {
	return o.editPods(func(template *yamledit.Node, prefix string) (*yamledit.Node, error) {
		used := map[string]string{}
		yamledit.Walk(template, func(key string, n *yamledit.Node) *yamledit.Node {
			if kind, ok := configUses[key]; ok {
				ref := configRef{kind, yamledit.Text(yamledit.Get(n, "name")) + yamledit.Text(yamledit.Get(n, "secretName"))}
				if c := visible(configs[ref], o.namespace()); c != nil {
					used[ref.kind+"/"+ref.name] = string(c.digest)
				}
			}
			return n
		})
		if len(used) == 0 {
			return template, nil
		}
		return stamps{annotations: []stamp{{ChecksumAnnotation, hex.EncodeToString(digest(used))}}}.stamped(o, template, prefix)
	})
}

// visible picks the config in namespace. An unknown namespace may be any.
func visible(configs []config, namespace string) *config {
	var possible *config
	for i, c := range slices.Backward(configs) {
		if c.namespace == namespace {
			return &configs[i]
		}
		if possible == nil && (c.namespace == "" || namespace == "") {
			possible = &configs[i]
		}
	}
	return possible
}
