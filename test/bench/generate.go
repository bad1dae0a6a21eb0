package main

import (
	"fmt"
	"strings"
)

// repeat joins what part gives for 0 to n-1.
func repeat(n int, part func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(part(i))
	}
	return text.String()
}

// numbered repeats a format whose one argument counts from 0 to n-1.
func numbered(n int, format string) string {
	return repeat(n, func(i int) string { return fmt.Sprintf(format, i) })
}

const objectsPerApp = 4

// apps gives the objects of PREFIX-0 and onwards.
func apps(prefix string, n int) string {
	return repeat(n, func(i int) string { return app(prefix, i) })
}

func app(prefix string, i int) string {
	name := fmt.Sprintf("%s-%d", prefix, i)
	metadata := fmt.Sprintf(metadataFormat, name)
	return fmt.Sprintf(appFormat, name, metadata)
}

const metadataFormat = `metadata:
  name: %[1]s
  labels:
    helm.sh/chart: shop-1.4.2
    app.kubernetes.io/name: %[1]s
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.27"
    app.kubernetes.io/managed-by: Helm`

const appFormat = `---
apiVersion: v1
kind: ConfigMap
%[2]s
data:
  LOG_LEVEL: info
  nginx.conf: |
    server {
      listen 8080;
      location / { proxy_pass http://%[1]s; }
    }
---
apiVersion: v1
kind: Secret
%[2]s
data:
  password: bm90LWEtcmVhbC1wYXNzd29yZA==
---
apiVersion: v1
kind: Service
%[2]s
spec:
  selector:
    app.kubernetes.io/name: %[1]s
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
%[2]s
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: %[1]s
  template:
    metadata:
      labels:
        app.kubernetes.io/name: %[1]s
    spec:
      securityContext:
        runAsNonRoot: true
      containers:
        - name: web
          image: "docker.io/library/nginx:1.27"
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: %[1]s
            - secretRef:
                name: %[1]s
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
          resources: {}
`

// asRendered gives each document the comment with which Helm marks what it has rendered.
func asRendered(stream string) string {
	return strings.ReplaceAll(stream, "---\n", "---\n# Source: shop/templates/all.yaml\n")
}

func crds(n, size int) string {
	return repeat(n, func(i int) string { return crd(i, size) })
}

// crd gives a definition of about that size. Such schemas are the bulk of large charts.
func crd(i, size int) string {
	return fmt.Sprintf(crdFormat, i) + numbered(size/len(propertyFormat), propertyFormat)
}

const crdFormat = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widget%[1]ds.example.com
spec:
  group: example.com
  names:
    kind: Widget%[1]d
    plural: widget%[1]ds
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
`

const propertyFormat = `            field%[1]d:
              description: |-
                Field%[1]d selects a key of a Secret in the widget's namespace. The Secret must
                exist before the widget is created, and is read again whenever it changes.
              properties:
                key:
                  description: The key of the Secret to select from. Must be a valid key.
                  type: string
                optional:
                  type: boolean
              required:
                - key
              type: object
`

// configMap gives one with a line for each entry.
func configMap(name, entries string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n" + entries
}

const valuesSectionFormat = `
component%d:
  # -- How many pods to run
  replicas: 2
  image:
    # -- Where the image comes from
    repository: docker.io/library/nginx
    tag: "1.27"
  # -- Extra arguments for the container
  extraArgs: []
`

// chartShape says how much a generated chart holds.
type chartShape struct {
	name string
	apps int
	// crdTemplates and crdsFolder count the definitions in templates/ and in crds/.
	crdTemplates, crdsFolder int
}

func (s chartShape) generate() files {
	const crdSize = 300_000
	content := files{
		"Chart.yaml":  "apiVersion: v2\nname: " + s.name + "\nversion: 1.0.0\n",
		"values.yaml": "nameOverride: \"\"\n" + numbered(20*s.apps, valuesSectionFormat),
	}
	for i := range s.apps {
		content[fmt.Sprintf("templates/app-%d.yaml", i)] = app("{{ .Release.Name }}", i)
	}
	for i := range s.crdTemplates {
		content[fmt.Sprintf("templates/crd-%d.yaml", i)] = crd(i, crdSize)
	}
	for i := range s.crdsFolder {
		content[fmt.Sprintf("crds/crd-%d.yaml", i)] = crd(s.crdTemplates+i, crdSize)
	}
	return content
}
