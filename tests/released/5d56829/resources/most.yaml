# Numbers at their upper limits.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: most
spec:
  source: {namespace: my-namespace, eventHub: h, consumerGroup: g, retentionTimeInHours: 1000000}
  destination: {storageAccount: abc, blobContainer: abc}
  intervalInSeconds: 3600
  sizeLimitInBytes: 5368709120
  throughput:
    units: 100000
    catchUpUnits: 100000
    namespaceResourceId: /subscriptions/1/resourceGroups/g/providers/Microsoft.EventHub/namespaces/my-namespace
    autoDeflate: {minUnits: 1000, targetUtilizationPercent: 90}
  workers: {minReplicas: 1024, maxReplicas: 1024, unitsPerWorker: 100000, scaleDownHoldSeconds: 86400}
