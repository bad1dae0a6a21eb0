package images

import (
	"strings"
	"testing"

	distribution "github.com/distribution/reference"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
)

func TestReferencesAreDistributions(t *testing.T) {
	g := yamltest.NewLayouts(1)
	for range 2000 {
		s := g.Pick("", "docker.io/", "index.docker.io/", "localhost/", "localhost:5000/", "a.b:1/", "[::1]:5000/") +
			g.Pick("", "library/", "a/b-c/") + g.Pick("nginx", "a.b", "a__b", "localhost") +
			g.Pick("", ":1.27", ":5000") + g.Pick("", "@sha256:"+strings.Repeat("a", 64))
		want, err := distribution.ParseNormalizedNamed(s)
		ref := Parse(s)
		if err != nil || ref.String() != s || !ref.isValid() {
			t.Fatalf("%s: %v, %+v", s, err, ref)
		}
		if ref.Name = FullName(ref.Name); ref.String() != want.String() || ref.Name != want.Name() {
			t.Fatalf("%s: got %+v, want %s", s, ref, want)
		}
	}
}
