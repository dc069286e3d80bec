# The Service does not exist, so the API server has no address to dial.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.dead.example.com
spec:
  group: dead.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {name: absent, namespace: default}
