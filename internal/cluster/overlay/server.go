package overlay

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

// Cluster is the real cluster.
type Cluster interface {
	ReadOnlyTransport() (server *url.URL, transport http.RoundTripper, err error)
	Serves(ctx context.Context, apiVersion, kind string) (bool, error)
}

// Server is a running overlay.
type Server struct {
	// Kubeconfig is a file whose one context leads to the overlay.
	Kubeconfig string
	server     *http.Server
}

const kubeconfigFormat = `apiVersion: v1
kind: Config
clusters: [{name: overlay, cluster: {server: %q}}]
contexts: [{name: %q, context: {cluster: overlay}}]
`

// Start serves cluster with apis added. Only who can read dir can use it, because
// its address has a secret path, which is written there.
func Start(cluster Cluster, apis []API, dir, contextName string) (*Server, error) {
	upstream, transport, err := cluster.ReadOnlyTransport()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secretPath := "/" + rand.Text()
	s := &Server{Kubeconfig: filepath.Join(dir, "kubeconfig")}
	s.server = &http.Server{
		Handler:           http.StripPrefix(secretPath, &proxy{upstream: upstream, transport: transport, apis: apis}),
		ReadHeaderTimeout: time.Minute,
	}
	go func() { _ = s.server.Serve(listener) }() // helm reports a server that has gone

	address := "http://" + listener.Addr().String() + secretPath
	if err := os.WriteFile(s.Kubeconfig, fmt.Appendf(nil, kubeconfigFormat, address, contextName), 0o600); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops the server.
func (s *Server) Close() { _ = s.server.Close() }

type proxy struct {
	upstream  *url.URL
	transport http.RoundTripper
	apis      []API
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		http.Error(w, "helm-stamp only reads the cluster here", http.StatusMethodNotAllowed)
		return
	}
	if err := p.answer(w, r); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

func (p *proxy) answer(w http.ResponseWriter, r *http.Request) error {
	extend := extension(r.URL.Path, p.apis)
	accept := r.Header.Get("Accept")
	if extend != nil {
		accept = "application/json" // the plain form of discovery, not the aggregated one
	}
	response, err := p.get(r, accept)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	isKnownOrNew := response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNotFound
	if extend == nil || !isKnownOrNew {
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body) // helm reports a reply that is cut short
		return nil
	}
	var d discovery
	if response.StatusCode == http.StatusOK {
		if err := json.NewDecoder(response.Body).Decode(&d); err != nil {
			return err
		}
	}
	extend(&d)
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(d)
}

// get passes on no header but Accept: the transport has helm's own identity.
func (p *proxy) get(r *http.Request, accept string) (*http.Response, error) {
	target := p.upstream.JoinPath(r.URL.EscapedPath())
	target.RawQuery = r.URL.RawQuery
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	return p.transport.RoundTrip(request)
}
