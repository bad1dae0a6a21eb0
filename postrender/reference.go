package postrender

import (
	"regexp"
	"strings"
	"sync"
)

// reference is an image reference, cut into its parts as it was written.
// distribution/reference, which the tests hold this to, would compile its
// patterns in every run, used or not.
type reference struct{ name, tag, digest string }

func parseReference(s string) reference {
	var r reference
	r.name, r.digest, _ = strings.Cut(s, "@")
	if i := strings.LastIndexByte(r.name, ':'); i > strings.LastIndexByte(r.name, '/') {
		r.name, r.tag = r.name[:i], r.name[i+1:]
	}
	return r
}

func (r reference) String() string {
	s := r.name
	if r.tag != "" {
		s += ":" + r.tag
	}
	if r.digest != "" {
		s += "@" + r.digest
	}
	return s
}

// splitName gives a name its registry: nginx is docker.io and library/nginx.
func splitName(name string) (registry, repository string) {
	registry, repository, found := strings.Cut(name, "/")
	if !found || !isHost(registry) {
		registry, repository = dockerHub, name
	}
	if registry = canonicalHost(registry); registry == dockerHub && !strings.Contains(repository, "/") {
		repository = "library/" + repository
	}
	return registry, repository
}

func fullName(name string) string {
	registry, repository := splitName(name)
	return registry + "/" + repository
}

const dockerHub = "docker.io"

func isHost(s string) bool {
	return s == "localhost" || strings.ContainsAny(s, ".:") || strings.ToLower(s) != s
}

func canonicalHost(host string) string {
	if host == "index."+dockerHub {
		return dockerHub
	}
	return host
}

const (
	hostSyntax      = `([a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[0-9a-fA-F:]+\])(:[0-9]+)?`
	componentSyntax = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
)

var (
	namePattern     = lazyPattern(`(` + hostSyntax + `/)?` + componentSyntax + `(/` + componentSyntax + `)*`)
	registryPattern = lazyPattern(hostSyntax + `(/` + componentSyntax + `)*`)
	tagPattern      = lazyPattern(`\w[\w.-]{0,127}`)
	digestPattern   = lazyPattern(`sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}`)
)

func lazyPattern(syntax string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + syntax + `)$`) })
}
