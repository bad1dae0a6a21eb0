apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: ledger
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusters: {}
  template:
    metadata:
      name: "ledger-{{ .nameNormalized }}"
    spec:
      project: default
      destination:
        server: "{{ .server }}"
        namespace: books
      source:
        repoURL: https://git.example.com/deploy.git
        targetRevision: main
        path: ledger
        plugin:
          name: helm-stamp
          parameters:
            - name: releaseName
              string: ledger
            # dig allows for a cluster with no annotations, such as the local one.
            - name: set
              map:
                currency: '{{ index (dig "metadata" "annotations" dict .) "example.com/currency" | default "EUR" }}'
            - name: labels
              map:
                region: '{{ index (dig "metadata" "annotations" dict .) "example.com/region" | default "unknown" }}'
