# Archives a hub with Capture's defaults: Avro, a file every 5 minutes or 300 MiB for each partition.
# The consumer group and the container must exist, and so must two Secrets:
#
#   kubectl create secret generic hub --from-literal=connectionString='Endpoint=sb://…'
#   kubectl create secret generic storage --from-literal=connectionString='DefaultEndpointsProtocol=https;…'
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
    connectionStringSecretRef:
      name: storage
