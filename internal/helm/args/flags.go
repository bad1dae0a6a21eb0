package args

import "slices"

// The flags of install, upgrade and template that take a value. A flag with an
// optional value, such as --dry-run, takes it only after "=".
var (
	globalValueFlags = []string{
		"burst-limit", "color", "colour", "content-cache", "kube-apiserver", "kube-as-group", "kube-as-user",
		"kube-ca-file", "kube-context", "kube-tls-server-name", "kube-token", "kubeconfig", "namespace", "qps",
		"registry-config", "repository-cache", "repository-config",
	}
	chartValueFlags = []string{"ca-file", "cert-file", "key-file", "keyring", "password", "repo", "username", "version"}
	otherValueFlags = []string{
		"api-versions", "description", "history-max", "kube-version", "labels", "name-template", "output",
		"output-dir", "show-only", "timeout",
	}
	// Helm takes the flags of the logging library klog, and hides them from its help.
	klogValueFlags = []string{
		"alsologtostderrthreshold", "log-backtrace-at", "log-dir", "log-file", "log-file-max-size",
		"stderrthreshold", "v", "vmodule",
	}
)

// The flags without a value that matter here.
var (
	globalSwitches = []string{"debug", "kube-insecure-skip-tls-verify"}
	chartSwitches  = []string{"devel", "insecure-skip-tls-verify", "pass-credentials", "plain-http", "verify"}
	klogSwitches   = []string{
		"add-dir-header", "alsologtostderr", "legacy-stderr-threshold-behavior", "logtostderr", "one-output",
		"skip-headers", "skip-log-headers",
	}
)

// Groups of flags, by what they choose.
var (
	// GlobalFlags are those that every helm command takes.
	GlobalFlags = slices.Concat(globalValueFlags, globalSwitches)
	// ChartFlags say where a chart comes from.
	ChartFlags = slices.Concat(chartValueFlags, chartSwitches)
	// SetFlags give values on the command line.
	SetFlags = []string{"set", "set-file", "set-json", "set-literal", "set-string"}
	// RendererFlags name a post-renderer.
	RendererFlags = []string{"post-renderer", "post-renderer-args"}
	// SourceFlags choose the chart, the values and the post-renderer.
	SourceFlags = slices.Concat(ChartFlags, SetFlags, []string{"values"}, RendererFlags)
)

var valueFlags = slices.Concat(globalValueFlags, chartValueFlags, otherValueFlags, klogValueFlags,
	SetFlags, []string{"values"}, RendererFlags)

var shortFlags = map[byte]string{
	'a': "api-versions", 'f': "values", 'g': "generate-name", 'h': "help", 'i': "install",
	'l': "labels", 'n': "namespace", 'o': "output", 's': "show-only", 'v': "v",
}

var helmCommands = []string{
	"__complete", "__completeNoDesc", "completion", "create", "del", "delete", "dep", "dependencies", "dependency",
	"docs", "env", "fetch", "get", "help", "hist", "history", "inspect", "install", "lint", "list", "ls", "package",
	"plugin", "pull", "push", "registry", "repo", "rollback", "search", "show", "status", "template", "test", "un",
	"uninstall", "upgrade", "verify", "version",
}

// TakesValue reports whether one of Helm's flags takes the next word as its value.
func TakesValue(flag string) bool { return slices.Contains(valueFlags, flag) }

// Shorthand returns the letter of one of Helm's flags, or "".
func Shorthand(flag string) string {
	for letter, long := range shortFlags {
		if long == flag {
			return string(letter)
		}
	}
	return ""
}
