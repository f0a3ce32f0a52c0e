# Continues an archive that Azure's Capture wrote, and announces each file as Azure did.
# Turn Azure's Capture off first. The container and the name format must be the ones that it used.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: telemetry
spec:
  source:
    namespace: mynamespace
    eventHub: telemetry
    consumerGroup: capture
    connectionStringSecretRef:
      name: hub
  destination:
    blobContainer: archive
    archiveNameFormat: "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}"
    connectionStringSecretRef:
      name: storage
  start:
    from: Archive
  notification:
    url: https://mytopic.westeurope-1.eventgrid.azure.net/api/events
    secretRef:
      name: topic
