apiVersion: v1
kind: Service
metadata:
  name: cairn
spec:
  selector: { app.kubernetes.io/name: cairn }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# The controller must not limit or buffer bodies: uploads are large, and event streams never end.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: cairn
spec:
  tls:
    - hosts: [cairn.example.com]
      secretName: cairn-tls
  rules:
    - host: cairn.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: cairn
                port: { name: http }
---
# The nodes believe X-Forwarded headers from the pod network, so only chosen namespaces may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cairn
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: cairn }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { cairn-access: "true" }
      ports: [{ port: http }]
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: cairn }
