apiVersion: proof.example.com/v1
kind: Relic
metadata:
  name: old
  labels: {trial: NAME}
