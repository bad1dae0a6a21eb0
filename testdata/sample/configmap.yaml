apiVersion: v1
kind: ConfigMap
metadata:
  name: ledger
data:
  mode: "0440"   # every line keeps its bytes
