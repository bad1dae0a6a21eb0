package overlay

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	got := Named([]string{"a.test/v1,a.test/v1/Gauge", "v1/Pod"})
	want := []API{
		{GroupVersion: "a.test/v1"},
		{GroupVersion: "a.test/v1", Kind: "Gauge", Plural: "gauges"},
		{GroupVersion: "v1", Kind: "Pod", Plural: "pods"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

type fakeCluster struct{ *httptest.Server }

func (f fakeCluster) ReadOnlyTransport() (*url.URL, http.RoundTripper, error) {
	server, err := url.Parse(f.URL)
	return server, f.Client().Transport, err
}

func (fakeCluster) Serves(context.Context, string, string) (bool, error) { return false, nil }

func TestServer(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/apis", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"groups": [{"name": "apps"}]}`)
	})
	mux.HandleFunc("/api/v1/secrets", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Method+" "+r.URL.RawQuery) })
	upstream := httptest.NewServer(mux)
	defer upstream.Close()
	server, err := Start(fakeCluster{upstream}, Named([]string{"a.test/v1/Gauge"}), t.TempDir(), "overlay")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	kubeconfig, err := os.ReadFile(server.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	address := regexp.MustCompile(`(http://127.0.0.1:\d+)/\w+`).FindStringSubmatch(string(kubeconfig))
	withSecret, bare := address[0], address[1]

	for _, c := range []struct{ method, url, want string }{
		{method: http.MethodGet, url: withSecret + "/apis", want: `"name":"apps"`},
		{method: http.MethodGet, url: withSecret + "/apis", want: `"groupVersion":"a.test/v1"`},
		{method: http.MethodGet, url: withSecret + "/apis/a.test/v1", want: `"kind":"Gauge"`},
		{method: http.MethodGet, url: withSecret + "/api/v1/secrets?limit=1", want: "GET limit=1"},
		{method: http.MethodDelete, url: withSecret + "/api/v1/secrets", want: "only reads"},
		{method: http.MethodGet, url: bare + "/api/v1/secrets", want: "404"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, c.url, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if !strings.Contains(string(body), c.want) {
			t.Errorf("%s %s: got %s, want %s", c.method, c.url, body, c.want)
		}
	}
}
