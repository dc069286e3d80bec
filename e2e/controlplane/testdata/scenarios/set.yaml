apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  labels: {trial: NAME}
spec:
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector:
    matchLabels: {trial: NAME}
  template:
    metadata:
      labels: {trial: NAME}
    spec:
      containers: [{name: main, image: never-pulled}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
