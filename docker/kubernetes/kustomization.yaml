apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cairn
resources: [storage.yaml, nodes.yaml, network.yaml]

images:
  - name: cairn
    newName: cairn
    newTag: devel

configMapGenerator:
  - name: cairn
    literals:
      - CAIRN_PUBLIC_URL=https://cairn.example.com
      # The addresses of the ingress controller's pods.
      - CAIRN_TRUSTED_PROXY=10.244.0.0/16
      # Set this after the first start, so that a node on the wrong volume founds no new cluster.
      - CAIRN_CLUSTER_ID=
