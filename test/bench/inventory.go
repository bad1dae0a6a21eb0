package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// inventory counts what a stream holds, so that the checks know how much work
// to expect. It is taken with Kubernetes' own reader and none of helm-stamp's code.
type inventory struct {
	size  int64
	hooks int
	// These leave out hooks, which Helm 3 hides from a post-renderer.
	objects, workloads, deployments int
	// withoutResources counts the workloads whose first container sets none.
	withoutResources int
	// images are those of all containers, as written, sorted and unique.
	images []string
}

var podSpecPaths = map[string][]string{
	"Deployment":  {"spec", "template", "spec"},
	"StatefulSet": {"spec", "template", "spec"},
	"DaemonSet":   {"spec", "template", "spec"},
	"Job":         {"spec", "template", "spec"},
	"CronJob":     {"spec", "jobTemplate", "spec", "template", "spec"},
}

func takeInventory(text string) (inventory, error) {
	found := inventory{size: int64(len(text))}
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return inventory{}, err
		}
		if err := found.count(&object); err != nil {
			return inventory{}, fmt.Errorf("%s/%s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	if found.objects == 0 {
		return inventory{}, errors.New("it holds no objects")
	}
	slices.Sort(found.images)
	found.images = slices.Compact(found.images)
	return found, nil
}

func (in *inventory) count(object *unstructured.Unstructured) error {
	if object.GetName() == "" {
		return nil
	}
	pod, err := podSpec(object)
	if err != nil {
		return err
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		in.images = append(in.images, container.Image)
	}
	if object.GetAnnotations()["helm.sh/hook"] != "" {
		in.hooks++
		return nil
	}

	in.objects++
	if len(pod.Containers) == 0 {
		return nil
	}
	in.workloads++
	if object.GetKind() == "Deployment" {
		in.deployments++
	}
	resources := pod.Containers[0].Resources
	if len(resources.Requests) == 0 && len(resources.Limits) == 0 {
		in.withoutResources++
	}
	return nil
}

// podSpec returns an empty spec for an object that is no workload.
func podSpec(object *unstructured.Unstructured) (corev1.PodSpec, error) {
	var pod corev1.PodSpec
	path, isWorkload := podSpecPaths[object.GetKind()]
	if !isWorkload {
		return pod, nil
	}
	fields, _, err := unstructured.NestedMap(object.Object, path...)
	if err != nil {
		return pod, err
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod)
	return pod, err
}

// title describes the input of this name, for the head of a column.
func (in inventory) title(name string) string {
	return fmt.Sprintf("%s, %d objects, %s", name, in.objects+in.hooks, formatSize(in.size))
}
