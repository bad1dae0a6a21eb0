package postrender

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// ciRun is what a CI system says of the run.
type ciRun struct{ repository, commit, ref, url string }

// CIAnnotations describes the CI run in the environment: GitHub Actions,
// GitLab, Jenkins or Azure Pipelines. It is empty anywhere else.
func CIAnnotations(lookupEnv func(string) (string, bool)) Annotations {
	run := detectCI(func(name string) string {
		value, _ := lookupEnv(name)
		return value
	})
	repository, _, _ := strings.Cut(withoutCredentials(run.repository), "?") // a query may hold a token
	facts := Annotations{
		"helm-stamp/repository": repository,
		"helm-stamp/commit":     run.commit,
		"helm-stamp/ref":        run.ref,
		"helm-stamp/run-url":    withoutCredentials(run.url),
	}
	maps.DeleteFunc(facts, func(_, value string) bool { return value == "" })
	return facts
}

// withCIAnnotations adds those that r does not set itself.
func (r Rules) withCIAnnotations(lookupEnv func(string) (string, bool)) Rules {
	facts := CIAnnotations(lookupEnv)
	for _, key := range r.AnnotationKeys() {
		delete(facts, key)
	}
	r.VolatileAnnotations = union(facts, r.VolatileAnnotations)
	return r
}

func detectCI(env func(name string) string) ciRun {
	switch {
	case env("GITHUB_ACTIONS") == "true":
		repository := link(cmp.Or(env("GITHUB_SERVER_URL"), "https://github.com"), "/", env("GITHUB_REPOSITORY"))
		return ciRun{
			repository: repository,
			commit:     env("GITHUB_SHA"),
			ref:        cmp.Or(env("GITHUB_HEAD_REF"), env("GITHUB_REF_NAME"), env("GITHUB_REF")),
			url:        link(repository, "/actions/runs/", env("GITHUB_RUN_ID")),
		}
	case env("GITLAB_CI") == "true":
		return ciRun{
			repository: cmp.Or(env("CI_PROJECT_URL"), env("CI_REPOSITORY_URL")),
			commit:     env("CI_COMMIT_SHA"),
			ref:        env("CI_COMMIT_REF_NAME"),
			url:        cmp.Or(env("CI_PIPELINE_URL"), env("CI_JOB_URL")),
		}
	case strings.EqualFold(env("TF_BUILD"), "true"):
		return azureRun(env)
	case env("JENKINS_URL") != "" || env("JENKINS_HOME") != "":
		return ciRun{
			repository: env("GIT_URL"),
			commit:     env("GIT_COMMIT"),
			ref:        cmp.Or(env("BRANCH_NAME"), env("GIT_BRANCH")),
			url:        env("BUILD_URL"),
		}
	}
	return ciRun{}
}

func azureRun(env func(name string) string) ciRun {
	// BUILD_SOURCEBRANCHNAME is only the last part of feature/login.
	ref := strings.TrimPrefix(env("BUILD_SOURCEBRANCH"), "refs/heads/")
	ref = strings.TrimPrefix(ref, "refs/tags/")
	collection := cmp.Or(env("SYSTEM_COLLECTIONURI"), env("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"))
	project := link(collection, "/", strings.ReplaceAll(env("SYSTEM_TEAMPROJECT"), " ", "%20"))
	return ciRun{
		repository: env("BUILD_REPOSITORY_URI"),
		commit:     env("BUILD_SOURCEVERSION"),
		ref:        cmp.Or(ref, env("BUILD_SOURCEBRANCHNAME")),
		url:        link(project, "/_build/results?buildId=", env("BUILD_BUILDID")),
	}
}

// link joins a URL, and is empty if a part is missing.
func link(base, infix, last string) string {
	if base == "" || last == "" {
		return ""
	}
	return strings.TrimSuffix(base, "/") + infix + last
}

// withoutCredentials cuts up to the "@" before the host, and keeps one in the
// path. A URL parser would miss a password that holds an unescaped "/", and the
// form user:token@host:path.
func withoutCredentials(address string) string {
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme || strings.ContainsAny(scheme, ":@/") {
		return fromHost(address, isSCPHost)
	}
	return scheme + "://" + fromHost(rest, isURLHost)
}

// fromHost drops the start of address, up to one "@" after another, until a host comes first.
func fromHost(address string, isHost func(string) bool) string {
	hadCredentials := false
	for {
		authority, _, _ := strings.Cut(address, "/")
		_, after, hasAt := strings.Cut(address, "@")
		if !hasAt {
			return address
		}
		if !strings.Contains(authority, "@") && isHost(authority) {
			// In user:123/abc@example.com, what looks like a host starts the credentials.
			isPlain := !hadCredentials && strings.Contains(authority, ".") && !strings.Contains(authority, ":")
			if isPlain || !startsWithDomain(address[strings.LastIndexByte(address, '@')+1:]) {
				return address
			}
		}
		address = after
		hadCredentials = true
	}
}

func isURLHost(authority string) bool {
	parsed, err := url.Parse("//" + authority)
	return err == nil && parsed.Hostname() != "" && !strings.HasSuffix(authority, ":")
}

// isSCPHost wants a dot, because host:path could otherwise be user:password.
func isSCPHost(authority string) bool {
	host, _, _ := strings.Cut(authority, ":")
	return strings.Contains(host, ".")
}

func startsWithDomain(address string) bool {
	end := strings.IndexAny(address, ":/")
	if end < 0 {
		return false
	}
	host := address[:end]
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	topLevel := strings.TrimPrefix(path.Ext(host), ".")
	return topLevel != "" && topLevel != "git" && !strings.ContainsAny(topLevel, "0123456789")
}
