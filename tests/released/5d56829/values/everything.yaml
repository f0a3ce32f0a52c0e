# Every value that the chart took. Each text with "given" in it must reach the rendered objects.
global: {}
image:
  repository: registry.example/given-repository
  tag: given-tag
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  pullPolicy: Always
imagePullSecrets: [{name: given-pull-secret}]
crds: {install: true, keep: false}
watchNamespaces: [given-watched]
log: {format: json, level: debug}
fullnameOverride: given-name
replicas: 2
resources:
  requests: {cpu: 0.5, memory: 128Mi}
  limits: {memory: 1Gi}
nodeSelector: {pool: given-operator-pool}
tolerations: [{key: given-operator-taint, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: given-operator-affinity, operator: Exists}]}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: given-topology, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: given-operator-priority
podLabels: {team: given-operator-label}
podAnnotations: {note: given-operator-annotation}
workers:
  defaults:
    resources:
      requests: {cpu: 1, memory: 1Gi}
      limits: {memory: 2Gi}
    nodeSelector: {pool: given-worker-pool}
    tolerations: [{key: given-worker-taint, operator: Exists}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: given-worker-affinity, operator: Exists}]}]
    priorityClassName: given-worker-priority
    podLabels: {team: given-worker-label}
    podAnnotations: {note: given-worker-annotation}
  extraCaBundle: |
    -----BEGIN CERTIFICATE-----
    givenCertificate
    -----END CERTIFICATE-----
  proxy: {url: "http://given-proxy.example:3128", noProxy: given-direct.example}
azure:
  cloud: AzureChina
  endpoints:
    authority: https://given-authority.example
    resourceManager: https://given-manager.example
    storageSuffix: given-storage.example
    eventHubsSuffix: given-hubs.example
networkPolicy:
  enabled: true
  workerNamespaces: [given-guarded]
  metricsFrom: [{podSelector: {matchLabels: {app: given-scraper}}}]
  operatorEgress: [{ports: [{port: given-api}]}]
  workerEgress: [{ports: [{port: given-amqp}]}]
podMonitor:
  enabled: true
  labels: {release: given-monitor-label}
  interval: 1m
prometheusRule:
  enabled: true
  labels: {release: given-rule-label}
  alertLabels: {severity: given-severity}
  runbookUrl: https://given-runbook.example/troubleshooting.md
  maxLagSeconds: 600
grafanaDashboard:
  enabled: true
  labels: {grafana_dashboard: given-dashboard-label}
  annotations: {folder: given-dashboard-annotation}
