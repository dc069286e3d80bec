apiVersion: v1
kind: PersistentVolume
metadata:
  name: NAME
  labels: {trial: NAME}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: absent.example.com, volumeHandle: NAME}
  claimRef: {name: data, namespace: NAME}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  labels: {trial: NAME}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  volumeName: NAME
---
apiVersion: v1
kind: Pod
metadata:
  name: user
  labels: {trial: NAME}
spec:
  nodeName: absent
  containers: [{name: main, image: never-pulled}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
