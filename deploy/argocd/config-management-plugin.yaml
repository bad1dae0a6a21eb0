apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: helm-stamp
spec:
  generate:
    command: [helm-stamp, argocd, generate]
  parameters:
    static:
      - {name: releaseName, collectionType: string, title: Release name}
      - {name: valueFiles, collectionType: array, title: Values files}
      - {name: values, collectionType: string, title: Values as YAML}
      - {name: set, collectionType: map, title: Values as for --set}
      - {name: skipSchemaValidation, collectionType: string, itemType: boolean, title: Skip values.schema.json}
      - {name: labels, collectionType: map, title: Labels for every object}
      - {name: annotations, collectionType: map, title: Annotations for every object}
