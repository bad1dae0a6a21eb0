// Package e2e runs the scenarios in testdata with the real Helms, helmfile and API server.
package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-stamp/helm-stamp/internal/yamltest"
	"github.com/helm-stamp/helm-stamp/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// TestFilter runs the scenarios that need no helm.
func TestFilter(t *testing.T) { runScripts(t, "filter", testenv.Helm{}, nil) }

func TestHelm(t *testing.T) {
	for _, helm := range testenv.Helms(t) {
		t.Run(helm.String(), func(t *testing.T) { runScripts(t, "helm", helm, nil) })
	}
}

func TestCluster(t *testing.T) {
	testenv.Tool(t, "helmfile")
	cluster := testenv.Cluster(t)
	for _, helm := range testenv.Helms(t) {
		t.Run(helm.String(), func(t *testing.T) { runScripts(t, "cluster", helm, cluster) })
	}
}

// runScripts gives each script $ROOT, the repository, and $NS, a namespace of its own.
func runScripts(t *testing.T, dir string, helm testenv.Helm, cluster *testenv.APIServer) {
	t.Helper()
	binary := testenv.Binary(t)
	root, err := testenv.Root()
	if err != nil {
		t.Fatal(err)
	}
	helmDiff, err := testenv.FindHelmDiff()
	if err != nil {
		t.Fatal(err)
	}
	helms, _ := testenv.FindHelms()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", dir),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) (err error) {
			home := filepath.Join(env.WorkDir, ".home")
			vars, err := testenv.Isolate(home, filepath.Dir(binary))
			if helm.Path != "" {
				vars = testenv.Environ(home, helm)
			}
			namespace := helm.String() + "-" + strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")
			env.Vars = slices.Concat(env.Vars, vars, []string{"ROOT=" + root, "NS=" + namespace, "HELM_DIFF=" + helmDiff, "STAMP=" + binary, "HELM=" + helm.Path})
			env.Setenv("DOWN", testenv.DownServer())
			for _, other := range helms {
				env.Setenv(strings.ToUpper(other.String()), other.Path)
			}
			if cluster != nil && err == nil {
				env.Vars = append(env.Vars, cluster.Env(), "CONTEXT="+cluster.Context, "FORBIDDEN="+cluster.ForbiddenContext)
				_, _, err = cluster.Request("POST", "/api/v1/namespaces", []byte(`{"metadata": {"name": "`+namespace+`"}}`))
			}
			return err
		},
		Condition: func(name string) (bool, error) {
			holds, known := map[string]bool{"helm3": helm.Major == 3, "helm4": helm.Major == 4, "helmdiff": helmDiff != "", "root": os.Geteuid() == 0}[name]
			if !known {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return holds, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "stamped": stamped, "notemp": notemp, "serve": serve, "renderer": renderer(helm), "live": live(cluster),
			"patch": patch(cluster), "chown": chown,
		},
	})
}

// exits CODE PROGRAM ARG... is exec for one exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, code := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err, code = nil, exit.ExitCode()
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// stamped PLAIN STAMPED checks that Kubernetes reads the second stream as the
// first, with the label team=payments on every object, in any order.
func stamped(ts *testscript.TestScript, _ bool, args []string) {
	var sides [2][]string
	for i := range sides {
		objects, err := yamltest.Read([]byte(ts.ReadFile(args[i])))
		ts.Check(err)
		for _, o := range objects {
			if i == 0 {
				yamltest.Set(o, "payments", "metadata", "labels", "team")
			}
			text, err := json.Marshal(o)
			ts.Check(err)
			sides[i] = append(sides[i], string(text))
		}
		slices.Sort(sides[i])
	}
	if diff := gocmp.Diff(sides[0], sides[1]); diff != "" || len(sides[0]) == 0 {
		ts.Fatalf("%d objects: %s", len(sides[0]), diff)
	}
}

// notemp checks that no temporary file is left.
func notemp(ts *testscript.TestScript, _ bool, _ []string) {
	entries, err := os.ReadDir(ts.Getenv("TMPDIR"))
	ts.Check(err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "chartify") { // helmfile leaves those
			ts.Fatalf("left in TMPDIR: %s", entry.Name())
		}
	}
}

// serve DIR serves a folder on loopback, at $URL. DIR.log gets each path and the user who asked.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	log, err := os.Create(dir + ".log")
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		_, _ = fmt.Fprintln(log, r.URL.Path, user)
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		server.Close()
		_ = log.Close()
	})
	ts.Setenv("URL", server.URL)
}

// chown USER-ID PATH gives a file to another user.
func chown(ts *testscript.TestScript, _ bool, args []string) {
	id, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.Chown(ts.MkAbs(args[1]), id, id))
}

// renderer SCRIPT makes a shell script this Helm's post-renderer $RENDERER.
func renderer(helm testenv.Helm) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		script := ts.MkAbs(args[0])
		ts.Check(os.Chmod(script, 0o755))
		ts.Setenv("RENDERER", script)
		if helm.Major < 4 {
			return
		}
		dir := filepath.Join(ts.Getenv("HELM_PLUGINS"), "theirs")
		ts.Check(os.MkdirAll(dir, 0o755))
		ts.Check(os.WriteFile(filepath.Join(dir, "plugin.yaml"), fmt.Appendf(nil,
			"{apiVersion: v1, type: postrenderer/v1, name: theirs, version: 1.0.0, runtime: subprocess, runtimeConfig: {platformCommand: [{command: %q}]}}", script), 0o644))
		ts.Setenv("RENDERER", "theirs")
	}
}

// live RESOURCE NAME prints an object as JSON. It fails if there is none.
func live(cluster *testenv.APIServer) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, absent bool, args []string) {
		status, body, err := cluster.Request(http.MethodGet, objectPath(ts, args[0], args[1]), nil)
		ts.Check(err)
		if (status == http.StatusOK) == absent {
			ts.Fatalf("%d %s", status, body)
		}
		_, _ = ts.Stdout().Write(body)
	}
}

// patch RESOURCE NAME JSON changes an object behind Helm's back.
func patch(cluster *testenv.APIServer) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		status, body, err := cluster.Request(http.MethodPatch, objectPath(ts, args[0], args[1]), []byte(args[2]))
		ts.Check(err)
		if status != http.StatusOK {
			ts.Fatalf("%d %s", status, body)
		}
	}
}

// objectPath takes [GROUP/VERSION/]RESOURCE for one in $NS, or a whole path.
func objectPath(ts *testscript.TestScript, resource, name string) string {
	if strings.HasPrefix(resource, "/") {
		return resource + "/" + name
	}
	api, resource := filepath.Split(resource)
	if api != "" {
		api = "/apis/" + api
	}
	return cmp.Or(api, "/api/v1/") + "namespaces/" + ts.Getenv("NS") + "/" + resource + "/" + name
}
