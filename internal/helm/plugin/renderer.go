package plugin

import (
	"errors"
	"os"
	"runtime"
	"strings"

	"github.com/helm-stamp/helm-stamp/internal/helm"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// FindRenderer returns the command that Helm 4 would run for the post-renderer called name.
func FindRenderer(dirs []string, name string, env helm.Env) (helm.Filter, error) {
	p := Find(dirs, name)
	if p == nil || yamledit.Text(yamledit.Get(p.manifest, "type")) != "postrenderer/v1" {
		return helm.Filter{}, errors.New("no postrenderer/v1 plugin of that name is installed, and Helm 4 takes only those")
	}
	command := bestFit(yamledit.Items(yamledit.Get(p.manifest, "runtimeConfig", "platformCommand")))
	words := strings.Fields(yamledit.Text(yamledit.Get(command, "command")))
	if len(words) == 0 {
		return helm.Filter{}, errors.New("the plugin has no command for this platform; helm-stamp cannot run a WebAssembly post-renderer before its own")
	}
	for _, arg := range yamledit.Items(yamledit.Get(command, "args")) {
		words = append(words, yamledit.Text(arg))
	}
	env = env.With("HELM_PLUGIN_NAME", p.Name).With("HELM_PLUGIN_DIR", p.Dir)
	for i := range words {
		words[i] = os.Expand(words[i], env.Get)
	}
	return helm.Filter{Path: words[0], Args: words[1:], Env: env}, nil
}

// bestFit returns the command that names this machine most exactly, or nil.
func bestFit(commands []*yamledit.Node) *yamledit.Node {
	var best *yamledit.Node
	bestScore := -1
	for _, command := range commands {
		if score := platformScore(command); score > bestScore {
			best, bestScore = command, score
		}
	}
	return best
}

// platformScore is higher the better a command fits this machine, and negative if it does not.
func platformScore(command *yamledit.Node) int {
	score := 0
	for key, here := range map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH} {
		wanted := yamledit.Text(yamledit.Get(command, key))
		switch {
		case strings.EqualFold(wanted, here):
			score++
		case wanted != "":
			return -1
		}
	}
	return score
}
