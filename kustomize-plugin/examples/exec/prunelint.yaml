apiVersion: v1
kind: ConfigMap
metadata:
  name: prunelint
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: prunelint
data:
  ttl: 1h
