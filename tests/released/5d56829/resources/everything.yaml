# Every field that can be set together, none at its default but suspend.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: everything
spec:
  source:
    namespace: my-ns.servicebus.example
    eventHub: My.hub_1
    consumerGroup: $Default
    connectionStringSecretRef: {name: hub.secret, key: Primary_1}
    transport: AmqpWebSockets
    retentionTimeInHours: 168
    compacted: true
  destination:
    storageAccount: https://account.blob.example
    blobContainer: my-archive
    archiveNameFormat: "é {Year}-{Month}-{Day}/{Hour}{Minute}{Second}_{PartitionId}_{EventHub}.{Namespace}"
    connectionStringSecretRef: {name: storage.secret, key: sas}
  intervalInSeconds: 900
  sizeLimitInBytes: 10485760
  skipEmptyArchives: true
  encoding: Parquet
  start: {from: Time, time: "2026-01-02T03:00:00Z"}
  suspend: false
  serviceAccountName: capture
  checkpoint: {container: my-state, name: second}
  acknowledgeDataLossTime: "2026-01-03T00:00:00Z"
  notification:
    url: https://hooks.example/api/events?code=1
    schema: CloudEvents
    secretRef: {name: topic, key: primary}
    header: x-functions-key
  throughput:
    units: 40
    catchUpUnits: 10
    namespaceResourceId: /subscriptions/1/resourceGroups/My_(é).g/providers/Microsoft.EventHub/namespaces/my-ns
    autoDeflate: {minUnits: 2, targetUtilizationPercent: 60, dryRun: true}
  workers:
    minReplicas: 2
    maxReplicas: 8
    unitsPerWorker: 10
    scaleDownHoldSeconds: 900
    resources:
      requests: {cpu: 250m, memory: 1Gi}
      limits: {memory: 2Gi}
    nodeSelector: {pool: capture}
    tolerations: [{key: pool, operator: Equal, value: capture, effect: NoSchedule}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
    priorityClassName: high
    podLabels: {team: data}
    podAnnotations: {example.com/owner: data}
