{{- if .Values.prometheusRule.enabled }}
{{- $values := .Values.prometheusRule }}
{{- $rules := .Files.Get "files/alerts.yaml"
  | replace "RELEASE_NAMESPACE" .Release.Namespace
  | replace "MAX_LAG_SECONDS" ($values.maxLagSeconds | int | toString)
  | replace "MAX_TABLE_LAG_SECONDS" ($values.maxTableLagSeconds | default 1800 | int | toString)
  | fromYaml }}
{{- range $rule := $rules.rules }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" $values.runbookUrl (lower $rule.alert)) }}
{{- /* Alertmanager routes by namespace, which the expressions drop. */}}
{{- $_ := mergeOverwrite $rule.labels (dict "namespace" $.Release.Namespace) $values.alertLabels }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "eventhub-capture.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "eventhub-capture.labels" . | fromYaml) $values.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: eventhub-capture
      {{- toYaml $rules | nindent 6 }}
{{- end }}
