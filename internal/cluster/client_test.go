package cluster

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// recorder is a server that notes who asks for what.
type recorder struct {
	*httptest.Server
	caFile string

	mutex sync.Mutex
	seen  []string
}

func newRecorder(t *testing.T) *recorder {
	t.Helper()
	r := &recorder{}
	r.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		header := request.Header
		r.seen = append(r.seen, fmt.Sprintln(request.Method, request.URL.Path, header["Authorization"], header["Impersonate-User"], header["Impersonate-Group"]))
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(r.Close)
	r.caFile = writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw})))
	return r
}

func (r *recorder) take() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	seen := strings.TrimSpace(strings.Join(r.seen, ""))
	r.seen = nil
	return seen
}

func (r *recorder) kubeconfig(t *testing.T, user string) string {
	return writeFile(t, fmt.Sprintf(`
current-context: one
clusters:
  - {name: one, cluster: {server: %[1]s/one, certificate-authority: %[2]q}}
  - {name: two, cluster: {server: %[1]s/two, certificate-authority: %[2]q}}
users: [{name: ann, user: %[3]s}]
contexts:
  - {name: one, context: {cluster: one, user: ann}}
  - {name: two, context: {cluster: two, user: ann, namespace: shop}}
`, r.URL, r.caFile, user))
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// settings takes words such as --kube-context=two and HELM_KUBETOKEN=x.
func settings(words ...string) Settings {
	flags := map[string][]string{}
	env := map[string]string{}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		if flag, isFlag := strings.CutPrefix(name, "--"); isFlag {
			flags[flag] = append(flags[flag], value)
		} else {
			env[name] = value
		}
	}
	return Settings{Flags: flags, Getenv: func(name string) string { return env[name] }}
}

func TestReachesWhatHelmWould(t *testing.T) {
	server := newRecorder(t)
	kubeconfig := server.kubeconfig(t, "{token: ann}")
	first := writeFile(t, "current-context: two")
	for _, test := range []struct {
		words           []string
		want, namespace string
	}{
		{want: "GET /one/api/v1 [Bearer ann] [] []", namespace: "default"},
		{words: []string{"HELM_KUBECONTEXT=two"}, want: "GET /two/api/v1 [Bearer ann] [] []", namespace: "shop"},
		{words: []string{"HELM_KUBECONTEXT=two", "--kube-context=", "HELM_NAMESPACE=a"}, want: "GET /one/api/v1 [Bearer ann] [] []", namespace: "a"},
		{words: []string{"--kube-context=one", "--kube-context=two", "HELM_NAMESPACE=a", "--namespace=b"}, want: "GET /two/api/v1 [Bearer ann] [] []", namespace: "b"},
		{words: []string{"KUBECONFIG=" + first + string(os.PathListSeparator) + kubeconfig}, want: "GET /two/api/v1 [Bearer ann] [] []", namespace: "shop"},
		{words: []string{"--kubeconfig=" + server.kubeconfig(t, "{token: bob}")}, want: "GET /one/api/v1 [Bearer bob] [] []", namespace: "default"},
		{words: []string{"HELM_KUBETOKEN=eve", "HELM_KUBEASUSER=joe", "HELM_KUBEASGROUPS=a,b,"}, want: "GET /one/api/v1 [Bearer eve] [joe] [a b]", namespace: "default"},
		{words: []string{"--kube-as-user=joe", "HELM_KUBEASGROUPS=a", "--kube-as-group=c", "--kube-as-group=d"}, want: "GET /one/api/v1 [Bearer ann] [joe] [c d]", namespace: "default"},
		{words: []string{"--kube-apiserver=" + server.URL + "/three", "--kube-insecure-skip-tls-verify=true", "--qps=50"}, want: "GET /three/api/v1 [Bearer ann] [] []", namespace: "default"},
		{words: []string{"HELM_KUBEAPISERVER=" + server.URL, "HELM_KUBECAFILE=" + server.caFile, "HELM_KUBETLS_SERVER_NAME=example.com"}, want: "GET /api/v1 [Bearer ann] [] []", namespace: "default"},
	} {
		s := settings(append([]string{"KUBECONFIG=" + kubeconfig}, test.words...)...)
		if got := s.Namespace(); got != test.namespace {
			t.Errorf("%v: the namespace is %q, want %q", test.words, got, test.namespace)
		}
		_, err := Connect(s).Serves(t.Context(), "v1", "Pod")
		if got := server.take(); err != nil || got != test.want {
			t.Errorf("%v: got %q, %v; want %q", test.words, got, err, test.want)
		}
	}
}

func TestBrokenKubeconfig(t *testing.T) {
	server := newRecorder(t)
	s := settings("--kubeconfig="+writeFile(t, "{"), "--kube-apiserver="+server.URL)
	if got := s.Namespace(); got != "default" {
		t.Errorf("the namespace is %q", got)
	}
	_, err := Connect(s).Serves(t.Context(), "v1", "Pod")
	if !strings.Contains(fmt.Sprint(err), "reading the kubeconfig") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialPluginRunsOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	server := newRecorder(t)
	runs := writeFile(t, "")
	script := writeFile(t, `echo run >>"$1"
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "fresh"}}'`)
	user := fmt.Sprintf("{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [%q, %q]}}", script, runs)
	client := Connect(settings("KUBECONFIG=" + server.kubeconfig(t, user)))
	_, err := client.Scopes(t.Context(), []byte("{apiVersion: v1, kind: Pod}\n---\n{apiVersion: apps/v1, kind: Deployment}\n"))
	ran, _ := os.ReadFile(runs)
	if seen := server.take(); err != nil || strings.Count(seen, "Bearer fresh") != 2 || string(ran) != "run\n" {
		t.Errorf("error %v, runs %q, requests:\n%s", err, ran, seen)
	}
}

func TestTransportRefusesWrites(t *testing.T) {
	server := newRecorder(t)
	address, transport, err := Connect(settings("KUBECONFIG=" + server.kubeconfig(t, "{token: ann}"))).ReadOnlyTransport()
	if err != nil {
		t.Fatal(err)
	}
	for call, want := range map[string]bool{
		"GET /x": true, "PATCH /x?dryRun=All": true, "POST /x?dryRun=All": true, "PUT /x?dryRun=All": true,
		"PATCH /x": false, "POST /x?dryRun=": false, "PUT /x": false, "DELETE /x": false, "DELETE /x?dryRun=All": false,
	} {
		method, path, _ := strings.Cut(call, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, address.String()+path, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := transport.RoundTrip(request)
		if err == nil {
			response.Body.Close()
		}
		if arrived := server.take() != ""; arrived != want || (err == nil) != want {
			t.Errorf("%s: arrived is %v, with the error %v", call, arrived, err)
		}
	}
}
