helmBinary: helm-stamp
releases:
  - {name: ledger, namespace: books, chart: ./ledger}
