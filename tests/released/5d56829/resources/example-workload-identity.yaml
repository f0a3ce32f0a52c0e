# No Secrets: the workers sign in as a managed identity. docs/identity.md has the roles that it needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capture
  annotations:
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: telemetry
spec:
  serviceAccountName: capture
  source:
    namespace: mynamespace
    eventHub: myeventhub
    consumerGroup: capture
  destination:
    storageAccount: mystorageaccount
    blobContainer: mycontainer
