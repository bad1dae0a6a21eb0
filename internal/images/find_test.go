package images_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/internal/images"
	"github.com/helm-stamp/helm-stamp/internal/manifest"
	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

var digest = "@sha256:" + strings.Repeat("a", 64)

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func inPod(container string) string {
	return "{apiVersion: v1, kind: Pod, spec: {containers: [{" + container + "}]}}"
}

func inArgs(args ...string) string {
	for i := range args {
		args[i] = quote(args[i])
	}
	return inPod("args: [" + strings.Join(args, ", ") + "]")
}

func inEnv(name, value string) string {
	return inPod("env: [{name: " + name + ", value: " + quote(value) + "}]")
}

func inConfig(text string) string {
	return "{apiVersion: v1, kind: ConfigMap, data: {file: " + quote(text) + "}}"
}

func inCustom(spec string) string { return "{apiVersion: example.com/v1, kind: A, spec: " + spec + "}" }

// finds gives, for each object, the images in it. The cases are model-labelled.
func finds() map[string]string {
	return map[string]string{
		inPod("image: nginx"):                 "nginx",
		inPod(`image: "quay.io/a/b:{{tag}}"`): "quay.io/a/b:{{tag}}",
		"{apiVersion: v1, kind: Pod, spec: {volumes: [{image: {reference: a/b}}]}}": "a/b",

		inArgs("--executor-image", "a/b:1"):                                                      "a/b:1",
		inArgs("--image=bitnami/kubectl"):                                                        "bitnami/kubectl",
		inArgs("--reloader=quay.io/a/b:main"):                                                    "quay.io/a/b:main",
		inArgs("--helper=corp.example.com/a/b:v1.2"):                                             "corp.example.com/a/b:v1.2",
		inArgs("--helper=a/b" + digest):                                                          "a/b" + digest,
		inArgs("--images=a:1,b:2"):                                                               "a:1 b:2",
		inArgs("sh", "-c", "run --image postgres:16 --rm"):                                       "postgres:16",
		inArgs("--image=quay.io/a/b:$(TAG)"):                                                     "quay.io/a/b",
		inPod("image: corp.test/a, args: [--helper=corp.test/b:main, --other=else.test/b:main]"): "corp.test/a corp.test/b:main",
		inEnv("AGENT_INJECT_VAULT_IMAGE", "hashicorp/vault:1.2"):                                 "hashicorp/vault:1.2",
		inEnv("RELATED_IMAGE_DB", "quay.io/a/b"):                                                 "quay.io/a/b",
		inEnv("KAFKA_IMAGES", "4.1=a/kafka:4.1\n4.2=a/kafka:4.2\n"):                              "a/kafka:4.1 a/kafka:4.2",
		inPod("env: [{name: IMAGE_REGISTRY, value: quay.io}, {name: A_IMAGE, value: 'a/b:1'}]"):  "quay.io",

		inConfig("registry.k8s.io/a/b:v1"):                                       "registry.k8s.io/a/b:v1",
		inConfig("natsImage: nats:2.10\r\nport: 1\r\n"):                          "nats:2.10",
		inConfig("images:\n  - a:1\n  - b:2\nhosts:\n  - c:3\n"):                 "a:1 b:2",
		inConfig(`helper_image = "a/b:1"`):                                       "a/b:1",
		inConfig(`{"image":"a/b:1","raw":"{\"image\":\"c:2\"}\nquay.io/d/e:3"}`): "a/b:1 c:2 quay.io/d/e:3",
		inConfig("containers:\n- name: a\n  image: busybox\n"):                   "busybox",
		inConfig("image:\n  repository: a/b\n  tag: v1\n"):                       "a/b",
		inConfig("image:\n  registry: quay.io\n  repository: a/b\n"):             "quay.io",
		inConfig("container-registry: docker.elastic.co"):                        "docker.elastic.co",

		inConfig("proxy:\n  image:\n    pullPolicy: Always\n    name: corp.test/a/b\n  name: c/d\n"): "corp.test/a/b",
		inConfig("images:\n  api: a/b:main\n  tag: v1.2\nother: c/d:main\n"):                         "a/b:main",
		inConfig("worker_container_repository = a/b\n"):                                              "a/b",

		inCustom("{images: ['quay.io/a/old=quay.io/a/new:1']}"):                             "quay.io/a/new:1",
		inCustom("{image: grafana/grafana}"):                                                "grafana/grafana",
		inCustom("{images: {api: 'a/b:1', web: 'c:main', pullPolicy: Always}}"):             "a/b:1 c:main",
		inCustom("{image: {repo: a/b, tag: v1}}"):                                           "a/b:v1",
		inCustom("{agent: {repository: quay.io/a/b, tag: v1}}"):                             "quay.io/a/b:v1",
		inCustom("{image: 'a/b:1'}"):                                                        "a/b:1",
		inCustom("{imageName: 'postgres:16'}"):                                              "postgres:16",
		inCustom("{image: 'app:1234'}"):                                                     "app:1234",
		inCustom("{global: {image: {registry: quay.io}}, web: {image: {repository: a/b}}}"): "quay.io",
		inCustom("{baseImage: quay.io/a/b}"):                                                "quay.io/a/b",
		inCustom("{templates: [{container: {image: busybox}}]}"):                            "busybox",
		inCustom("{image: redis, imagePullPolicy: Always}"):                                 "redis",
		inCustom("{image: {repository: a/b, tag: 1.20}}"):                                   "a/b:1.20",
		inCustom("{image: {registry: quay.io, name: a/b}}"):                                 "quay.io/a/b",
		inCustom("{params: [{name: builder-image, value: 'a/b:1'}]}"):                       "a/b:1",
	}
}

// holdNone are objects with text that is like an image, and is none.
func holdNone() []string {
	return []string{
		inPod("image: $(IMAGE)"),
		"{apiVersion: a.test/v1, kind: A, spec: {image: {repository: 0}, sidecar: {image: {repository: true}}}}",
		inArgs("--redis=redis:6379", "--cache-image=redis:6379", "--upstream=db.example.com:5432", "--backend=ns/web:8080"),
		inArgs("--taint=example.com/gpu:NoSchedule", "--selector=kubernetes.io/os:linux", "--limit=nvidia.com/gpu:1"),
		inArgs("https://quay.io/a/b:1", "oci://ghcr.io/a/chart:1.2.3", "--chart=ghcr.io/a/chart:1.2.3", "https://a.test/?image=quay.io/a/b:1"),
		inArgs("--pull-image=true", "--image=$(REGISTRY)/a/b:1", "--allow-image=quay.io/a/*", "github.com/a/b:v1.2.3", "--registry=txt"),
		inArgs("user:secret@db.example.com/app:1.0", "nfs.example.com:/export:1.0", "--image-size=16:9", "HTTP/1.1"),
		inArgs("app.kubernetes.io/version:v1.0", "org.apache/lib:1.2.3", "db.example.com:5432/app:1.0", "--model=registry.ollama.ai/library/a:8b"),
		inEnv("IMAGE_TAG", "v1.2"+digest),
		inEnv("IMAGE_TAG", "stable"+digest),
		inEnv("BACKGROUND_IMAGE", "themes/dark"),
		inCustom("{images: [{name: quay.io/a/b, newTag: v1}], chart: {repository: ghcr.io/a/b, tag: v1}}"),
		inConfig("images:\n  - name: quay.io/a/b\n    newTag: v1\n"),
		"{apiVersion: compute.example.com/v1, kind: Instance, spec: {image: debian-cloud/debian-12}}",
		inEnv("IMAGE_CACHE", "redis:6379"),
		inEnv("IMAGE_PROVIDER_HOST", "image-provider.shop.svc:80"),
		inEnv("LOGO_IMAGE", "example.com/logo.png"),
		inEnv("DEFAULT_IMAGE", "image/png"),
		inConfig("# image: quay.io/a/b:1\ndefaultRegistry: docker.io\nhub: jupyter.example.com\n"),
		inConfig("containers:\n- image: {{ annotation .Meta `a/b` }}\n- image: \"{{ .Image }}\"\n- image: auto\n- image: *shared\n- image:\n    name: a\n"),
		inConfig("the image is from example.com/a, see docs/readme"),
		inCustom("{image: ubuntu-24.04, disk: {image: debian-cloud/debian-12}, os: {image: {name: ubuntu, version: '24.04'}}}"),
		inCustom("{template: {metadata: {annotations: {image: 'quay.io/a/b:1'}}}, secret: {kind: Secret, stringData: {image: 'quay.io/a/b:1'}}}"),
		"{apiVersion: v1, kind: Secret, stringData: {image: 'quay.io/a/b:1'}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {image: 'quay.io/a/b:1'}}}",
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {containers: [{image: 'quay.io/a/b:1'}]}}",
	}
}

func parse(t *testing.T, text string) *manifest.Object {
	t.Helper()
	objects, err := manifest.Objects([]byte(text))
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return objects[0]
}

func found(o *manifest.Object) string {
	var names []string
	for _, site := range images.Find(o) {
		names = append(names, site.String())
	}
	return strings.Join(names, " ")
}

func TestFind(t *testing.T) {
	cases := finds()
	for _, text := range holdNone() {
		cases[text] = ""
	}
	for text, want := range cases {
		if got := found(parse(t, text)); got != want {
			t.Errorf("%s\n got %q\nwant %q", text, got, want)
		}
	}
}

// move returns the full names that o's images have after a move to a mirror.
func move(o *manifest.Object) []string {
	sites := images.Find(o)
	var names []string
	for i := range sites {
		sites[i].Name = "mirror.example.com/" + strings.ReplaceAll(sites[i].FullName(), ":", "-")
		names = append(names, sites[i].FullName())
	}
	o.Node = images.Rewrite(o.Node, sites)
	return names
}

func TestMovedImagesAreFoundAgain(t *testing.T) {
	for text := range finds() {
		o := parse(t, text)
		want := move(o)
		var got []string
		for _, site := range images.Find(o) {
			got = append(got, site.FullName())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", text, got, want)
		}
	}
}

// A site must be exactly the text of its image, so that writing it back changes nothing.
func FuzzFind(f *testing.F) {
	for text := range finds() {
		f.Add(text)
	}
	for _, text := range holdNone() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, stream := range []string{text, inConfig(text)} {
			objects, _ := manifest.Objects([]byte(stream))
			for _, o := range objects {
				if again := images.Rewrite(o.Node, images.Find(o)); !yamledit.Equal(again, o.Node) {
					t.Fatalf("%s became %s", yamledit.JSON(o.Node), yamledit.JSON(again))
				}
				move(o)
			}
		}
	})
}
