// Package cluster asks the API server what a Helm deploy would do.
//
// It works out the request that Helm would send for each object, and sends it
// as a dry run. Where the user may not do that, it merges locally. The only
// thing that it ever writes is a chart's crds/, in ApplyCRDs.
package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/helm-stamp/helm-stamp/internal/task"
)

// maxInFlight bounds the requests that wait for an answer at one time.
const maxInFlight = 24

// Client reaches the cluster that helm would, as the user that helm would be.
// It remembers what it has read, so it serves one command.
type Client struct {
	rest     func() (*rest.RESTClient, error)
	inFlight chan struct{}

	resources memo[[]metav1.APIResource]
	objects   memo[fields]
	dryRuns   memo[response]
	documents memo[fields]
	schemas   memo[managedfields.TypeConverter]
}

// Connect returns a client. It reads no file and makes no request until one is needed.
func Connect(settings Settings) *Client {
	connect := func() (*rest.RESTClient, error) {
		config, err := settings.restConfig()
		if err != nil {
			return nil, err
		}
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return writeGuard{next: next} })
		return rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	}
	return &Client{rest: sync.OnceValues(connect), inFlight: make(chan struct{}, maxInFlight)}
}

// ReadOnlyTransport returns the server's address, and a transport with the
// user's credentials that refuses to write.
func (c *Client) ReadOnlyTransport() (*url.URL, http.RoundTripper, error) {
	client, err := c.rest()
	if err != nil {
		return nil, nil, err
	}
	server := client.Get().AbsPath().URL()
	server.RawQuery = ""
	server.Path = strings.TrimSuffix(server.Path, "/")
	return server, client.Client.Transport, nil
}

// request is one call of the API.
type request struct {
	method, path string
	query        map[string]string
	contentType  string
	// accept is JSON if it is empty.
	accept string
	body   []byte
}

// response is the answer to a request. A refused one can have warnings too.
type response struct {
	body     []byte
	warnings []string
}

func (c *Client) send(ctx context.Context, r request) (response, error) {
	client, err := c.rest()
	if err != nil {
		return response{}, err
	}
	call := client.Verb(r.method).AbsPath(r.path).SetHeader("Accept", cmp.Or(r.accept, "application/json"))
	for name, value := range r.query {
		call.Param(name, value)
	}
	if r.body != nil {
		call.SetHeader("Content-Type", r.contentType).Body(r.body)
	}

	c.inFlight <- struct{}{}
	result := call.Do(ctx)
	<-c.inFlight

	var answer response
	for _, warning := range result.Warnings() {
		answer.warnings = append(answer.warnings, warning.Text)
	}
	err = result.Error()
	if isUnreachable(err) {
		return answer, fmt.Errorf("asking the cluster: %w", err)
	}
	if err != nil {
		return answer, err
	}
	answer.body, err = result.Raw()
	return answer, err
}

// try sends a dry run, unless the same one has been sent.
func (c *Client) try(ctx context.Context, r request) (response, error) {
	return c.dryRuns.get(r.key(), func() (response, error) { return c.send(ctx, r) })
}

func (r request) key() string { return fmt.Sprint(r.method, r.path, r.query, sha256.Sum256(r.body)) }

func (c *Client) get(ctx context.Context, path string) ([]byte, error) {
	answer, err := c.send(ctx, request{method: http.MethodGet, path: path})
	return answer.body, err
}

// read returns the live object, or nil if there is none.
func (c *Client) read(ctx context.Context, o *object) (fields, error) {
	return c.readWith(ctx, o, nil)
}

// readCached is read from the server's cache, which may lag by a moment, but halves its work on a large object.
func (c *Client) readCached(ctx context.Context, o *object) (fields, error) {
	return c.readWith(ctx, o, map[string]string{"resourceVersion": "0"})
}

func (c *Client) readWith(ctx context.Context, o *object, query map[string]string) (fields, error) {
	if o.plural == "" || o.Name == "" || !isPathSegment(o.Name) || !isPathSegment(o.Namespace) {
		return nil, o.lookupErr
	}
	return c.objects.get(o.path(), func() (fields, error) {
		answer, err := c.send(ctx, request{method: http.MethodGet, path: o.path(), query: query})
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return decode(answer.body)
	})
}

func (c *Client) reread(ctx context.Context, o *object) (fields, error) {
	c.objects.forget(o.path())
	return c.read(ctx, o)
}

func isPathSegment(name string) bool { return len(rest.IsValidPathSegmentName(name)) == 0 }

// inParallel calls do for each item, and returns the first error.
func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(maxInFlight)
	for _, item := range items {
		group.Go(func() (err error) {
			defer task.Recover(&err)
			return do(item)
		})
	}
	return group.Wait()
}

// isUnreachable tells a failure to talk to the server from its verdict on one object.
func isUnreachable(err error) bool {
	var status apierrors.APIStatus
	return err != nil && (!errors.As(err, &status) || apierrors.IsUnauthorized(err))
}

// writeGuard lets through only reads and dry runs, unless the request's context allows writes.
type writeGuard struct{ next http.RoundTripper }

type writesKey struct{}

func allowWrites(ctx context.Context) context.Context {
	return context.WithValue(ctx, writesKey{}, true)
}

func (g writeGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	isDryRun := r.URL.Query().Get("dryRun") == metav1.DryRunAll
	mayWrite := r.Context().Value(writesKey{}) != nil
	switch r.Method {
	case http.MethodGet:
		return g.next.RoundTrip(r)
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		if isDryRun || mayWrite {
			return g.next.RoundTrip(r)
		}
	}
	if r.Body != nil {
		r.Body.Close()
	}
	return nil, errors.New("refusing to write to the cluster")
}

// memo computes each key's value once, however many goroutines ask for it.
type memo[T any] struct{ results sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (T, error))()
}

func (m *memo[T]) forget(key string) { m.results.Delete(key) }
