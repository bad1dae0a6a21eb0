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
            - name: set
              map:
                currency: '{{ index .metadata.annotations "example.com/currency" }}'
            - name: labels
              map:
                region: '{{ index .metadata.annotations "example.com/region" }}'
