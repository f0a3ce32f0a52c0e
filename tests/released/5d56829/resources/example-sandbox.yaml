# For `run`, with no Azure and no cluster. The Secret is the sandbox's own, which protects nothing.
#
#   eventhub-capture sandbox --rate 100 &
#   eventhub-capture run -f examples/sandbox.yaml --directory /tmp/capture
apiVersion: v1
kind: Secret
metadata:
  name: hub
stringData:
  connectionString: Endpoint=sb://127.0.0.1:5672;SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=sandbox-key;UseDevelopmentEmulator=true
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata:
  name: sandbox
spec:
  source:
    namespace: sandbox
    eventHub: telemetry
    consumerGroup: capture
    connectionStringSecretRef:
      name: hub
  destination:
    storageAccount: mystorageaccount # --directory takes its place
    blobContainer: archive
  intervalInSeconds: 10
