package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// APIServer is a real kube-apiserver on loopback. It has no controllers and no
// nodes, so pods never run and a deleted namespace never goes away.
// All tests of a process share it: give each its own namespace.
type APIServer struct {
	URL string
	// Kubeconfig is a file with all contexts below. Context is its current one.
	Kubeconfig string
	// Context and Token are an administrator's.
	Context, Token string
	// ForbiddenContext and ForbiddenToken are those of a user with no RBAC role.
	ForbiddenContext, ForbiddenToken string
	// ReaderContext and ReaderToken are those of a user who may get and list everything, and no more.
	ReaderContext, ReaderToken string
	// CAFile holds the certificate that the server's own is signed with.
	CAFile string

	auditLog string
	client   *http.Client
}

// Env returns the variable that points an environment at the cluster.
func (s *APIServer) Env() string { return "KUBECONFIG=" + s.Kubeconfig }

// StartCluster starts etcd and kube-apiserver, once, and waits until they are ready.
func StartCluster() (*APIServer, error) { return clusterOnce() }

// Cluster is StartCluster for a test.
func Cluster(t T) *APIServer {
	t.Helper()
	cluster, err := StartCluster()
	check(t, err)
	return cluster
}

// AdmissionCluster is a second cluster, which calls webhooks and wants a pod's service account to exist.
func AdmissionCluster(t T) *APIServer {
	t.Helper()
	cluster, err := admissionClusterOnce()
	check(t, err)
	return cluster
}

var (
	// Nothing would serve a chart's webhooks, or create the default service accounts.
	clusterOnce = sync.OnceValues(func() (*APIServer, error) {
		return newCluster("ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook")
	})
	admissionClusterOnce = sync.OnceValues(func() (*APIServer, error) { return newCluster("") })
)

func newCluster(disabledPlugins string) (*APIServer, error) {
	etcd, err := FindTool("etcd")
	if err != nil {
		return nil, err
	}
	apiserver, err := FindTool("kube-apiserver")
	if err != nil {
		return nil, err
	}
	cluster, err := startCluster(etcd, apiserver, disabledPlugins)
	if err != nil {
		// Another process may have taken a port between our choosing and using it.
		return startCluster(etcd, apiserver, disabledPlugins)
	}
	return cluster, nil
}

func startCluster(etcdPath, apiserverPath, disabledPlugins string) (*APIServer, error) {
	dir, err := TempDir()
	if err != nil {
		return nil, err
	}
	ports, err := freePorts(3)
	if err != nil {
		return nil, err
	}
	etcdURL, peerURL := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	s := &APIServer{
		URL:        fmt.Sprintf("https://127.0.0.1:%d", ports[2]),
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		CAFile:     filepath.Join(dir, "apiserver.crt"),
		Context:    "testenv", Token: rand.Text(),
		ForbiddenContext: "testenv-forbidden", ForbiddenToken: rand.Text(),
		ReaderContext: "testenv-reader", ReaderToken: rand.Text(),
		auditLog: filepath.Join(dir, "audit.log"),
	}
	if err := s.writeCredentials(dir); err != nil {
		return nil, err
	}

	if err := os.WriteFile(filepath.Join(dir, "audit.yaml"), []byte(auditPolicy), 0o600); err != nil {
		return nil, err
	}

	etcd, err := startServer(dir, etcdPath, "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return nil, err
	}
	apiserver, err := startServer(dir, apiserverPath, "--etcd-servers="+etcdURL, "--cert-dir="+dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+strconv.Itoa(ports[2]),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/16", "--allow-privileged",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-account-issuer="+s.URL,
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--audit-policy-file=audit.yaml", "--audit-log-path="+s.auditLog,
		"--disable-admission-plugins="+disabledPlugins)
	if err != nil {
		etcd.stop()
		return nil, err
	}
	err = s.waitUntilReady(etcd, apiserver)
	if err == nil {
		err = s.authorizeReader()
	}
	if err != nil {
		apiserver.stop()
		etcd.stop()
		return nil, fmt.Errorf("starting the cluster: %w", err)
	}
	return s, nil
}

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: %[3]s
clusters:
  - {name: testenv, cluster: {server: %[1]q, certificate-authority: %[2]q}}
users:
  - {name: admin, user: {token: %[4]q}}
  - {name: nobody, user: {token: %[6]q}}
  - {name: reader, user: {token: %[8]q}}
contexts:
  - {name: %[3]s, context: {cluster: testenv, user: admin}}
  - {name: %[5]s, context: {cluster: testenv, user: nobody}}
  - {name: %[7]s, context: {cluster: testenv, user: reader}}
`

// authorizeReader gives the reader its role.
func (s *APIServer) authorizeReader() error {
	const rbac = "/apis/rbac.authorization.k8s.io/v1/"
	objects := map[string]string{
		"clusterroles": `{metadata: {name: testenv-reader}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]}`,
		"clusterrolebindings": `{metadata: {name: testenv-reader}, subjects: [{kind: User, name: reader}],
			roleRef: {kind: ClusterRole, name: testenv-reader}}`,
	}
	for resource, object := range objects {
		status, body, err := s.Request(http.MethodPost, rbac+resource, []byte(object))
		if err != nil {
			return err
		}
		if status != http.StatusCreated {
			return fmt.Errorf("creating the reader's %s: status %d: %s", resource, status, body)
		}
	}
	return nil
}

func (s *APIServer) writeCredentials(dir string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	tokens := fmt.Appendf(nil, "%s,admin,1,system:masters\n%s,nobody,2\n%s,reader,3\n", s.Token, s.ForbiddenToken, s.ReaderToken)
	kubeconfig := fmt.Appendf(nil, kubeconfigFormat, s.URL, s.CAFile, s.Context, s.Token, s.ForbiddenContext, s.ForbiddenToken,
		s.ReaderContext, s.ReaderToken)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600),
		os.WriteFile(filepath.Join(dir, "tokens.csv"), tokens, 0o600),
		os.WriteFile(s.Kubeconfig, kubeconfig, 0o600),
	)
}

func (s *APIServer) waitUntilReady(etcd, apiserver *server) error {
	deadline := time.After(2 * time.Minute)
	for {
		err := s.probe()
		if err == nil {
			return nil
		}
		select {
		case <-etcd.exited:
			return etcd.failure()
		case <-apiserver.exited:
			return apiserver.failure()
		case <-deadline:
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// probe reads the certificate anew each time, because the server writes it while starting.
func (s *APIServer) probe() (err error) {
	if s.client, err = newClient(s.CAFile); err != nil {
		return err
	}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		status, body, err := s.Request(http.MethodGet, path, nil)
		if err != nil {
			return err
		}
		if status != http.StatusOK {
			return fmt.Errorf("GET %s: status %d: %s", path, status, body)
		}
	}
	return nil
}
