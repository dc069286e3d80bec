apiVersion: v1
kind: ConfigMap
metadata:
  name: plain
  labels: {trial: NAME}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: finalized
  labels: {trial: NAME}
  finalizers: [proof.example.com/clean-up]
