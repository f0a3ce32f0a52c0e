# Azure Monitor's logs, from the hubs that diagnostic settings create. Each event holds many records,
# and each record becomes a row. The capture is one of a whole namespace, as in namespace.yaml.
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubTable
metadata:
  name: monitor-logs
spec:
  archive:
    captureRef: {name: mynamespace}
    eventHubs: ["insights-logs-*"]
  table:
    blobContainer: tables
    path: monitor/logs
  body:
    recordsField: records
  # The fields that all categories share. Any other gets a column when it first appears.
  columns:
    - {name: time, type: timestamp}
    - {name: resourceId, type: string}
    - {name: category, type: string}
    - {name: operationName, type: string}
    - {name: properties, type: json}
