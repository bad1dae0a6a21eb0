labels: {team: payments}
ci: true
