apiVersion: v1
kind: ConfigMap
metadata:
  name: prunelint
  annotations:
    config.kubernetes.io/function: |
      container:
        image: prunelint:local
data:
  ttl: 1h
