# The operator, from your copy of this repository. Replace each example.com address with your own.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: eventhub-capture
  namespace: flux-system
spec:
  interval: 10m
  url: https://git.example.com/eventhub-capture.git
  ref:
    branch: main
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: eventhub-capture
  namespace: flux-system
spec:
  interval: 10m
  releaseName: eventhub-capture
  targetNamespace: eventhub-capture
  install:
    createNamespace: true
  chart:
    spec:
      chart: charts/eventhub-capture
      # Otherwise an edit of the chart is deployed only with a new version in Chart.yaml.
      reconcileStrategy: Revision
      sourceRef:
        kind: GitRepository
        name: eventhub-capture
  values:
    image:
      repository: registry.example.com/eventhub-capture
