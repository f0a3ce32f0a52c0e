# Numbers at their lower limits.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: least
spec:
  source: {namespace: my-namespace, eventHub: h, consumerGroup: g, retentionTimeInHours: 1}
  destination: {storageAccount: abc, blobContainer: abc}
  intervalInSeconds: 1
  sizeLimitInBytes: 1048576
  encoding: JSONLines
  start: {from: Latest}
  suspend: true
  throughput:
    processingUnits: 1
    catchUpUnits: 1
  workers: {minReplicas: 1, maxReplicas: 1, unitsPerWorker: 1, scaleDownHoldSeconds: 0}
