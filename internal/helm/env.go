package helm

import (
	"runtime"
	"slices"
	"strings"
)

// Env is an environment, as NAME=value lines.
type Env []string

// Lookup returns the last value of name.
func (e Env) Lookup(name string) (string, bool) {
	for _, line := range slices.Backward(e) {
		if value, ok := valueOf(line, name); ok {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of name, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns e with name set to value.
func (e Env) With(name, value string) Env {
	others := slices.DeleteFunc(slices.Clone(e), func(line string) bool {
		_, ok := valueOf(line, name)
		return ok
	})
	return append(others, name+"="+value)
}

func valueOf(line, name string) (string, bool) {
	key, value, _ := strings.Cut(line, "=")
	if runtime.GOOS == "windows" {
		return value, strings.EqualFold(key, name)
	}
	return value, key == name
}
