package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// release is a release in the benchmark's cluster. Nothing is deployed until a case needs it.
type release struct {
	bench   *bench
	cluster *testenv.APIServer
	// helm reaches the cluster.
	helm      helm
	name      string
	namespace string
	chart     chart
	state     deployState
}

// deployState remembers what was deployed last, so that no case repeats a deploy that it can use.
type deployState struct {
	// tried is true after any deploy, since even one that failed may leave something to uninstall.
	tried bool
	last  *command
}

// ensure calls deploy, unless the last deploy succeeded and was by the same command.
func (s *deployState) ensure(by *command, deploy func() error) error {
	if s.last == by {
		return nil
	}
	s.tried = true
	s.last = nil
	if err := deploy(); err != nil {
		return err
	}
	s.last = by
	return nil
}

// eachRelease visits a release of each chart on each Helm.
func (b *bench) eachRelease(visit func(*release) error) error {
	cluster, err := testenv.StartCluster()
	if err != nil {
		return err
	}
	return b.eachChart(func(c chart) error {
		err := b.eachHelm(func(h helm) error {
			r := &release{
				bench:     b,
				cluster:   cluster,
				helm:      h.withEnv(cluster.Env()),
				name:      releaseName,
				namespace: namespaceOf(c),
				chart:     c,
			}
			err := visit(r)
			if !r.state.tried {
				return err
			}
			return errors.Join(err, r.uninstall())
		})
		return errors.Join(err, b.removeCRDs(cluster))
	})
}

// namespaceOf is the same on both Helms, or the second could not adopt what the first has kept.
func namespaceOf(c chart) string { return "bench-" + strings.ToLower(c.name) }

// upgrade deploys the chart. It skips any hooks, because nothing in the cluster would ever finish a Job.
func (r *release) upgrade(h helm, program string) *command {
	upgrade := h.command(program, "upgrade", "--install", r.name, r.chart.dir, "--namespace="+r.namespace, "--create-namespace")
	if r.chart.hooks > 0 {
		return upgrade.with("--no-hooks")
	}
	return upgrade
}

// diff compares the release with a chart, by a program that stands where helm does.
func (r *release) diff(h helm, c chart, program ...string) *command {
	args := []string{"diff", "upgrade", r.name, c.dir, "--namespace=" + r.namespace, "--reset-values", "--detailed-exitcode"}
	return h.command(slices.Concat(program, args)...)
}

func (r *release) storedManifest() ([]byte, error) {
	return r.helm.command("helm", "get", "manifest", r.name, "--namespace="+r.namespace).output(r.bench)
}

func (r *release) deployWith(deploy *command) error {
	return r.state.ensure(deploy, func() error {
		_, err := deploy.output(r.bench)
		return err
	})
}

// after returns the job, to be run only on the release as the deploy leaves it.
func (r *release) after(deploy, job *command) *command {
	prepared := *job
	prepared.before = func() error { return r.deployWith(deploy) }
	return &prepared
}

// afterDrift is after, with one of the release's objects deleted from the cluster.
func (r *release) afterDrift(deploy, job *command) *command {
	prepared := *job
	prepared.before = func() error {
		if err := r.deployWith(deploy); err != nil {
			return err
		}
		_, err := request(r.cluster, http.MethodDelete, "/api/v1/namespaces/"+r.namespace+"/configmaps/"+driftName)
		return err
	}
	return &prepared
}

func (r *release) uninstall() error {
	_, err := r.helm.command("helm", "uninstall", r.name, "--namespace="+r.namespace, "--no-hooks", "--ignore-not-found").output(r.bench)
	return err
}

// removeCRDs keeps one chart's definitions from slowing the cases of the next.
func (b *bench) removeCRDs(cluster *testenv.APIServer) error {
	const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	if _, err := request(cluster, http.MethodDelete, path); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(b.ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		list, err := request(cluster, http.MethodGet, path+"?limit=1")
		return bytes.Contains(list, []byte(`"items":[]`)), err
	})
}

// request accepts "not found", since what is to be deleted may be gone already.
func request(cluster *testenv.APIServer, method, path string) ([]byte, error) {
	status, body, err := cluster.Request(method, path, nil)
	if err == nil && status >= http.StatusMultipleChoices && status != http.StatusNotFound {
		err = fmt.Errorf("%s %s: status %d: %.500s", method, path, status, body)
	}
	return body, err
}

// kubeconfigVia returns the variable that makes Helm reach the cluster at another address.
func (b *bench) kubeconfigVia(cluster *testenv.APIServer, address string) (string, error) {
	direct, err := os.ReadFile(cluster.Kubeconfig)
	if err != nil {
		return "", err
	}
	if !bytes.Contains(direct, []byte(cluster.URL)) {
		return "", fmt.Errorf("%s does not name %s", cluster.Kubeconfig, cluster.URL)
	}
	path, err := b.file("kubeconfig", strings.ReplaceAll(string(direct), cluster.URL, "https://"+address))
	if err != nil {
		return "", err
	}
	// Helm warns of a kubeconfig that others can read.
	return "KUBECONFIG=" + path, os.Chmod(path, 0o600)
}
