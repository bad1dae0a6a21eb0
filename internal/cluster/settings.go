package cluster

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	// Helm accepts a kubeconfig whose user has an OIDC auth-provider.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Settings are what tells helm which cluster to reach, and as whom.
type Settings struct {
	// Flags holds helm's flags by long name, with the value of each occurrence.
	// Those that say nothing about the connection are ignored.
	Flags  map[string][]string
	Getenv func(string) string
}

const (
	helmBurstLimit = 100
	requestTimeout = time.Minute
)

// Namespace returns the namespace that helm would use. It makes no request.
func (s Settings) Namespace() string {
	stated := s.value("namespace", "HELM_NAMESPACE")
	if stated != "" {
		return stated
	}
	namespace, _, err := s.kubeconfig().Namespace()
	if err != nil {
		return "default"
	}
	return namespace
}

// value returns a flag's last value, or the variable's if the flag is not given.
func (s Settings) value(flag, variable string) string {
	values := s.Flags[flag]
	if len(values) > 0 {
		return values[len(values)-1]
	}
	if variable == "" {
		return ""
	}
	return s.Getenv(variable)
}

func (s Settings) groups() []string {
	groups := s.Flags["kube-as-group"]
	if len(groups) > 0 {
		return groups
	}
	list := strings.Trim(s.Getenv("HELM_KUBEASGROUPS"), ", ")
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

// files returns the kubeconfigs to merge when no flag names one.
func (s Settings) files() []string {
	list := s.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	if list != "" {
		return filepath.SplitList(list)
	}
	// On Windows client-go chooses among several homes.
	if runtime.GOOS == "windows" {
		return []string{clientcmd.RecommendedHomeFile}
	}
	return []string{filepath.Join(s.Getenv("HOME"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
}

func (s Settings) kubeconfig() clientcmd.ClientConfig {
	rules := &clientcmd.ClientConfigLoadingRules{
		ExplicitPath:        s.value("kubeconfig", ""),
		Precedence:          s.files(),
		DefaultClientConfig: &clientcmd.DefaultClientConfig,
	}
	// Helm reads a variable that it can't parse as unset.
	insecure, _ := strconv.ParseBool(s.value("kube-insecure-skip-tls-verify", "HELM_KUBEINSECURE_SKIP_TLS_VERIFY"))

	overrides := &clientcmd.ConfigOverrides{ClusterDefaults: clientcmd.ClusterDefaults}
	overrides.CurrentContext = s.value("kube-context", "HELM_KUBECONTEXT")
	overrides.Context.Namespace = s.value("namespace", "HELM_NAMESPACE")
	overrides.AuthInfo.Token = s.value("kube-token", "HELM_KUBETOKEN")
	overrides.AuthInfo.Impersonate = s.value("kube-as-user", "HELM_KUBEASUSER")
	overrides.AuthInfo.ImpersonateGroups = s.groups()
	overrides.ClusterInfo.Server = s.value("kube-apiserver", "HELM_KUBEAPISERVER")
	overrides.ClusterInfo.CertificateAuthority = s.value("kube-ca-file", "HELM_KUBECAFILE")
	overrides.ClusterInfo.TLSServerName = s.value("kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME")
	overrides.ClusterInfo.InsecureSkipTLSVerify = insecure
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

func (s Settings) restConfig() (*rest.Config, error) {
	config, err := s.kubeconfig().ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "helm-stamp"
	config.Timeout = requestTimeout
	config.WarningHandler = rest.NoWarnings{}

	// Unless the user limits the rate, only the number of requests in flight is bounded.
	config.QPS = -1
	qps, _ := strconv.ParseFloat(s.value("qps", "HELM_QPS"), 32)
	if qps > 0 {
		burst, _ := strconv.Atoi(s.value("burst-limit", "HELM_BURST_LIMIT"))
		config.QPS = float32(qps)
		config.Burst = cmp.Or(max(burst, 0), helmBurstLimit)
	}
	return config, nil
}
