apiVersion: v1
kind: ServiceAccount
metadata:
  name: robot
  labels: {trial: NAME}
---
apiVersion: v1
kind: Secret
metadata:
  name: token
  labels: {trial: NAME}
  annotations: {kubernetes.io/service-account.name: robot}
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: NAME
  labels: {trial: NAME}
roleRef: {kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: robot, namespace: NAME}
