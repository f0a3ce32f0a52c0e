# Loads the archive of the capture in minimal.yaml into a Delta table, with a column for each field
# of the JSON bodies. The container must exist, in the archive's account.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubTable
metadata:
  name: telemetry
spec:
  archive:
    captureRef: {name: telemetry}
  table:
    blobContainer: tables
    path: telemetry
