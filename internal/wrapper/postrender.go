package wrapper

import (
	"bytes"

	"github.com/helm-stamp/helm-stamp/internal/helm4fix"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/postrender"
)

// PostRender applies the rules to a stream that comes from anyone but the wrapper.
// If Helm 4 sent it, what the stream shows of Helm's changes is undone first.
func PostRender(renderer *postrender.Renderer, manifests []byte) ([]byte, error) {
	if !bytes.Contains(manifests, []byte(manifest.FilenameAnnotation+":")) {
		return applyRules(renderer, manifests)
	}
	restored, err := helm4fix.RestoreFromStream(manifests)
	if err != nil {
		return nil, err
	}
	stamped, err := applyRules(renderer, restored)
	if err != nil {
		return nil, err
	}
	return helm4fix.ProtectLeniently(stamped)
}

func applyRules(renderer *postrender.Renderer, manifests []byte) ([]byte, error) {
	out, err := renderer.Run(bytes.NewBuffer(manifests))
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
