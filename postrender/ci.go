package postrender

import (
	"cmp"
	"regexp"
	"strings"
)

// CIAnnotations describes the CI run in the environment: GitHub Actions,
// GitLab, Jenkins or Azure Pipelines. It is empty anywhere else.
func CIAnnotations(lookupEnv func(string) (string, bool)) Annotations {
	env := func(name string) string {
		value, _ := lookupEnv(name)
		return value
	}
	var repository, commit, ref, run string
	switch {
	case env("GITHUB_ACTIONS") == "true":
		repository = link(cmp.Or(env("GITHUB_SERVER_URL"), "https://github.com"), "/", env("GITHUB_REPOSITORY"))
		commit, ref = env("GITHUB_SHA"), cmp.Or(env("GITHUB_HEAD_REF"), env("GITHUB_REF_NAME"), env("GITHUB_REF"))
		run = link(repository, "/actions/runs/", env("GITHUB_RUN_ID"))
	case env("GITLAB_CI") == "true":
		repository = cmp.Or(env("CI_PROJECT_URL"), env("CI_REPOSITORY_URL"))
		commit, ref = env("CI_COMMIT_SHA"), env("CI_COMMIT_REF_NAME")
		run = cmp.Or(env("CI_PIPELINE_URL"), env("CI_JOB_URL"))
	case strings.EqualFold(env("TF_BUILD"), "true"):
		repository, commit = env("BUILD_REPOSITORY_URI"), env("BUILD_SOURCEVERSION")
		// BUILD_SOURCEBRANCHNAME is only the last part of feature/login.
		ref = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(env("BUILD_SOURCEBRANCH"), "refs/heads/"), "refs/tags/"), env("BUILD_SOURCEBRANCHNAME"))
		project := link(cmp.Or(env("SYSTEM_COLLECTIONURI"), env("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI")), "/", strings.ReplaceAll(env("SYSTEM_TEAMPROJECT"), " ", "%20"))
		run = link(project, "/_build/results?buildId=", env("BUILD_BUILDID"))
	case env("JENKINS_URL") != "" || env("JENKINS_HOME") != "":
		repository, commit = env("GIT_URL"), env("GIT_COMMIT")
		ref, run = cmp.Or(env("BRANCH_NAME"), env("GIT_BRANCH")), env("BUILD_URL")
	}
	repository, _, _ = strings.Cut(withoutCredentials(repository), "?") // a query may hold a token
	facts := Annotations{}
	for name, value := range map[string]string{"repository": repository, "commit": commit, "ref": ref, "run-url": withoutCredentials(run)} {
		if value != "" {
			facts["helm-stamp/"+name] = value
		}
	}
	return facts
}

// link joins a URL, and is empty if a part is missing.
func link(base, infix, last string) string {
	if base == "" || last == "" {
		return ""
	}
	return strings.TrimSuffix(base, "/") + infix + last
}

// withoutCredentials cuts up to the last "@". A URL parser would miss a
// password that holds an unescaped "/", and the form user:token@host:path.
func withoutCredentials(url string) string {
	if !strings.Contains(url, "@") {
		return url
	}
	return regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*://)?.*@`).ReplaceAllString(url, "$1")
}
