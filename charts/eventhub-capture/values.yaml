# One image serves the operator and its workers.
image:
  # Where you pushed the image that `make image` or the Dockerfile built.
  repository: localhost/eventhub-capture
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:…; when set, it decides which image runs.
  digest: ""
  pullPolicy: IfNotPresent

# A list of {name: …}. The Secrets must exist here and in each namespace that has a capture or a table.
imagePullSecrets: []

crds:
  # Install and upgrade the CRDs with the release. Turn it off for all but one release in a cluster.
  install: true
  # Leave the CRDs, and with them every capture and table and their workers, in place on uninstall.
  keep: true

# Serve only these namespaces, which must exist, with Roles instead of a ClusterRole. Empty: all.
watchNamespaces: []

# For the operator and its workers.
log:
  # text or json
  format: text
  # error, warn, info, debug or trace
  level: info

fullnameOverride: ""

# The operator's pods. One leads and the others stand by; workers keep capturing without any.
replicas: 1
resources:
  requests:
    cpu: 20m
    memory: 64Mi
  limits:
    memory: 256Mi
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
podLabels: {}
podAnnotations: {}

workers:
  # For resources that do not set these under spec.workers. nodeSelector, podLabels and
  # podAnnotations are merged key by key; the resource's value replaces any of the others whole.
  defaults:
    # Of captures only.
    resources:
      requests:
        cpu: 50m
        memory: 256Mi
      limits:
        memory: 512Mi
    nodeSelector:
      kubernetes.io/os: linux
    tolerations: []
    affinity: {}
    priorityClassName: ""
    podLabels: {}
    podAnnotations:
      # The operator asks each worker for its report by IP address, which Istio's strict mTLS blocks.
      traffic.sidecar.istio.io/excludeInboundPorts: "8080"
  # For the workers of tables that set no resources. The memory limit must be at least 256Mi.
  # Empty: they request 50m and 256Mi, with a limit of 512Mi.
  tableResources: {}
  # PEM certificates that workers trust besides the image's own: --set-file workers.extraCaBundle=ca.pem
  extraCaBundle: ""
  # For workers' HTTPS calls, and for Event Hubs where spec.source.transport is AmqpWebSockets.
  proxy:
    # Such as http://proxy.internal:3128. Whoever can read a worker's pod can read this URL.
    url: ""
    # Hosts, domains and CIDR ranges to reach directly, separated by commas.
    noProxy: ""

# Where workers send Microsoft Entra tokens. A resource cannot change it.
azure:
  # AzurePublic, AzureUSGovernment or AzureChina
  cloud: AzurePublic
  # Each one that is set overrides the cloud's.
  endpoints:
    authority: ""
    resourceManager: ""
    storageSuffix: ""
    eventHubsSuffix: ""
    eventGridSuffix: ""

# Needs a network plugin that enforces NetworkPolicy.
networkPolicy:
  enabled: false
  # Namespaces, which must exist, whose workers get a policy. Empty: watchNamespaces.
  workerNamespaces: []
  # NetworkPolicy peers that may scrape metrics, such as Prometheus' pods. Empty: none.
  metricsFrom: []
  # Egress rules for the operator's way to the API server. It may always reach workers.
  operatorEgress:
    - ports: [{port: 443}, {port: 6443}]
  # Egress rules for workers: DNS, HTTPS and AMQP. Add the port of workers.proxy.url.
  workerEgress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 443}, {port: 5671}]
    # OpenShift's DNS pods listen on 5353.
    - ports: [{port: 5353, protocol: UDP}, {port: 5353}]

# Scrapes the operator and its workers. Needs the Prometheus Operator's CRDs, as prometheusRule does.
podMonitor:
  enabled: false
  # What your Prometheus selects PodMonitors by, such as release: kube-prometheus-stack.
  labels: {}
  interval: 30s

prometheusRule:
  enabled: false
  labels: {}
  # Added to every alert, for routing. severity replaces each alert's own.
  alertLabels: {}
  # Where on-call staff read docs/troubleshooting.md. Each alert adds its anchor.
  runbookUrl: docs/troubleshooting.md
  # The lag beyond which a capture that is not catching up counts as falling behind.
  maxLagSeconds: 300
  # The same for a table: the age of the oldest archive file that it has found and not loaded.
  maxTableLagSeconds: 1800

# A ConfigMap for Grafana's dashboard sidecar.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
