# A StatefulSet, so that a node keeps its name, and its search index, when its pod is replaced.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cairn
spec:
  replicas: 3
  serviceName: cairn
  podManagementPolicy: Parallel
  minReadySeconds: 5
  selector:
    matchLabels: { app.kubernetes.io/name: cairn }
  template:
    metadata:
      labels: { app.kubernetes.io/name: cairn }
    spec:
      # The drain delay, and 20 s for the requests in progress.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # A service named cairn would set CAIRN_ variables, which the node reads as flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: cairn }
      containers:
        - name: cairn
          image: cairn
          args:
            - serve
            - --node=$(POD_NAME)
            - --mesh-listen=0.0.0.0:6222
            - --mesh-advertise=$(POD_IP)
            - --drain-delay=10s
            - --log-format=json
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
          envFrom:
            - configMapRef: { name: cairn }
            - secretRef: { name: cairn, optional: true }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: mesh, containerPort: 6222 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 300
          # A restart cannot mend a hung mount, so liveness touches no storage.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: git, mountPath: /var/lib/cairn }
            - { name: cache, mountPath: /var/cache/cairn }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: git
          persistentVolumeClaim: { claimName: git }
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: cache
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cairn
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: cairn }
