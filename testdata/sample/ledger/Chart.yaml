apiVersion: v2
name: ledger
version: 0.1.0
