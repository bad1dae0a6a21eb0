releases:
  - {name: ledger, namespace: books, chart: ./ledger}
