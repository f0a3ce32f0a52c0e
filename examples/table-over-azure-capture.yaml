# A table of the files that Azure's own Capture writes. No EventHubCapture is needed, and no Secret:
# the workers sign in as a managed identity. docs/identity.md has the roles that it needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: table
  annotations:
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubTable
metadata:
  name: orders
spec:
  serviceAccountName: table
  archive:
    namespace: mynamespace
    eventHubs: [orders]
    storageAccount: mystorageaccount
    blobContainer: mycontainer
    # Add archiveNameFormat if the hub's Capture doesn't use the default.
  table:
    blobContainer: tables
    path: orders
  columns:
    - {name: total, type: "decimal(12,2)", path: /payment/total}
