package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-stamp/helm-stamp/internal/manifest"
)

// onlyMetadata asks for a list without the megabyte that each revision may hold.
const onlyMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

type secretList struct {
	Items []struct {
		Metadata metav1.ObjectMeta
		Data     struct{ Release []byte }
	}
}

// LatestRelease returns the JSON of a release's latest revision, or nil if it
// has none in Secrets. Like Helm, it needs only the right to list them.
func (c *Client) LatestRelease(ctx context.Context, namespace, name string) ([]byte, error) {
	revisions, err := c.listSecrets(ctx, namespace, onlyMetadata, "labelSelector", labels.Set{"owner": "helm", "name": name}.String())
	if err != nil || len(revisions.Items) == 0 {
		return nil, err
	}
	latest, highest := "", 0
	for _, item := range revisions.Items {
		revision, err := strconv.Atoi(item.Metadata.Labels["version"])
		if err != nil {
			return nil, err
		}
		if revision > highest {
			latest, highest = item.Metadata.Name, revision
		}
	}
	found, err := c.listSecrets(ctx, namespace, "", "fieldSelector", k8sfields.OneTermEqualSelector("metadata.name", latest).String())
	if err != nil {
		return nil, err
	}
	if len(found.Items) != 1 {
		return nil, errors.New("the release changed while it was read")
	}
	zipped := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found.Items[0].Data.Release))
	text, err := gzip.NewReader(zipped)
	if err != nil {
		return nil, err
	}
	return manifest.Read(text)
}

func (c *Client) listSecrets(ctx context.Context, namespace, accept, selectorKind, selector string) (secretList, error) {
	var list secretList
	if !isPathSegment(namespace) {
		return list, errors.New("invalid namespace")
	}
	answer, err := c.send(ctx, request{
		method: http.MethodGet,
		path:   "/api/v1/namespaces/" + namespace + "/secrets",
		query:  map[string]string{selectorKind: selector},
		accept: accept,
	})
	if err != nil {
		return list, err
	}
	err = json.Unmarshal(answer.body, &list)
	return list, err
}
