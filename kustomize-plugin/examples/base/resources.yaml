# The function marks this CRD as kept: deleting it deletes every Ledger.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ledgers.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Ledger, plural: ledgers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object}
---
# It marks this custom resource too.
apiVersion: example.com/v1
kind: Ledger
metadata:
  name: accounts
  namespace: finance
---
# An owner in another namespace would get this Job deleted at once. The function
# swaps the reference for labels, and adds a TTL to do the clean-up.
apiVersion: batch/v1
kind: Job
metadata:
  name: audit
  namespace: jobs
  ownerReferences:
    - apiVersion: example.com/v1
      kind: Ledger
      name: accounts
      uid: 5f0c7a52-8f3e-4b57-9a1d-0c2e6b7d4a10
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: audit
          image: busybox:1.37
          command: ["true"]
