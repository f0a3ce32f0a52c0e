# Prometheus' rules. The chart fills in the names in capitals, and links each alert to its runbook.
#
# They read only the operator's metrics, which outlive the workers. `max by` drops the pod and the
# reason, so that neither a new leader nor a changing cause restarts an alert's clock.
rules:
  - alert: EventHubCaptureStalled
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="Stalled"}) == 1
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: A capture, or one of its hubs, is stalled until someone acts.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureNotReady
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="Ready"}) == 0
      unless on (capture_namespace, capture) ALERTS{alertname="EventHubCaptureStalled", alertstate="firing"}
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A capture has not been reading all its partitions for 15 minutes.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureRolloutStuck
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="Reconciling"}) == 1
      and max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="Ready"}) == 1
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Workers capture, but for 30 minutes they have not been as specified.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureWorkersUnreachable
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="Ready", reason="WorkersUnreachable"}) == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Workers are ready, but the operator cannot see their lag or their losses.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  # Catching up means that the lag fell by over a minute in the last ten.
  - alert: EventHubCaptureFallingBehind
    expr: |
      max by (capture_namespace, capture, hub) (eventhub_capture_resource_hub_lag_seconds{namespace="RELEASE_NAMESPACE"}) > MAX_LAG_SECONDS
      unless max by (capture_namespace, capture, hub) (eventhub_capture_resource_hub_lag_seconds{namespace="RELEASE_NAMESPACE"} offset 10m)
        - max by (capture_namespace, capture, hub) (eventhub_capture_resource_hub_lag_seconds{namespace="RELEASE_NAMESPACE"}) > 60
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A capture is behind its hub and not catching up.
      description: "{{ $labels.capture_namespace }}/{{ $labels.capture }} is {{ $value | humanizeDuration }} behind hub {{ $labels.hub }}."

  # Only with patterns is there a time of the last listing. Without them, no hub depends on it.
  - alert: EventHubCaptureHubsNotListed
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="HubListingFailing"}) == 1
      and on (capture_namespace, capture) eventhub_capture_resource_hubs_listed_timestamp_seconds{namespace="RELEASE_NAMESPACE"}
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The namespace's hubs cannot be listed, so a new one would not be archived.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureRetentionAtRisk
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="RetentionAtRisk"}) == 1
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: Events that are not known to be archived have used up half of a hub's retention.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureDataLoss
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="DataLoss"}) == 1
    labels: {severity: critical}
    annotations:
      summary: Events could not be archived.
      description: "For the ranges, and how to acknowledge them: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureNotificationFailing
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="NotificationFailing"}) == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Files are archived, but the jobs that wait for them are not told.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  - alert: EventHubCaptureClockSkewed
    expr: |
      max by (capture_namespace, capture) (eventhub_capture_resource_condition{namespace="RELEASE_NAMESPACE", condition="ClockSkewed"}) == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A worker's clock differs from storage's.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe ehc {{ $labels.capture }}"

  # No alert on a table is critical: the archive keeps what it has yet to load.
  - alert: EventHubTableStalled
    expr: |
      max by (capture_namespace, table) (eventhub_capture_resource_table_condition{namespace="RELEASE_NAMESPACE", condition="Stalled"}) == 1
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A table is stalled until someone acts.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe eht {{ $labels.table }}"

  - alert: EventHubTableNotReady
    expr: |
      max by (capture_namespace, table) (eventhub_capture_resource_table_condition{namespace="RELEASE_NAMESPACE", condition="Ready"}) == 0
      unless on (capture_namespace, table) ALERTS{alertname="EventHubTableStalled", alertstate="firing"}
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A table has not been loading all its partitions for 15 minutes.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe eht {{ $labels.table }}"

  - alert: EventHubTableFallingBehind
    expr: |
      max by (capture_namespace, table) (eventhub_capture_resource_table_lag_seconds{namespace="RELEASE_NAMESPACE"}) > MAX_TABLE_LAG_SECONDS
      unless max by (capture_namespace, table) (eventhub_capture_resource_table_lag_seconds{namespace="RELEASE_NAMESPACE"} offset 10m)
        - max by (capture_namespace, table) (eventhub_capture_resource_table_lag_seconds{namespace="RELEASE_NAMESPACE"}) > 60
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A table is behind its archive and not catching up.
      description: "{{ $labels.capture_namespace }}/{{ $labels.table }} is {{ $value | humanizeDuration }} behind its archive."

  # The condition lasts as long as the table, so this fires for an hour after each new gap.
  - alert: EventHubTableArchiveGap
    expr: |
      max by (capture_namespace, table) (eventhub_capture_resource_table_missing_events{namespace="RELEASE_NAMESPACE"})
      and max by (capture_namespace, table) (eventhub_capture_resource_table_condition{namespace="RELEASE_NAMESPACE", condition="ArchiveGap"}) == 1
      unless max by (capture_namespace, table) (eventhub_capture_resource_table_missing_events{namespace="RELEASE_NAMESPACE"})
        <= max by (capture_namespace, table) (max_over_time(eventhub_capture_resource_table_missing_events{namespace="RELEASE_NAMESPACE"}[1d] offset 1h))
    labels: {severity: warning}
    annotations:
      summary: A table went on without events that its archive lacked.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe eht {{ $labels.table }}"

  - alert: EventHubTableUpkeepFailing
    expr: |
      max by (capture_namespace, table) (eventhub_capture_resource_table_condition{namespace="RELEASE_NAMESPACE", condition="UpkeepFailing"}) == 1
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: A table is loaded, but not compacted or cleaned.
      description: "For the cause and the remedy: kubectl -n {{ $labels.capture_namespace }} describe eht {{ $labels.table }}"

  - alert: EventHubCaptureOperatorAbsent
    expr: |
      absent(eventhub_capture_operator_leader{namespace="RELEASE_NAMESPACE"} == 1)
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: No operator leads, or Prometheus cannot scrape it.
      description: "Workers do not depend on it, but status is stale and no other alert can fire. See: kubectl -n RELEASE_NAMESPACE get pods"
