package cluster

import (
	"math/rand/v2"
	"net/http"
	"strings"
)

// template is an object with choices, written «a|b|c». An install takes the first of each.
// A choice that starts with ! is one that the cluster may refuse.
type template struct{ path, text string }

var templates = []template{
	{path: "/api/v1/namespaces/NS/secrets/s", text: `
apiVersion: v1
kind: Secret
metadata: {name: s}
type: «Opaque|!example.com/other»
stringData: {user: «ann|bob», «extra: one|extra: two|»}
data: {key: «YQ==|Yg==|!"not base64"»}`},
	{path: "/api/v1/namespaces/NS/configmaps/c", text: `
apiVersion: v1
kind: ConfigMap
metadata:
  name: c
  labels: {«tier: a|tier: b||!tier: 1»}
  annotations: «|{note: x}|{helm.sh/resource-policy: keep}»
data: {a: «one|two|!3», «b: x|»}
«|!typo: 1»`},
	{path: "/apis/rbac.authorization.k8s.io/v1/clusterroles/NS", text: `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS, «|namespace: NS»}
rules: «[{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]|[{apiGroups: [""], resources: [pods], verbs: [get, list]}]|[]»`},
	{path: "/apis/networking.k8s.io/v1/namespaces/NS/networkpolicies/p", text: `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: p}
spec:
  podSelector: {}
  ingress: [{ports: [{port: «80|81»}«|, {port: 53, protocol: UDP}»]}]`},
	{path: "/api/v1/namespaces/NS/services/web", text: `
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  «|clusterIP: ""|!clusterIP: None»
  selector: {app: «web|other»}
  ports: [{name: http, port: «80|8080|!99999», «|targetPort: http|nodePort: null»}«|, {name: admin, port: 90}»]`},
	{path: "/apis/apps/v1/namespaces/NS/deployments/web", text: `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  «replicas: 2|replicas: 3||!replicas: many»
  «|strategy: {}|!strategy: {type: Recreate}»
  selector: {matchLabels: {app: web«|!, more: x»} }
  template:
    metadata: {labels: {app: web, more: x}, «|annotations: {}|annotations: {sum: a}»}
    spec:
      «|hostNetwork: false|automountServiceAccountToken: false»
      containers:
        - name: app
          image: app:«1|2|3»
          «|imagePullPolicy: Always|imagePullPolicy: ""»
          args: «[a]|[a, b]|[]»
          resources: «{requests: {cpu: 0.5} }|{limits: {memory: 1024Mi} }|{}»
          env: [{name: A, value: «x|""»}«|, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name} } }|!, {name: A, value: again}»]
          «|readinessProbe: {httpGet: {port: 80} }»
        «|- {name: side, image: "side:1"}»`},
	{path: "/apis/apps/v1/namespaces/NS/statefulsets/db", text: `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db} }
  template:
    metadata: {labels: {app: db} }
    spec: {containers: [{name: db, image: "db:«1|2»"}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: «1Gi|!2Gi»} } }`},
	{path: "/apis/NS.example.com/v1/namespaces/NS/widgets/w", text: `
apiVersion: NS.example.com/v1
kind: Widget
metadata: {name: w}
spec:
  size: «1|2|!big|!11»
  «color: red|color: green||!colour: red»
  parts: [{name: a}«|, {name: b, count: 2}»]`},
}

const widgetFields = `size: {type: integer, maximum: 10}, color: {type: string, default: grey},
  parts: {type: array, items: {type: object, properties: {name: {type: string}, count: {type: integer, default: 1} } } }`

// edit is a change made outside Helm.
type edit struct{ method, path, body string }

func edits() []edit {
	const (
		deployment = "/apis/apps/v1/namespaces/NS/deployments/web"
		configMap  = "/api/v1/namespaces/NS/configmaps/c"
		custom     = "/apis/NS.example.com/v1/namespaces/NS/widgets/w"
	)
	patches := [][2]string{
		{deployment + "/scale", `{"spec":{"replicas":5}}`},
		{deployment, `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"hotfix"}]}}}}`},
		{deployment, `{"spec":{"template":{"metadata":{"annotations":{"restarted":"now"}}}}}`},
		{deployment + "/status", `{"status":{"replicas":1}}`},
		{configMap, `{"data":{"a":"edited","new":"key"}}`},
		{configMap, `{"data":{"a":null},"metadata":{"labels":{"tier":null}}}`},
		{configMap, `{"metadata":{"annotations":{"helm.sh/resource-policy":"keep"}}}`},
		{"/api/v1/namespaces/NS/secrets/s", `{"data":{"user":"ZXZl"}}`},
		{"/api/v1/namespaces/NS/services/web", `{"spec":{"selector":{"canary":"yes"}}}`},
		{"/apis/networking.k8s.io/v1/namespaces/NS/networkpolicies/p", `{"spec":{"ingress":[{"ports":[{"port":80,"endPort":99}]}]}}`},
		{custom, `{"spec":{"size":7}}`},
		{custom, `{"spec":{"parts":[{"name":"a","count":9}]}}`},
	}
	var all []edit
	for _, patch := range patches {
		all = append(all, edit{method: http.MethodPatch, path: patch[0] + "?fieldManager=operator", body: patch[1]})
	}
	for _, template := range templates {
		all = append(all, edit{method: http.MethodDelete, path: template.path})
	}
	return all
}

// model is a chart that changes at random.
type model struct {
	random *rand.Rand
	// chosen is by template and position.
	chosen  map[[2]int]int
	omitted map[int]bool
}

// next changes some choices, mostly takes back those that may be refused, and returns the manifest.
func (m *model) next(changeRate float64) string {
	var docs []string
	for i, template := range templates {
		if m.random.Float64() < changeRate/2 || m.omitted[i] && m.random.IntN(2) == 0 {
			m.omitted[i] = !m.omitted[i]
		}
		if !m.omitted[i] {
			docs = append(docs, m.fill(i, template.text, changeRate))
		}
	}
	return stream(docs...)
}

func (m *model) fill(index int, text string, changeRate float64) string {
	parts := strings.Split(text, "«")
	for position := 1; position < len(parts); position++ {
		list, rest, _ := strings.Cut(parts[position], "»")
		choices := strings.Split(list, "|")
		key := [2]int{index, position}
		isRisky := func() bool { return strings.HasPrefix(choices[m.chosen[key]], "!") }
		if m.random.Float64() < changeRate {
			m.chosen[key] = m.random.IntN(len(choices))
		}
		if isRisky() && m.random.IntN(3) > 0 {
			m.chosen[key] = 0
		}
		parts[position] = strings.TrimPrefix(choices[m.chosen[key]], "!") + rest
	}
	return strings.Join(parts, "")
}
