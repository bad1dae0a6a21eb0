package postrender

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-stamp/helm-stamp/internal/yamledit"
)

// resourceConflict judges a default for one request or limit of spec: a container, or the pod itself.
func (s site) resourceConflict(pod, spec *yamledit.Node, l *leaf) string {
	if len(l.keys) != 3 {
		return ""
	}
	name := l.keys[2]
	request, hasRequest := quantityOf(spec, "requests", name)
	limit, hasLimit := quantityOf(spec, "limits", name)
	mustBeExact := strings.Contains(name, "/") || strings.HasPrefix(name, "hugepages-")
	switch {
	case hasRequest && hasLimit && request.Cmp(limit) > 0:
		return "the request would be above the limit"
	case mustBeExact && hasRequest && request.Cmp(limit) != 0:
		return "the request of this resource must equal its limit"
	case s.list != "" && s.budgets(pod, name):
		return "the pod has one budget for all its containers"
	case s.list == "" && containersExceed(pod, name):
		return "the containers ask for more"
	}
	return ""
}

// budgets reports whether the chart or a patch gave the pod as a whole a request or limit for a resource.
func (o *object) budgets(pod *yamledit.Node, name string) bool {
	for _, side := range []string{"requests", "limits"} {
		if value := yamledit.Get(pod, "resources", side, name); !isUnset(value) && !o.isDefault(value) {
			return true
		}
	}
	return false
}

// containersExceed reports whether the containers need more of a resource than the pod as a whole has.
func containersExceed(pod *yamledit.Node, name string) bool {
	podLimit, isLimited := quantityOf(pod, "limits", name)
	budget, hasRequest := quantityOf(pod, "requests", name)
	if !hasRequest {
		budget = podLimit
	}
	var total resource.Quantity
	for _, container := range containersOf(pod) {
		limit, _ := quantityOf(container, "limits", name)
		if isLimited && limit.Cmp(podLimit) > 0 {
			return true
		}
		request, stated := quantityOf(container, "requests", name)
		if !stated {
			request = limit // as Kubernetes fills it in
		}
		total.Add(request)
	}
	return total.Cmp(budget) > 0
}

// quantityOf returns zero and false if spec has no such request or limit.
func quantityOf(spec *yamledit.Node, side, name string) (resource.Quantity, bool) {
	text := yamledit.Text(yamledit.Get(spec, "resources", side, name))
	// The parser would spend hours on 1e999999999.
	if exponent := strings.IndexAny(text, "eE"); text == "" || exponent >= 0 && len(text)-exponent > len("e+100") {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}
