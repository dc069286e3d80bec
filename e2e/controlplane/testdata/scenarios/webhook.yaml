# The Service does not exist, so the API server has no address to dial.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: NAME
  labels: {trial: NAME}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: absent, namespace: default}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: NAME}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [DELETE]}
