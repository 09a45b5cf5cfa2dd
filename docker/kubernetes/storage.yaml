apiVersion: v1
kind: Namespace
metadata:
  name: cairn
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# The export must belong to user and group 10001.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: cairn-git
spec:
  capacity: { storage: 100Gi }
  accessModes: [ReadWriteMany]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: ""
  mountOptions: [vers=4.1, hard]
  nfs:
    server: nfs.example.com
    path: /export/cairn
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: git
spec:
  volumeName: cairn-git
  accessModes: [ReadWriteMany]
  storageClassName: ""
  resources:
    requests: { storage: 100Gi }
