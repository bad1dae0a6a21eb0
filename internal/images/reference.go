// Package images finds the container images that Kubernetes objects name, and rewrites them.
package images

import (
	"regexp"
	"strings"
	"sync"
)

// Reference is an image reference, cut into its parts as it was written.
// distribution/reference, which the tests hold this to, would compile its
// patterns in every run, used or not.
type Reference struct{ Name, Tag, Digest string }

// Parse cuts text into its parts. It does not check them.
func Parse(text string) Reference {
	name, digest, _ := strings.Cut(text, "@")
	colon := strings.LastIndexByte(name, ':')
	if colon <= strings.LastIndexByte(name, '/') {
		return Reference{Name: name, Digest: digest}
	}
	return Reference{Name: name[:colon], Tag: name[colon+1:], Digest: digest}
}

func (r Reference) String() string {
	text := r.Name
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}

func (r Reference) isValid() bool {
	return IsName(r.Name) && (r.Tag == "" || IsTag(r.Tag)) && (r.Digest == "" || IsDigest(r.Digest))
}

const dockerHub = "docker.io"

// FullName gives a name its registry: nginx is docker.io/library/nginx.
func FullName(name string) string {
	if !hasHost(name) {
		name = dockerHub + "/" + name
	}
	name = FullFolder(name)
	if repository, onHub := strings.CutPrefix(name, dockerHub+"/"); onHub && !strings.Contains(repository, "/") {
		return dockerHub + "/library/" + repository
	}
	return name
}

// FullFolder gives a registry, or a folder in one, the usual spelling of its host.
func FullFolder(folder string) string {
	host := Host(folder)
	path := folder[len(host):]
	switch host = strings.ToLower(host); host {
	case "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com":
		return dockerHub + path
	}
	return host + path
}

// Host returns what stands before the first slash.
func Host(fullName string) string {
	host, _, _ := strings.Cut(fullName, "/")
	return host
}

func hasHost(name string) bool { return strings.Contains(name, "/") && isHost(Host(name)) }

// isHost follows Docker, to which a first part that could be a user's name is one.
func isHost(part string) bool {
	return part == "localhost" || strings.ContainsAny(part, ".:") || strings.ToLower(part) != part
}

// IsName reports whether text is an image's name, without a tag or digest.
func IsName(text string) bool { return len(text) <= longestName && namePattern().MatchString(text) }

// IsFolder reports whether text is a registry's host, or a folder in one.
func IsFolder(text string) bool {
	return len(text) <= longestName && isHost(Host(text)) && folderPattern().MatchString(text)
}

// IsTag reports whether text is a tag.
func IsTag(text string) bool { return len(text) <= longestTag && tagPattern().MatchString(text) }

// IsDigest reports whether text is a digest.
func IsDigest(text string) bool { return digestPattern().MatchString(text) }

const (
	longestName = 512 // 255 for the path, and as much for the host
	longestTag  = 128

	hostSyntax      = `([a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[0-9a-fA-F:]+\])(:[0-9]+)?`
	componentSyntax = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
)

var (
	namePattern   = lazyPattern(`(` + hostSyntax + `/)?` + componentSyntax + `(/` + componentSyntax + `)*`)
	folderPattern = lazyPattern(hostSyntax + `(/` + componentSyntax + `)*`)
	tagPattern    = lazyPattern(`\w[\w.-]*`)
	digestPattern = lazyPattern(`sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}`)
)

func lazyPattern(syntax string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + syntax + `)$`) })
}
