package testenv

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

func newClient(caFile string) (*http.Client, error) {
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate", caFile)
	}
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool}},
		Timeout:   time.Minute,
	}, nil
}

// Request calls the API as the administrator and returns the status and the body.
// It sends YAML or JSON; for PATCH, a JSON merge patch.
func (s *APIServer) Request(method, path string, body []byte) (int, []byte, error) {
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", "application/yaml")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// Do is Request for a test, which fails unless the call succeeds.
func (s *APIServer) Do(t T, method, path string, body []byte) []byte {
	t.Helper()
	status, answer, err := s.Request(method, path, body)
	check(t, err)
	if status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: status %d: %s", method, path, status, answer)
	}
	return answer
}

// Get returns the JSON at a path such as /api/v1/namespaces/books/configmaps/ledger.
func (s *APIServer) Get(t T, path string) []byte {
	t.Helper()
	return s.Do(t, http.MethodGet, path, nil)
}
