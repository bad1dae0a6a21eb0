labels: {team: payments}
rules:
  - pods:
      append: {imagePullSecrets: [{name: mirror}]}
    containers:
      default: {resources: {requests: {cpu: 10m}}}
    checksums: true
  - images: [{newRegistry: "mirror.example.com/{registry}"}]
