# A busy hub. Two workers are always there for the declared 40 throughput units, and measured
# ingress adds up to six more. Secrets: see minimal.yaml.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: telemetry
spec:
  source:
    namespace: mynamespace
    eventHub: telemetry
    consumerGroup: capture
    retentionTimeInHours: 168
    connectionStringSecretRef:
      name: hub
  destination:
    blobContainer: archive
    connectionStringSecretRef:
      name: storage
  throughput:
    units: 40
    # After an outage, leave the rest of the namespace's egress to other readers.
    catchUpUnits: 10
  workers:
    maxReplicas: 8
    unitsPerWorker: 20
    scaleDownHoldSeconds: 900
    resources:
      requests:
        cpu: 250m
        memory: 1Gi
