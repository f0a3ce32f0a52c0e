# Small, compressed files every 10 seconds, in folders that Spark, Trino and DuckDB read as
# partitions. It begins with the oldest event that the hub still has. Secrets: see minimal.yaml.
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
    archiveNameFormat: "{Namespace}/{EventHub}/date={Year}-{Month}-{Day}/hour={Hour}/{PartitionId}-{Minute}{Second}"
    connectionStringSecretRef:
      name: storage
  intervalInSeconds: 10
  sizeLimitInBytes: 10485760
  skipEmptyArchives: true
  encoding: AvroDeflate
  start:
    from: Earliest
