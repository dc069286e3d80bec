# The Service does not exist, so the API server has no address to dial.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: relics.proof.example.com
  labels: {trial: NAME}
spec:
  group: proof.example.com
  scope: Namespaced
  names: {kind: Relic, plural: relics}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: absent, namespace: default}
