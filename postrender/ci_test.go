package postrender_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-stamp/helm-stamp/postrender"
)

func TestCIAnnotations(t *testing.T) {
	for env, want := range map[string]string{
		"CI=true GIT_COMMIT=abc": "",
		"GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://git.example.com GITHUB_REPOSITORY=a/b GITHUB_SHA=abc GITHUB_REF_NAME=main GITHUB_RUN_ID=7":                                                                 "https://git.example.com/a/b abc main https://git.example.com/a/b/actions/runs/7",
		"GITLAB_CI=true CI_REPOSITORY_URL=https://ci:hunter2@example.com/a.git CI_COMMIT_SHA=abc CI_COMMIT_REF_NAME=main CI_PIPELINE_URL=https://example.com/p/7":                                                 "https://example.com/a.git abc main https://example.com/p/7",
		"JENKINS_URL=x GIT_URL=https://u:hun/ter@2@example.com/a.git?token=x GIT_COMMIT=abc GIT_BRANCH=main BUILD_URL=https://u:p@ci.example.com/7/":                                                              "https://example.com/a.git abc main https://ci.example.com/7/",
		"TF_BUILD=True BUILD_REPOSITORY_URI=https://org@example.com/a BUILD_SOURCEVERSION=abc BUILD_SOURCEBRANCH=refs/heads/f/x SYSTEM_COLLECTIONURI=https://example.com/o/ SYSTEM_TEAMPROJECT=p BUILD_BUILDID=7": "https://example.com/a abc f/x https://example.com/o/p/_build/results?buildId=7",
	} {
		wanted := postrender.Annotations{}
		for i, value := range strings.Fields(want) {
			wanted["helm-stamp/"+[]string{"repository", "commit", "ref", "run-url"}[i]] = value
		}
		if diff := cmp.Diff(wanted, postrender.CIAnnotations(environment(strings.Fields(env)).Lookup)); diff != "" {
			t.Errorf("%s: %s", env, diff)
		}
	}
}

func TestCIURLsLoseOnlyTheirCredentials(t *testing.T) {
	for given, want := range map[string]string{
		"https://example.com/team@corp.com/a.git": "https://example.com/team@corp.com/a.git",
		"https://example.com/@team/a":             "https://example.com/@team/a",
		"http://jenkins:8080/job/a@2/7/":          "http://jenkins:8080/job/a@2/7/",
		"https://u:p@example.com/job/a@v1.2/7":    "https://example.com/job/a@v1.2/7",
		"https://u:123/abc@example.com/a":         "https://example.com/a",
		"https://u:p@s.s/word@example.com/a":      "https://example.com/a",
		"https://tok/en@example.com/a":            "https://example.com/a",
		"https://u:/p@gitea/a":                    "https://gitea/a",
		"https://u:p?q#r@example.com/a":           "https://example.com/a",
		"https://u.v?q@example.com/a":             "https://example.com/a",
		"git@example.com:a/b@c.git":               "example.com:a/b@c.git",
		"u:tok/en@example.com:a.git":              "example.com:a.git",
	} {
		facts := postrender.CIAnnotations(environment{"JENKINS_URL=x", "GIT_URL=" + given, "BUILD_URL=" + given}.Lookup)
		if facts["helm-stamp/repository"] != want || facts["helm-stamp/run-url"] != want {
			t.Errorf("%s: got %v", given, facts)
		}
	}
}
