# The capture and the table in ../captures. Flux understands their conditions, so `wait` needs no
# health check.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: captures
  namespace: flux-system
spec:
  interval: 10m
  # The HelmRelease may not have installed the CRD yet.
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: eventhub-capture
  path: examples/gitops/captures
  prune: true
  wait: true
  timeout: 5m
