# A capture and its table that need no Secret, and so can be kept in Git whole. docs/install.md
# creates the identity. Pruning them deletes no data, and applying them again resumes.
apiVersion: v1
kind: Namespace
metadata:
  name: telemetry
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capture
  namespace: telemetry
  annotations:
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: telemetry
  namespace: telemetry
  annotations:
    # The CRD may not be installed yet. Older Argo CD honours this here, but not on an Application.
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec:
  serviceAccountName: capture
  source:
    namespace: mynamespace
    eventHub: telemetry
    consumerGroup: capture
  destination:
    storageAccount: mystorageaccount
    blobContainer: archive
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubTable
metadata:
  name: telemetry
  namespace: telemetry
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec:
  archive:
    captureRef: {name: telemetry}
  table:
    blobContainer: tables
    path: telemetry
