{{- if .Values.podMonitor.enabled }}
{{- $name := include "eventhub-capture.fullname" . }}
{{- $labels := merge (include "eventhub-capture.labels" . | fromYaml) .Values.podMonitor.labels }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "eventhub-capture.selectorLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.podMonitor.interval }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-workers
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  namespaceSelector:
    {{- with .Values.watchNamespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      {{- include "eventhub-capture.workerLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.podMonitor.interval }}
      # The labels by which the operator's own metrics name a resource.
      relabelings:
        - action: replace
          sourceLabels: [__meta_kubernetes_namespace]
          targetLabel: capture_namespace
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_eventhubcapture_dev_name]
          targetLabel: capture
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_eventhubcapture_dev_table]
          targetLabel: table
{{- end }}
