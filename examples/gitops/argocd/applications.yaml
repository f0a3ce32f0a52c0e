# The operator, and the captures in ../captures. Replace each example.com address with your own.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: eventhub-capture
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/eventhub-capture.git
    targetRevision: main
    path: charts/eventhub-capture
    helm:
      valuesObject:
        image:
          repository: registry.example.com/eventhub-capture
  destination:
    server: https://kubernetes.default.svc
    namespace: eventhub-capture
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: captures
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/eventhub-capture.git
    targetRevision: main
    path: examples/gitops/captures
  destination:
    server: https://kubernetes.default.svc
    namespace: telemetry
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    # The other Application may not have installed the CRD yet.
    retry: {limit: 10}
