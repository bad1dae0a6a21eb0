package images

import (
	"cmp"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// parts are the keys over which a map spreads one image. All but name may be empty.
type parts struct{ folder, name, tag, digest string }

func (p parts) has(key string) bool {
	return key != "" && (key == p.folder || key == p.name || key == p.tag || key == p.digest)
}

// addParts adds the image that m, the value of key, spreads over several keys,
// as in {registry, repository, tag}. It returns the keys that it took.
func (f *search) addParts(m *yamledit.Node, key string) parts {
	p := partsOf(m, key)
	if p.name == "" {
		return parts{}
	}
	ref := p.read(m)
	isSure := hasPlausibleHost(ref.Name) || p.tag == "tag" || p.tag == "imageTag" || p.name == "repository"
	if !isSure || !ref.isValid() || isFileName(ref.Name) {
		return parts{}
	}
	site := Site{Reference: ref, Node: yamledit.Resolve(m), parts: &p}
	site.TagIsElsewhere = p.name == "repository" && p.tag == "" && ref.Tag == ""
	if hasHost(ref.Name) {
		f.add(site, sure)
	} else {
		f.add(site, ifNoRegistryIsSet)
	}
	return p
}

// partsOf returns no parts for a lone image key, which is read as text.
func partsOf(m *yamledit.Node, key string) parts {
	p := parts{name: firstText(m, "image")}
	if p.name == "" && hintOf(key) == imageHint && !strings.HasSuffix(key, "s") {
		p.name = firstText(m, "repository", "repo", "name")
	}
	if p.name == "" && isRepositoryAndTag(m) && hintOf(key) != otherHint {
		p.name = "repository"
	}
	if p.name == "" || !isString(m, p.name) {
		return parts{}
	}
	written := Parse(yamledit.Text(yamledit.Get(m, p.name)))
	for _, folderKey := range []string{"defaultRegistry", "hub", "repository", "registry"} {
		folder := strings.TrimSuffix(yamledit.Text(yamledit.Get(m, folderKey)), "/")
		if folderKey != p.name && isString(m, folderKey) && !hasHost(written.Name) && IsFolder(folder) {
			p.folder = folderKey
		}
	}
	if written.Tag == "" && written.Digest == "" {
		p.tag = firstText(m, "tag", "imageTag", "version")
	}
	if p.tag != "" {
		p.digest = firstText(m, "digest")
	}
	if p == (parts{name: "image"}) {
		return parts{}
	}
	return p
}

// isString tells a name from a number or a switch, as in {repository: true}.
func isString(m *yamledit.Node, key string) bool {
	return yamledit.TypeOf(yamledit.Get(m, key)) == yamledit.String
}

// isRepositoryAndTag knows an image by its registry, under a key that does not say what it is.
func isRepositoryAndTag(m *yamledit.Node) bool {
	repository := yamledit.Text(yamledit.Get(m, "repository"))
	return hasHost(repository) && isOnRegistry(repository) && firstText(m, "tag") != "" && yamledit.Get(m, "chart") == nil
}

// firstText returns the first of keys whose value is a scalar with text.
func firstText(m *yamledit.Node, keys ...string) string {
	for _, key := range keys {
		if yamledit.Text(yamledit.Get(m, key)) != "" {
			return key
		}
	}
	return ""
}

func (p parts) read(m *yamledit.Node) Reference {
	text := func(key string) string {
		if value := yamledit.Get(m, key); key != "" && yamledit.TypeOf(value) != yamledit.Null {
			return value.Value // as typed: the tag 1.20 is not 1.2
		}
		return ""
	}
	ref := Parse(text(p.name))
	if p.folder != "" {
		ref.Name = strings.TrimSuffix(text(p.folder), "/") + "/" + ref.Name
	}
	tag, digest, _ := strings.Cut(text(p.tag), "@")
	if IsDigest(tag) {
		tag, digest = "", tag
	}
	ref.Tag = cmp.Or(ref.Tag, tag)
	ref.Digest = cmp.Or(ref.Digest, text(p.digest), digest)
	return ref
}

// write leaves alone each key whose part of ref is right already.
func (p parts) write(m *yamledit.MapEditor, ref Reference) {
	old := p.read(m.Node())
	written := Reference{Name: ref.Name}
	if p.folder != "" {
		folder, name := splitFolder(FullName(ref.Name), Parse(yamledit.Text(m.Get(p.name))).Name)
		m.SetString(p.folder, folder)
		written.Name = name
	}
	switch {
	case p.tag == "":
		written.Tag, written.Digest = ref.Tag, ref.Digest
	case ref.Tag != old.Tag || ref.Digest != old.Digest:
		p.writeVersion(m, cmp.Or(ref.Tag, old.Tag, "latest"), ref.Digest)
	}
	m.SetString(p.name, written.String())
}

// writeVersion always writes a tag, because the program joins the key to the name with a colon.
func (p parts) writeVersion(m *yamledit.MapEditor, tag, digest string) {
	switch {
	case p.digest != "":
		m.SetString(p.digest, digest)
	case digest != "":
		tag += "@" + digest
	}
	m.SetString(p.tag, tag)
}

// splitFolder cuts fullName before oldName if it still ends so, and else after its host.
func splitFolder(fullName, oldName string) (folder, name string) {
	if folder, found := strings.CutSuffix(fullName, "/"+oldName); found {
		return folder, oldName
	}
	folder, name, _ = strings.Cut(fullName, "/")
	return folder, name
}
