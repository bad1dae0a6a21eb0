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
