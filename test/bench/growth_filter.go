package main

import "fmt"

var filterShapes = []shape{
	{name: "Stamps on a 50 MB stream", size: 100, generate: largeStream},
	{name: "Stamps on 50,000 small objects", size: 50_000, generate: smallObjects},
	{name: "Stamps on one 20 MB document", size: 20_000_000, generate: largeDocument},
	{name: "Stamps on a 20 MB List of 250,000 objects", size: 250_000, generate: longList},
	{name: "1,000 rules on 400 objects", size: 1000, generate: manyRules},
	{name: "1,000 stamps on one map, in 20 Deployments", size: 1000, generate: stampsOnOneMap},
	{name: "One `podLabels` rule on 5,000 workloads whose selectors use that key", size: 5000, generate: selectedWorkloads},
	{name: "One patch of 20,000 keys", size: 20_000, generate: patchOfKeys},
	{name: "One patch of 5,000 variables", size: 5000, generate: patchOfVariables},
	{name: "The policy on 5,000 workloads", size: 5000, generate: policyOnWorkloads},
	{name: "`list-images` on 5,000 workloads", size: 5000, generate: imagesOfWorkloads},
}

// filtering is the work of applying the rules to the stream.
func filtering(stream, rules string, checks ...check) work {
	return work{files: files{streamFile: stream, "helm-stamp.yaml": rules}, stdin: streamFile, checks: checks}
}

// stamping uses a stream without Helm's marks, which is the slower kind.
func stamping(stream string, objects int) work {
	return filtering(stream, stamps.rules, stamps.checks(inventory{objects: objects})...)
}

func largeStream(n int) work {
	const appsPerCRD = 50
	return stamping(apps("app", appsPerCRD*n)+crds(n, 400_000), (objectsPerApp*appsPerCRD+1)*n)
}

func smallObjects(n int) work {
	return stamping(numbered(n, configMap("small-%d", "  key: value\n")), n)
}

func largeDocument(size int) work { return stamping(crd(0, size), 1) }

const listHeader = "---\napiVersion: v1\nkind: List\nitems:\n"

func longList(n int) work {
	const item = "- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: item-of-the-list-%06d\n"
	return stamping(listHeader+numbered(n, item), n)
}

func manyRules(n int) work {
	const deployments = 100
	rules := repeat(n, func(i int) string {
		return fmt.Sprintf("  - {match: {kind: Deployment, name: app-%d}, podLabels: {rule-%d: %s}}\n", i%deployments, i, labelValue)
	})
	return filtering(apps("app", deployments), "rules:\n"+rules, prints(n, labelValue))
}

func stampsOnOneMap(n int) work {
	const deployments = 20
	rules := numbered(n, "  - podLabels: {rule-%d: "+labelValue+"}\n")
	return filtering(apps("app", deployments), "rules:\n"+rules, prints(deployments*n, labelValue))
}

// workloadFormat has a selector that uses labelKey, and holds for any value of it.
const workloadFormat = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
spec:
  selector:
    matchLabels:
      app: app-%[1]d
    matchExpressions:
      - {key: ` + labelKey + `, operator: Exists}
  template:
    metadata:
      labels:
        app: app-%[1]d
        ` + labelKey + `: original
    spec:
      containers:
        - name: web
          image: registry.example.com/shop/app-%[1]d:1.0
`

func selectedWorkloads(n int) work {
	return filtering(numbered(n, workloadFormat), "rules: [{podLabels: "+label+"}]\n", prints(n, labelValue))
}

// patchOfKeys changes half of a ConfigMap's keys, and adds as many.
func patchOfKeys(n int) work {
	stream := configMap("wide", numbered(n/2, "  key-%d: original\n")+numbered(n/2, "  other-%d: original\n"))
	rules := "rules:\n  - match: {kind: ConfigMap}\n    patch:\n      data:\n" + numbered(n, "        key-%d: "+editedValue+"\n")
	return filtering(stream, rules, prints(n, editedValue))
}

const variablesPatchHeader = `rules:
  - match: {kind: Deployment}
    patch:
      spec:
        template:
          spec:
            containers:
              - name: web
                env:
`

// patchOfVariables changes the variables that a container has, and adds as many.
func patchOfVariables(n int) work {
	stream := numbered(1, workloadFormat) + "          env:\n" + numbered(n/2, "            - {name: VAR_%d, value: original}\n")
	rules := variablesPatchHeader + numbered(n, "                  - {name: VAR_%d, value: "+editedValue+"}\n")
	return filtering(stream, rules, prints(n, editedValue))
}

func policyOnWorkloads(n int) work {
	checks := policy.checks(inventory{workloads: n, withoutResources: n})
	return filtering(numbered(n, workloadFormat), policy.rules, checks...)
}

func imagesOfWorkloads(n int) work {
	return work{
		files:  files{streamFile: numbered(n, workloadFormat)},
		args:   []string{"list-images"},
		stdin:  streamFile,
		checks: []check{printsExactly(n, "registry.example.com/shop/")},
	}
}
