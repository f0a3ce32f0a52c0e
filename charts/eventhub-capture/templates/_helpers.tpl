{{- define "eventhub-capture.fullname" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "eventhub-capture.selectorLabels" -}}
app.kubernetes.io/name: eventhub-capture
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: operator
{{- end -}}

{{/* What the operator puts on every worker pod. */}}
{{- define "eventhub-capture.workerLabels" -}}
app.kubernetes.io/name: eventhub-capture
app.kubernetes.io/component: worker
{{- end -}}

{{- define "eventhub-capture.labels" -}}
{{ include "eventhub-capture.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/part-of: eventhub-capture
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "eventhub-capture.image" -}}
{{- .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values.image.digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* The file behind `operator --worker-settings`. Values that are empty are left out. */}}
{{- define "eventhub-capture.workerSettings" -}}
{{- $workers := .Values.workers -}}
{{- $endpoints := .Values.azure.endpoints -}}
{{- $env := dict -}}
{{- range $name, $value := dict
  "LOG_FORMAT" .Values.log.format
  "RUST_LOG" .Values.log.level
  "HTTPS_PROXY" $workers.proxy.url
  "NO_PROXY" $workers.proxy.noProxy
  "AZURE_CLOUD" .Values.azure.cloud
  "AZURE_AUTHORITY_HOST" $endpoints.authority
  "AZURE_RESOURCE_MANAGER_URL" $endpoints.resourceManager
  "AZURE_STORAGE_SUFFIX" $endpoints.storageSuffix
  "AZURE_EVENTHUBS_SUFFIX" $endpoints.eventHubsSuffix
  "AZURE_EVENTGRID_SUFFIX" $endpoints.eventGridSuffix
-}}
{{- if $value }}{{ $_ := set $env $name $value }}{{ end -}}
{{- end -}}
{{- $defaults := dict -}}
{{- range $name, $value := deepCopy $workers.defaults -}}
{{- if $value }}{{ $_ := set $defaults $name $value }}{{ end -}}
{{- end -}}
{{- $tableResources := $workers.tableResources | default dict | deepCopy -}}
{{- range $resources := list $defaults.resources $tableResources -}}
{{- range $quantities := $resources -}}
{{- range $name, $value := $quantities }}{{ $_ := set $quantities $name (toString $value) }}{{ end -}}
{{- end -}}
{{- end -}}
{{- $pullSecrets := list -}}
{{- range .Values.imagePullSecrets }}{{ $pullSecrets = append $pullSecrets .name }}{{ end -}}
{{- if contains "PRIVATE KEY" $workers.extraCaBundle -}}
{{- fail "workers.extraCaBundle holds a private key, and it is copied into ConfigMaps: give only certificates" -}}
{{- end -}}
{{- $settings := dict
  "image" (include "eventhub-capture.image" .)
  "imagePullPolicy" .Values.image.pullPolicy
  "imagePullSecrets" $pullSecrets
  "env" $env
  "extraCaBundle" $workers.extraCaBundle
  "defaults" $defaults
-}}
{{- with $tableResources }}{{ $_ := set $settings "tableResources" . }}{{ end -}}
{{- toPrettyJson $settings -}}
{{- end -}}
