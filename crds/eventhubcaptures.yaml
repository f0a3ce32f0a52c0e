# Generated from src/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: eventhubcaptures.eventhubcapture.dev
spec:
  group: eventhubcapture.dev
  names:
    kind: EventHubCapture
    plural: eventhubcaptures
    shortNames:
    - ehc
    singular: eventhubcapture
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.source.eventHub
      name: Hub
      type: string
    - jsonPath: .status.hubCount
      name: Hubs
      type: integer
    - jsonPath: .status.window.percent
      name: Window %
      type: integer
    - jsonPath: .status.backlog.lagSeconds
      name: Lag
      type: integer
    - jsonPath: .status.throughput.requiredUnits
      name: Units
      type: integer
    - jsonPath: .status.conditions[?(@.type=="DataLoss")].status
      name: Loss
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.lastBlob.name
      name: Last blob
      priority: 1
      type: string
    - jsonPath: .spec.source.eventHubs
      name: Selection
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Archives every event of Azure event hubs to Blob Storage, in the format of
          Azure's Capture.
        properties:
          spec:
            description: Which event hubs to archive, where to, and how its files are cut.
            properties:
              acknowledgeDataLossTime:
                description: Clears the DataLoss condition for every loss detected at or before this time.
                format: date-time
                nullable: true
                type: string
              checkpoint:
                default:
                  container: eventhub-capture-state
                  name: default
                description: Where progress is recorded.
                properties:
                  connectionStringSecretRef:
                    description: >-
                      A Secret that holds a connection string for the checkpoints alone, such as a
                      SAS for their container.
                    nullable: true
                    properties:
                      key:
                        default: connectionString
                        description: The key within the Secret.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Secret's key: use letters, digits, hyphens, underscores and dots, and do not begin with two dots"
                          rule: self.matches(r'^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$')
                      name:
                        description: The Secret's name, in the resource's own Kubernetes namespace.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                          rule: >-
                            self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - name
                    type: object
                  container:
                    default: eventhub-capture-state
                    description: >-
                      The container for checkpoints, created if missing. It must not have the name of
                      the archive's. Immutable.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a container's name: use lower-case letters and digits, with single hyphens between them"
                      rule: self.matches(r'^[a-z0-9]+(-[a-z0-9]+)*$')
                    - message: "is too short for a container's name: use 3 to 63 characters"
                      rule: self.matches(r'...')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                  name:
                    default: default
                    description: Tells apart several captures of one hub into one container. Immutable.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: "cannot be part of a blob's name: use letters, digits, dots, hyphens and underscores, with a letter or digit at each end"
                      rule: self.matches(r'^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                  storageAccount:
                    description: >-
                      The name, URL or resource ID of another storage account for the checkpoints,
                      reached with workload identity unless connectionStringSecretRef is set here. With
                      neither, they share the destination's account and credential. Immutable.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a storage account: give its name in lower case, its URL without a SAS, or its resource ID"
                      rule: self.matches(r'^([a-z0-9]{3,24}|https?://[^?#@\s]+|/(?i:subscriptions)/\S+)$')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                type: object
                x-kubernetes-validations:
                - message: "storageAccount is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                  rule: has(self.storageAccount) == has(oldSelf.storageAccount)
              destination:
                description: Where the files go.
                properties:
                  archiveNameFormat:
                    default: "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}"
                    description: >-
                      The name of each file, to which the encoding's extension is appended. It needs
                      all nine tokens of the default, in any order. Times are UTC, and a backslash
                      counts as a slash.
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: "has an unknown token or a stray brace: use only {Namespace}, {EventHub}, {PartitionId}, {Year}, {Month}, {Day}, {Hour}, {Minute} and {Second}, in that letter case"
                      rule: >-
                        self.matches(r'^([^{}]|\{(Namespace|EventHub|PartitionId|Year|Month|Day|Hour|Minute|Second)\})*$')
                    - message: "lacks {Namespace}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Namespace\}')
                    - message: "lacks {EventHub}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{EventHub\}')
                    - message: "lacks {PartitionId}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{PartitionId\}')
                    - message: "lacks {Year}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Year\}')
                    - message: "lacks {Month}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Month\}')
                    - message: "lacks {Day}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Day\}')
                    - message: "lacks {Hour}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Hour\}')
                    - message: "lacks {Minute}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Minute\}')
                    - message: "lacks {Second}: add it, since a name needs all nine tokens to be unique"
                      rule: self.matches(r'\{Second\}')
                    - message: "has an empty path segment: remove the leading, trailing or doubled slash"
                      rule: "!self.matches(r'(^|[/\\\\])([/\\\\]|$)')"
                    - message: "has a path segment that ends in a dot or a space, which storage would drop: remove it"
                      rule: "!self.matches(r'[. ]([/\\\\]|$)')"
                    - message: "has a control character, such as a tab or a line break: remove it"
                      rule: "!self.matches(r'[\\x00-\\x1F\\x7F-\\x9F]')"
                  blobContainer:
                    description: The container for the files. It must exist. Immutable.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a container's name: use lower-case letters and digits, with single hyphens between them"
                      rule: self.matches(r'^[a-z0-9]+(-[a-z0-9]+)*$')
                    - message: "is too short for a container's name: use 3 to 63 characters"
                      rule: self.matches(r'...')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                  connectionStringSecretRef:
                    description: >-
                      A Secret that holds the storage account's connection string, with a key or a
                      SAS. If absent, workload identity is used, with storageAccount.
                    nullable: true
                    properties:
                      key:
                        default: connectionString
                        description: The key within the Secret.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Secret's key: use letters, digits, hyphens, underscores and dots, and do not begin with two dots"
                          rule: self.matches(r'^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$')
                      name:
                        description: The Secret's name, in the resource's own Kubernetes namespace.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                          rule: >-
                            self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - name
                    type: object
                  storageAccount:
                    description: >-
                      The storage account's name, URL or resource ID. Not needed with a connection
                      string. Immutable once set.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a storage account: give its name in lower case, its URL without a SAS, or its resource ID"
                      rule: self.matches(r'^([a-z0-9]{3,24}|https?://[^?#@\s]+|/(?i:subscriptions)/\S+)$')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                required:
                - blobContainer
                type: object
                x-kubernetes-validations:
                - message: "storageAccount is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                  rule: has(self.storageAccount) || !has(oldSelf.storageAccount)
              encoding:
                default: Avro
                description: The format of the files, which end in .avro, .parquet or .jsonl.
                enum:
                - Avro
                - AvroDeflate
                - Parquet
                - JSONLines
                type: string
              intervalInSeconds:
                default: 300
                description: >-
                  The length of a window. Windows are cut by enqueued time, on a grid from the
                  Unix epoch.
                format: int32
                maximum: 3600.0
                minimum: 1.0
                type: integer
              notification:
                description: Where to announce each file.
                nullable: true
                properties:
                  header:
                    default: aeg-sas-key
                    description: The header that carries the key. The default is Event Grid's.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a header's name: use letters, digits and hyphens"
                      rule: self.matches(r'^[-A-Za-z0-9]+$')
                  schema:
                    default: EventGrid
                    description: The form of the events. A topic takes only the one that it was created with.
                    enum:
                    - EventGrid
                    - CloudEvents
                    type: string
                  secretRef:
                    description: >-
                      A Secret that holds the endpoint's key. If absent, an Event Grid topic is sent
                      a token of the workers' workload identity, which needs the role EventGrid Data
                      Sender; any other endpoint is sent no credential.
                    nullable: true
                    properties:
                      key:
                        default: key
                        description: The key within the Secret.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Secret's key: use letters, digits, hyphens, underscores and dots, and do not begin with two dots"
                          rule: self.matches(r'^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$')
                      name:
                        description: The Secret's name, in the resource's own Kubernetes namespace.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                          rule: >-
                            self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - name
                    type: object
                  url:
                    description: An Event Grid topic's endpoint, or any webhook. If absent, nothing is posted.
                    maxLength: 2048
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a URL to post to: begin it with https://, and leave out spaces and any user name"
                      rule: self.matches(r'^(?i:https?)://[^/?#@\s]+([/?]\S*)?$')
                type: object
              serviceAccountName:
                description: >-
                  The ServiceAccount of the worker pods, which carries their workload identity.
                  It needs no Kubernetes permissions.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                  rule: >-
                    self.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$')
              sizeLimitInBytes:
                default: 314572800
                description: A file is closed at this size, even if its window has not ended.
                format: int64
                maximum: 5368709120.0
                minimum: 1048576.0
                type: integer
              skipEmptyArchives:
                default: false
                description: Write no file for a window without events.
                type: boolean
              source:
                description: The event hubs to read, all of one namespace.
                properties:
                  compacted:
                    default: false
                    description: >-
                      The hub's cleanup policy is Compact, so gaps in sequence numbers are not loss.
                      With resourceId, what Azure says replaces it.
                    type: boolean
                  connectionStringSecretRef:
                    description: >-
                      A Secret that holds a connection string with the Listen right. It gives the
                      host. If absent, workload identity is used.
                    nullable: true
                    properties:
                      key:
                        default: connectionString
                        description: The key within the Secret.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Secret's key: use letters, digits, hyphens, underscores and dots, and do not begin with two dots"
                          rule: self.matches(r'^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$')
                      name:
                        description: The Secret's name, in the resource's own Kubernetes namespace.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                          rule: >-
                            self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - name
                    type: object
                  consumerGroup:
                    description: "The consumer group to read with. Give capture its own: an event processor in the same group shuts it out."
                    maxLength: 50
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a consumer group's name: use $Default, or letters, digits, dots, hyphens and underscores, with a letter or digit at each end"
                      rule: self.matches(r'^(\$(?i:default)|[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)$')
                  eventHub:
                    description: >-
                      The event hub's name. Give this or eventHubs. It can make way for eventHubs,
                      but cannot name another hub.
                    maxLength: 256
                    type: string
                    x-kubernetes-validations:
                    - message: "is not an event hub's name: use letters, digits, dots, hyphens and underscores, with a letter or digit at each end"
                      rule: self.matches(r'^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                  eventHubs:
                    description: "Instead of eventHub: names, or patterns in which * stands for any text. Letter case is ignored. Patterns need resourceId."
                    items:
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: "is not an event hub's name or a pattern: use letters, digits, dots, hyphens, underscores and *, with a letter, digit or * at each end, and give each its own item"
                        rule: self.matches(r'^[*A-Za-z0-9]([-._*A-Za-z0-9]*[*A-Za-z0-9])?$')
                    maxItems: 1000
                    type: array
                  excludeEventHubs:
                    description: Names or patterns to leave out of eventHubs.
                    items:
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: "is not an event hub's name or a pattern: use letters, digits, dots, hyphens, underscores and *, with a letter, digit or * at each end, and give each its own item"
                        rule: self.matches(r'^[*A-Za-z0-9]([-._*A-Za-z0-9]*[*A-Za-z0-9])?$')
                    maxItems: 1000
                    type: array
                  namespace:
                    description: >-
                      The Event Hubs namespace, or its full host name. Its first label is {Namespace}
                      in file names. Immutable.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a name or a host name: write it like mynamespace or mynamespace.servicebus.windows.net, with no scheme, port or slash"
                      rule: >-
                        self.matches(r'^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$')
                    - message: "is immutable, because it locates the checkpoint and a change would archive everything again: restore it, or create a new resource"
                      rule: self == oldSelf
                  resourceId:
                    description: >-
                      The namespace's Azure resource ID, on which the workers' workload identity
                      needs the Reader role. With it the hubs are listed once a minute, each one's
                      retention and cleanup policy come from Azure, and status shows the namespace's units.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a namespace's resource ID: write it like /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.EventHub/namespaces/NAME, with nothing after the name"
                      rule: >-
                        self.matches(r'^(?i:/subscriptions/[-0-9a-z]+/resourceGroups/[^/?#%\\\s]*[^/?#%\\\s.]/providers/Microsoft\.EventHub/namespaces/[-0-9a-z]+/?)$')
                  retentionTimeInHours:
                    default: 24
                    description: >-
                      How long the hub keeps events. Used only for the RetentionAtRisk condition.
                      With resourceId, what Azure says replaces it.
                    format: int32
                    maximum: 1000000.0
                    minimum: 1.0
                    type: integer
                  transport:
                    default: Amqp
                    description: >-
                      Amqp uses port 5671. AmqpWebSockets uses port 443, for networks where that one
                      is closed. Only AmqpWebSockets goes through an HTTPS proxy.
                    enum:
                    - Amqp
                    - AmqpWebSockets
                    type: string
                required:
                - consumerGroup
                - namespace
                type: object
                x-kubernetes-validations:
                - message: "needs exactly one of eventHub and eventHubs: name one hub in the first, or list any number in the second"
                  rule: has(self.eventHub) != (has(self.eventHubs) && size(self.eventHubs) > 0)
                - message: "excludeEventHubs applies only to eventHubs: remove it, or use eventHubs in place of eventHub"
                  rule: "!has(self.eventHub) || !has(self.excludeEventHubs) || size(self.excludeEventHubs) == 0"
                - message: "resourceId is the ID of another namespace than source.namespace: correct one of them. If source.namespace is a Geo-DR alias, move the ID to throughput.namespaceResourceId"
                  rule: "!has(self.resourceId) || (self.resourceId + '/').lowerAscii().contains('.eventhub/namespaces/' + self.__namespace__.substring(0, (self.__namespace__ + '.').indexOf('.')).lowerAscii() + '/')"
              start:
                description: "Where a partition with no checkpoint begins. If absent: Latest in a cluster, Earliest for the run command. An edit while every partition is being captured has no effect, and restarts nothing."
                nullable: true
                properties:
                  from:
                    description: >-
                      Latest is the moment the resource was created, Earliest the oldest event that
                      the hub retains, and Time the given time. Archive continues after the newest event
                      in the container's files, to take over from Azure's Capture.
                    enum:
                    - Latest
                    - Earliest
                    - Time
                    - Archive
                    type: string
                  time:
                    description: "With from: Time, the enqueued time to begin at, in RFC 3339."
                    format: date-time
                    nullable: true
                    type: string
                required:
                - from
                type: object
                x-kubernetes-validations:
                - message: "from: Time needs a time, and no other from takes one: set both, or remove time"
                  rule: (self.from == 'Time') == has(self.time)
              suspend:
                default: false
                description: >-
                  Commit the open files and remove the workers. Capture later resumes where it
                  stopped.
                type: boolean
              throughput:
                description: The load to be ready for, and how fast a backlog may be read.
                properties:
                  autoDeflate:
                    description: >-
                      Lower the namespace's throughput units when the whole namespace has needed
                      fewer for an hour. It needs source.resourceId, and acts only while auto-inflate is on.
                    nullable: true
                    properties:
                      dryRun:
                        default: false
                        description: Only report what would be done.
                        type: boolean
                      minUnits:
                        default: 1
                        description: Never go below this.
                        format: int32
                        maximum: 1000.0
                        minimum: 1.0
                        type: integer
                      targetUtilizationPercent:
                        default: 70
                        description: >-
                          Keep enough units that the last hour's busiest minute would have used at most
                          this much of them.
                        format: int32
                        maximum: 90.0
                        minimum: 10.0
                        type: integer
                    type: object
                  catchUpUnits:
                    description: >-
                      The egress, in throughput units, that all workers together may spend on a
                      backlog on top of live ingress. If absent there is no cap.
                    format: int32
                    maximum: 100000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  namespaceResourceId:
                    description: Another place for source.resourceId, with the same meaning.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a namespace's resource ID: write it like /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.EventHub/namespaces/NAME, with nothing after the name"
                      rule: >-
                        self.matches(r'^(?i:/subscriptions/[-0-9a-z]+/resourceGroups/[^/?#%\\\s]*[^/?#%\\\s.]/providers/Microsoft\.EventHub/namespaces/[-0-9a-z]+/?)$')
                  processingUnits:
                    description: >-
                      Instead of units, for a Premium namespace. One processing unit counts as 10
                      throughput units.
                    format: int32
                    maximum: 10000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  units:
                    description: >-
                      Keep enough workers for this many throughput units, even while the hubs are
                      quiet. Measured ingress adds workers beyond it.
                    format: int32
                    maximum: 100000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: "units and processingUnits say the same thing: keep one of them"
                  rule: "!has(self.units) || !has(self.processingUnits)"
              workers:
                description: How many worker pods run, and their settings.
                properties:
                  affinity:
                    description: Scheduling constraints, as in a Pod.
                    nullable: true
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  description: A node selector term, associated with the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              Represents a key's relationship to a set of values. Valid operators are In,
                                              NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: >-
                                              An array of string values. If the operator is In or NotIn, the values array
                                              must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                              be empty. If the operator is Gt or Lt, the values array must have a single
                                              element, which will be interpreted as an integer. This array is replaced during a
                                              strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              Represents a key's relationship to a set of values. Valid operators are In,
                                              NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: >-
                                              An array of string values. If the operator is In or NotIn, the values array
                                              must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                              be empty. If the operator is Gt or Lt, the values array must have a single
                                              element, which will be interpreted as an integer. This array is replaced during a
                                              strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  description: >-
                                    Weight associated with matching the corresponding nodeSelectorTerm, in the
                                    range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                description: Required. A list of node selector terms. The terms are ORed.
                                items:
                                  description: >-
                                    A null or empty node selector term matches no objects. The requirements of them
                                    are ANDed. The TopologySelectorTerm type implements a subset of the
                                    NodeSelectorTerm.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements by node's labels.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              Represents a key's relationship to a set of values. Valid operators are In,
                                              NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: >-
                                              An array of string values. If the operator is In or NotIn, the values array
                                              must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                              be empty. If the operator is Gt or Lt, the values array must have a single
                                              element, which will be interpreted as an integer. This array is replaced during a
                                              strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      description: A list of node selector requirements by node's fields.
                                      items:
                                        description: >-
                                          A node selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              Represents a key's relationship to a set of values. Valid operators are In,
                                              NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: >-
                                              An array of string values. If the operator is In or NotIn, the values array
                                              must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                              be empty. If the operator is Gt or Lt, the values array must have a single
                                              element, which will be interpreted as an integer. This array is replaced during a
                                              strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: >-
                                        A label query over a set of resources, in this case pods. If it's null, this
                                        PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: >-
                                            matchExpressions is a list of label selector requirements. The requirements are
                                            ANDed.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: >-
                                                  operator represents a key's relationship to a set of values. Valid operators
                                                  are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: >-
                                                  values is an array of string values. If the operator is In or NotIn, the values
                                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                                  array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: >-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                            "key", the operator is "In", and the values array contains only "value". The
                                            requirements are ANDed.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration. The keys are used to lookup values from the incoming pod
                                        labels, those key-value labels are merged with `labelSelector` as `key in (value)` to
                                        select the group of existing pods which pods will be taken into consideration for
                                        the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming pod
                                        labels will be ignored. The default value is empty. The same key is forbidden to
                                        exist in both matchLabelKeys and labelSelector. Also, matchLabelKeys cannot be
                                        set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration. The keys are used to lookup values from the incoming pod
                                        labels, those key-value labels are merged with `labelSelector` as `key notin
                                        (value)` to select the group of existing pods which pods will be taken into
                                        consideration for the incoming pod's pod (anti) affinity. Keys that don't exist in the
                                        incoming pod labels will be ignored. The default value is empty. The same key is
                                        forbidden to exist in both mismatchLabelKeys and labelSelector. Also, mismatchLabelKeys
                                        cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: >-
                                        A label query over the set of namespaces that the term applies to. The term is
                                        applied to the union of the namespaces selected by this field and the ones listed
                                        in the namespaces field. null selector and null or empty namespaces list means
                                        "this pod's namespace". An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: >-
                                            matchExpressions is a list of label selector requirements. The requirements are
                                            ANDed.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: >-
                                                  operator represents a key's relationship to a set of values. Valid operators
                                                  are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: >-
                                                  values is an array of string values. If the operator is In or NotIn, the values
                                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                                  array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: >-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                            "key", the operator is "In", and the values array contains only "value". The
                                            requirements are ANDed.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: >-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field and the
                                        ones selected by namespaceSelector. null or empty namespaces list and null
                                        namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running. Empty
                                        topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: >-
                                    A label query over a set of resources, in this case pods. If it's null, this
                                    PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: >-
                                        matchExpressions is a list of label selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              operator represents a key's relationship to a set of values. Valid operators
                                              are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: >-
                                              values is an array of string values. If the operator is In or NotIn, the values
                                              array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                              array must be empty. This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: >-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                        matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                        "key", the operator is "In", and the values array contains only "value". The
                                        requirements are ANDed.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration. The keys are used to lookup values from the incoming pod
                                    labels, those key-value labels are merged with `labelSelector` as `key in (value)` to
                                    select the group of existing pods which pods will be taken into consideration for
                                    the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming pod
                                    labels will be ignored. The default value is empty. The same key is forbidden to
                                    exist in both matchLabelKeys and labelSelector. Also, matchLabelKeys cannot be
                                    set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration. The keys are used to lookup values from the incoming pod
                                    labels, those key-value labels are merged with `labelSelector` as `key notin
                                    (value)` to select the group of existing pods which pods will be taken into
                                    consideration for the incoming pod's pod (anti) affinity. Keys that don't exist in the
                                    incoming pod labels will be ignored. The default value is empty. The same key is
                                    forbidden to exist in both mismatchLabelKeys and labelSelector. Also, mismatchLabelKeys
                                    cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: >-
                                    A label query over the set of namespaces that the term applies to. The term is
                                    applied to the union of the namespaces selected by this field and the ones listed
                                    in the namespaces field. null selector and null or empty namespaces list means
                                    "this pod's namespace". An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: >-
                                        matchExpressions is a list of label selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              operator represents a key's relationship to a set of values. Valid operators
                                              are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: >-
                                              values is an array of string values. If the operator is In or NotIn, the values
                                              array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                              array must be empty. This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: >-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                        matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                        "key", the operator is "In", and the values array contains only "value". The
                                        requirements are ANDed.
                                      type: object
                                  type: object
                                namespaces:
                                  description: >-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field and the
                                    ones selected by namespaceSelector. null or empty namespaces list and null
                                    namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running. Empty
                                    topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: >-
                                        A label query over a set of resources, in this case pods. If it's null, this
                                        PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: >-
                                            matchExpressions is a list of label selector requirements. The requirements are
                                            ANDed.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: >-
                                                  operator represents a key's relationship to a set of values. Valid operators
                                                  are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: >-
                                                  values is an array of string values. If the operator is In or NotIn, the values
                                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                                  array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: >-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                            "key", the operator is "In", and the values array contains only "value". The
                                            requirements are ANDed.
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      description: >-
                                        MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration. The keys are used to lookup values from the incoming pod
                                        labels, those key-value labels are merged with `labelSelector` as `key in (value)` to
                                        select the group of existing pods which pods will be taken into consideration for
                                        the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming pod
                                        labels will be ignored. The default value is empty. The same key is forbidden to
                                        exist in both matchLabelKeys and labelSelector. Also, matchLabelKeys cannot be
                                        set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      description: >-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                        into consideration. The keys are used to lookup values from the incoming pod
                                        labels, those key-value labels are merged with `labelSelector` as `key notin
                                        (value)` to select the group of existing pods which pods will be taken into
                                        consideration for the incoming pod's pod (anti) affinity. Keys that don't exist in the
                                        incoming pod labels will be ignored. The default value is empty. The same key is
                                        forbidden to exist in both mismatchLabelKeys and labelSelector. Also, mismatchLabelKeys
                                        cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      description: >-
                                        A label query over the set of namespaces that the term applies to. The term is
                                        applied to the union of the namespaces selected by this field and the ones listed
                                        in the namespaces field. null selector and null or empty namespaces list means
                                        "this pod's namespace". An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: >-
                                            matchExpressions is a list of label selector requirements. The requirements are
                                            ANDed.
                                          items:
                                            description: >-
                                              A label selector requirement is a selector that contains values, a key, and an
                                              operator that relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key that the selector applies to.
                                                type: string
                                              operator:
                                                description: >-
                                                  operator represents a key's relationship to a set of values. Valid operators
                                                  are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: >-
                                                  values is an array of string values. If the operator is In or NotIn, the values
                                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                                  array must be empty. This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: >-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                            "key", the operator is "In", and the values array contains only "value". The
                                            requirements are ANDed.
                                          type: object
                                      type: object
                                    namespaces:
                                      description: >-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field and the
                                        ones selected by namespaceSelector. null or empty namespaces list and null
                                        namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      description: >-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                        the pods matching the labelSelector in the specified namespaces, where
                                        co-located is defined as running on a node whose value of the label with key topologyKey
                                        matches that of any node on which any of the selected pods is running. Empty
                                        topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: >-
                                    weight associated with matching the corresponding podAffinityTerm, in the range
                                    1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  description: >-
                                    A label query over a set of resources, in this case pods. If it's null, this
                                    PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: >-
                                        matchExpressions is a list of label selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              operator represents a key's relationship to a set of values. Valid operators
                                              are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: >-
                                              values is an array of string values. If the operator is In or NotIn, the values
                                              array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                              array must be empty. This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: >-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                        matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                        "key", the operator is "In", and the values array contains only "value". The
                                        requirements are ANDed.
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  description: >-
                                    MatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration. The keys are used to lookup values from the incoming pod
                                    labels, those key-value labels are merged with `labelSelector` as `key in (value)` to
                                    select the group of existing pods which pods will be taken into consideration for
                                    the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming pod
                                    labels will be ignored. The default value is empty. The same key is forbidden to
                                    exist in both matchLabelKeys and labelSelector. Also, matchLabelKeys cannot be
                                    set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  description: >-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will be taken
                                    into consideration. The keys are used to lookup values from the incoming pod
                                    labels, those key-value labels are merged with `labelSelector` as `key notin
                                    (value)` to select the group of existing pods which pods will be taken into
                                    consideration for the incoming pod's pod (anti) affinity. Keys that don't exist in the
                                    incoming pod labels will be ignored. The default value is empty. The same key is
                                    forbidden to exist in both mismatchLabelKeys and labelSelector. Also, mismatchLabelKeys
                                    cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  description: >-
                                    A label query over the set of namespaces that the term applies to. The term is
                                    applied to the union of the namespaces selected by this field and the ones listed
                                    in the namespaces field. null selector and null or empty namespaces list means
                                    "this pod's namespace". An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: >-
                                        matchExpressions is a list of label selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: >-
                                          A label selector requirement is a selector that contains values, a key, and an
                                          operator that relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that the selector applies to.
                                            type: string
                                          operator:
                                            description: >-
                                              operator represents a key's relationship to a set of values. Valid operators
                                              are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: >-
                                              values is an array of string values. If the operator is In or NotIn, the values
                                              array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                              array must be empty. This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: >-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                        matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                        "key", the operator is "In", and the values array contains only "value". The
                                        requirements are ANDed.
                                      type: object
                                  type: object
                                namespaces:
                                  description: >-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field and the
                                    ones selected by namespaceSelector. null or empty namespaces list and null
                                    namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  description: >-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with
                                    the pods matching the labelSelector in the specified namespaces, where
                                    co-located is defined as running on a node whose value of the label with key topologyKey
                                    matches that of any node on which any of the selected pods is running. Empty
                                    topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  maxReplicas:
                    default: 32
                    description: The most workers. Lowering it applies at once.
                    format: int32
                    maximum: 1024.0
                    minimum: 1.0
                    type: integer
                  minReplicas:
                    default: 1
                    description: The fewest workers. There are never more workers than partitions.
                    format: int32
                    maximum: 1024.0
                    minimum: 1.0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have to run a worker.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations added to the pods. The operator's own take precedence.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: Labels added to the pods. The operator's own take precedence.
                    type: object
                  priorityClassName:
                    description: The workers' PriorityClass.
                    nullable: true
                    type: string
                  resources:
                    description: The CPU and memory of each worker.
                    nullable: true
                    properties:
                      limits:
                        additionalProperties:
                          description: |-
                            Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                            The serialization format is:

                            ``` <quantity>        ::= <signedNumber><suffix>

                            	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                            <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                            	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                            <decimalSI>       ::= m | "" | k | M | G | T | P | E

                            	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                            <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                            No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                            When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                            Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                            - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                            The sign will be omitted unless the number is negative.

                            Examples:

                            - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                            Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                            Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                            This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                          minimum: 0.0
                          pattern: >-
                            ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)(Ki|Mi|Gi|Ti|Pi|Ei|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                          x-kubernetes-int-or-string: true
                        description: >-
                          The most that a worker may use, in quantities such as 2 or 512Mi. It sizes its
                          buffers from the memory limit, which is 512Mi unless memory is set here or under
                          requests.
                        type: object
                      requests:
                        additionalProperties:
                          description: |-
                            Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                            The serialization format is:

                            ``` <quantity>        ::= <signedNumber><suffix>

                            	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                            <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                            	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                            <decimalSI>       ::= m | "" | k | M | G | T | P | E

                            	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                            <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                            No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                            When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                            Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                            - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                            The sign will be omitted unless the number is negative.

                            Examples:

                            - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                            Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                            Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                            This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                          minimum: 0.0
                          pattern: >-
                            ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)(Ki|Mi|Gi|Ti|Pi|Ei|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                          x-kubernetes-int-or-string: true
                        description: What the scheduler reserves, in quantities such as 250m or 512Mi.
                        type: object
                    type: object
                  scaleDownHoldSeconds:
                    default: 600
                    description: How long fewer workers must have been enough before any is removed.
                    format: int32
                    maximum: 86400.0
                    minimum: 0.0
                    type: integer
                  tolerations:
                    description: Taints that the workers tolerate, as in a Pod.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  unitsPerWorker:
                    default: 20
                    description: The throughput units that one worker is given.
                    format: int32
                    maximum: 100000.0
                    minimum: 1.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: "minReplicas is above maxReplicas: lower the one or raise the other"
                  rule: self.minReplicas <= self.maxReplicas
            required:
            - destination
            - source
            type: object
            x-kubernetes-validations:
            - message: "checkpoint.container must differ from destination.blobContainer, or readers of the archive would meet the checkpoints: name another container"
              rule: self.checkpoint.container != self.destination.blobContainer
            - message: "throughput.autoDeflate must know the namespace: set source.resourceId"
              rule: "!has(self.throughput) || !has(self.throughput.autoDeflate) || has(self.source.resourceId) || (has(self.throughput) && has(self.throughput.namespaceResourceId))"
            - message: "source.eventHubs has a pattern, and only Resource Manager can list the hubs: set source.resourceId, or name each hub in full"
              rule: >-
                has(self.source.resourceId) || (has(self.throughput) &&
                has(self.throughput.namespaceResourceId)) || !has(self.source.eventHubs) ||
                self.source.eventHubs.all(it, !it.contains('*'))
            - message: "source.resourceId and throughput.namespaceResourceId say the same thing: keep source.resourceId"
              rule: "!(has(self.source.resourceId) && has(self.throughput) && has(self.throughput.namespaceResourceId))"
          status:
            default:
              observedGeneration: -1
            description: >-
              How capture is going, summed over the hubs. While no worker reports, the
              figures of the moment (window, backlog, partitions and ingress) are absent.
            nullable: true
            properties:
              backlog:
                description: >-
                  What the hubs hold and the workers have not read. Absent while that of some hub
                  is unknown.
                nullable: true
                properties:
                  catchUpSeconds:
                    description: >-
                      An estimate of how long the backlog will last, from how fast it has been
                      shrinking. Absent unless it is.
                    format: int64
                    nullable: true
                    type: integer
                  events:
                    description: How many events are unread.
                    format: int64
                    type: integer
                  lagSeconds:
                    description: >-
                      How far the slowest reader is behind its partition's newest event, by enqueued
                      time.
                    format: int64
                    type: integer
                required:
                - events
                - lagSeconds
                type: object
              completeThroughTime:
                description: >-
                  Every event enqueued from the start until this time, on every partition of
                  every hub, is in a committed file or a reported loss, late events aside. Absent while
                  some hub has no such time, and never after hubsListedTime.
                format: date-time
                nullable: true
                type: string
              conditions:
                description: >-
                  Ready, Reconciling, Stalled, DataLoss, RetentionAtRisk; while workers report,
                  ClockSkewed; with spec.notification, NotificationFailing; with
                  spec.source.resourceId, ResourceManagerReady; only while True, HubListingFailing, HubsHeldByOlder
                  and CapturedByAzure. A reason names the cause, its message the remedy.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deletedHubs:
                description: "Hubs that were deleted while they were captured, oldest first: the latest 32."
                items:
                  description: A hub that is gone.
                  properties:
                    name:
                      description: The hub's name.
                      type: string
                    time:
                      description: When a worker noticed.
                      format: date-time
                      type: string
                  required:
                  - name
                  - time
                  type: object
                type: array
              hubCount:
                description: >-
                  How many hubs the spec selects. With patterns, absent until they have been
                  listed.
                format: int32
                nullable: true
                type: integer
              hubs:
                description: >-
                  Each hub's progress, by name. Beyond 50, those in trouble and then those
                  furthest behind.
                items:
                  description: One hub's progress.
                  properties:
                    backlog:
                      description: Its unread events.
                      nullable: true
                      properties:
                        catchUpSeconds:
                          description: >-
                            An estimate of how long the backlog will last, from how fast it has been
                            shrinking. Absent unless it is.
                          format: int64
                          nullable: true
                          type: integer
                        events:
                          description: How many events are unread.
                          format: int64
                          type: integer
                        lagSeconds:
                          description: >-
                            How far the slowest reader is behind its partition's newest event, by enqueued
                            time.
                          format: int64
                          type: integer
                      required:
                      - events
                      - lagSeconds
                      type: object
                    capturedByAzure:
                      description: Azure's own Capture still writes this hub to the same container.
                      type: boolean
                    completeThroughTime:
                      description: >-
                        Its events enqueued from the start until this time are in a committed file or a
                        reported loss.
                      format: date-time
                      nullable: true
                      type: string
                    heldBy:
                      description: The older EventHubCapture that it is left to. It then counts towards no total.
                      nullable: true
                      type: string
                    lastBlob:
                      description: Its latest commit that a worker has reported.
                      nullable: true
                      properties:
                        bytes:
                          description: Its size.
                          format: int64
                          type: integer
                        events:
                          description: How many events it holds.
                          format: int64
                          type: integer
                        hub:
                          description: The hub that its events came from.
                          type: string
                        name:
                          description: Its name in the container.
                          type: string
                        partition:
                          description: The partition that its events came from.
                          type: string
                        trigger:
                          description: "What closed it: Time, Size or Shutdown."
                          type: string
                        url:
                          description: The blob's URL, without credentials.
                          type: string
                        writeTime:
                          description: When it was committed.
                          format: date-time
                          type: string
                      required:
                      - bytes
                      - events
                      - name
                      - partition
                      - trigger
                      - url
                      - writeTime
                      type: object
                    name:
                      description: The hub's name.
                      type: string
                    partitionCount:
                      description: How many partitions it has.
                      format: int32
                      nullable: true
                      type: integer
                    reason:
                      description: What is wrong with this hub, if anything.
                      nullable: true
                      type: string
                    retentionTimeInHours:
                      description: >-
                        How long it keeps events, by what Azure says, where 1,000,000 stands for ever.
                        If absent, the spec's figure applies.
                      format: int32
                      nullable: true
                      type: integer
                    waitingSinceTime:
                      description: "With no completeThroughTime: since when it has been selected and not read."
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - name
                  type: object
                type: array
              hubsListedTime:
                description: >-
                  With patterns, when the hubs were last listed. One that was created since is
                  not captured yet.
                format: date-time
                nullable: true
                type: string
              lastBlob:
                description: The latest commit that a worker has reported.
                nullable: true
                properties:
                  bytes:
                    description: Its size.
                    format: int64
                    type: integer
                  events:
                    description: How many events it holds.
                    format: int64
                    type: integer
                  hub:
                    description: The hub that its events came from.
                    type: string
                  name:
                    description: Its name in the container.
                    type: string
                  partition:
                    description: The partition that its events came from.
                    type: string
                  trigger:
                    description: "What closed it: Time, Size or Shutdown."
                    type: string
                  url:
                    description: The blob's URL, without credentials.
                    type: string
                  writeTime:
                    description: When it was committed.
                    format: date-time
                    type: string
                required:
                - bytes
                - events
                - name
                - partition
                - trigger
                - url
                - writeTime
                type: object
              lastChange:
                description: The last change of the spec.
                nullable: true
                properties:
                  fields:
                    description: >-
                      The fields that differ from the last valid spec. Absent if the running operator
                      never saw that one, or this one is invalid.
                    items:
                      type: string
                    type: array
                  generation:
                    description: The generation that it made.
                    format: int64
                    type: integer
                  time:
                    description: When the operator saw it.
                    format: date-time
                    type: string
                required:
                - generation
                - time
                type: object
              lastLoss:
                description: The loss of events that was detected last.
                nullable: true
                properties:
                  cause:
                    description: Expired, HubRecreated or Undecodable.
                    type: string
                  detectedTime:
                    description: >-
                      When a worker noticed. Copy it to spec.acknowledgeDataLossTime to clear the
                      DataLoss condition.
                    format: date-time
                    type: string
                  firstSequence:
                    description: The first sequence number that is missing.
                    format: int64
                    type: integer
                  hub:
                    description: The hub that held the events.
                    type: string
                  lastSequence:
                    description: >-
                      The last one. Absent if the hub was recreated, as nobody knows how far the old
                      one went.
                    format: int64
                    nullable: true
                    type: integer
                  partition:
                    description: The partition that held the events.
                    type: string
                required:
                - cause
                - detectedTime
                - firstSequence
                - partition
                type: object
              losses:
                description: The losses that are not acknowledged, oldest first. Beyond 32, the latest 32.
                items:
                  description: Events that could not be archived.
                  properties:
                    cause:
                      description: Expired, HubRecreated or Undecodable.
                      type: string
                    detectedTime:
                      description: >-
                        When a worker noticed. Copy it to spec.acknowledgeDataLossTime to clear the
                        DataLoss condition.
                      format: date-time
                      type: string
                    firstSequence:
                      description: The first sequence number that is missing.
                      format: int64
                      type: integer
                    hub:
                      description: The hub that held the events.
                      type: string
                    lastSequence:
                      description: >-
                        The last one. Absent if the hub was recreated, as nobody knows how far the old
                        one went.
                      format: int64
                      nullable: true
                      type: integer
                    partition:
                      description: The partition that held the events.
                      type: string
                  required:
                  - cause
                  - detectedTime
                  - firstSequence
                  - partition
                  type: object
                type: array
              notification:
                description: Present with spec.notification.
                nullable: true
                properties:
                  waiting:
                    description: >-
                      Files that are committed and not yet announced. The NotificationFailing
                      condition says why.
                    format: int64
                    type: integer
                required:
                - waiting
                type: object
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              partitionCount:
                description: >-
                  How many partitions the hubs have, leaving out any hub whose fault keeps it
                  from saying.
                format: int32
                nullable: true
                type: integer
              partitions:
                description: Each partition's progress. Beyond 32, the 32 that are furthest behind.
                items:
                  description: One partition's progress.
                  properties:
                    archivedSequence:
                      description: >-
                        The last sequence number that is in a committed file, in a reported loss, or
                        from before the start.
                      format: int64
                      nullable: true
                      type: integer
                    backlog:
                      description: Its unread events.
                      properties:
                        catchUpSeconds:
                          description: >-
                            An estimate of how long the backlog will last, from how fast it has been
                            shrinking. Absent unless it is.
                          format: int64
                          nullable: true
                          type: integer
                        events:
                          description: How many events are unread.
                          format: int64
                          type: integer
                        lagSeconds:
                          description: >-
                            How far the slowest reader is behind its partition's newest event, by enqueued
                            time.
                          format: int64
                          type: integer
                      required:
                      - events
                      - lagSeconds
                      type: object
                    capturing:
                      description: It is claimed in storage and being read.
                      type: boolean
                    completeThroughTime:
                      description: >-
                        Its events enqueued from the start until this time are in a committed file or a
                        reported loss.
                      format: date-time
                      nullable: true
                      type: string
                    hub:
                      description: The hub that it belongs to.
                      type: string
                    id:
                      description: The partition's ID.
                      type: string
                    reason:
                      description: What is wrong with it, if anything.
                      nullable: true
                      type: string
                    window:
                      description: Its open window.
                      nullable: true
                      properties:
                        bytes:
                          description: >-
                            The encoded size of the window's open file. Events that are still to be
                            compressed count in full.
                          format: int64
                          type: integer
                        endTime:
                          description: The enqueued time at which the next one begins.
                          format: date-time
                          type: string
                        events:
                          description: Events read and not yet committed.
                          format: int64
                          type: integer
                        percent:
                          description: Progress towards the time or the size limit, whichever is nearer.
                          format: int32
                          type: integer
                        startTime:
                          description: The enqueued time at which the window begins.
                          format: date-time
                          type: string
                      required:
                      - bytes
                      - endTime
                      - events
                      - percent
                      - startTime
                      type: object
                    worker:
                      description: The pod that it is assigned to.
                      type: string
                  required:
                  - backlog
                  - capturing
                  - id
                  - worker
                  type: object
                type: array
              problems:
                description: >-
                  The faults that the operator and the up-to-date workers have found, up to 16.
                  The first is the one that the conditions name.
                items:
                  description: One thing that is wrong.
                  properties:
                    message:
                      description: The cause and the remedy.
                      type: string
                    reason:
                      description: Its name, as in a condition.
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                type: array
              start:
                description: Where the archive begins, and what became of edits to spec.start.
                nullable: true
                properties:
                  appliedGeneration:
                    description: The generation at which an edit of spec.start last replaced the workers, or 0.
                    format: int64
                    type: integer
                  initial:
                    description: spec.start as the operator first saw it.
                    nullable: true
                    properties:
                      from:
                        description: >-
                          Latest is the moment the resource was created, Earliest the oldest event that
                          the hub retains, and Time the given time. Archive continues after the newest event
                          in the container's files, to take over from Azure's Capture.
                        enum:
                        - Latest
                        - Earliest
                        - Time
                        - Archive
                        type: string
                      time:
                        description: "With from: Time, the enqueued time to begin at, in RFC 3339."
                        format: date-time
                        nullable: true
                        type: string
                    required:
                    - from
                    type: object
                  observed:
                    description: spec.start as the operator last saw it.
                    nullable: true
                    properties:
                      from:
                        description: >-
                          Latest is the moment the resource was created, Earliest the oldest event that
                          the hub retains, and Time the given time. Archive continues after the newest event
                          in the container's files, to take over from Azure's Capture.
                        enum:
                        - Latest
                        - Earliest
                        - Time
                        - Archive
                        type: string
                      time:
                        description: "With from: Time, the enqueued time to begin at, in RFC 3339."
                        format: date-time
                        nullable: true
                        type: string
                    required:
                    - from
                    type: object
                  skippedEvents:
                    description: >-
                      Events from before that time which the hub held, and which this capture passed
                      over.
                    format: int64
                    nullable: true
                    type: integer
                  time:
                    description: >-
                      The enqueued time at which the archive begins, by the checkpoints. The latest,
                      if partitions differ. Absent if none records a start at a time.
                    format: date-time
                    nullable: true
                    type: string
                required:
                - appliedGeneration
                type: object
              throughput:
                description: >-
                  What producers send to the partitions that are being read, by enqueued time,
                  and the namespace's units.
                nullable: true
                properties:
                  autoDeflate:
                    description: What autoDeflate is about to do, or why it holds.
                    nullable: true
                    properties:
                      message:
                        description: The same in words.
                        type: string
                      reason:
                        description: "Scheduled, DryRun or Lowering; or why it holds: NothingToSave, AutoInflateOff, NamespaceBusy, MetricsMissing, RecentThrottling, CatchingUp or RecentChange."
                        type: string
                      targetUnits:
                        description: The units to go to, unless it holds.
                        format: int32
                        nullable: true
                        type: integer
                    required:
                    - message
                    - reason
                    type: object
                  autoInflate:
                    description: Whether Azure raises them by itself.
                    nullable: true
                    type: boolean
                  ingressBytesPerSecond:
                    description: Bytes sent to the hubs each second.
                    format: int64
                    nullable: true
                    type: integer
                  ingressEventsPerSecond:
                    description: Events sent to the hubs each second.
                    format: int64
                    nullable: true
                    type: integer
                  lastScale:
                    description: The last change of the namespace's units that a worker made or saw.
                    nullable: true
                    properties:
                      from:
                        description: The size before.
                        format: int32
                        type: integer
                      reason:
                        description: Why.
                        type: string
                      time:
                        description: When it was decided.
                        format: date-time
                        type: string
                      to:
                        description: The size after.
                        format: int32
                        type: integer
                    required:
                    - from
                    - reason
                    - time
                    - to
                    type: object
                  maximumUnits:
                    description: How far auto-inflate may go.
                    format: int32
                    nullable: true
                    type: integer
                  namespaceUtilizationPercent:
                    description: >-
                      How much of the throughput units all producers and readers used, in the busiest
                      of the last five minutes. Absent in the Premium and Dedicated tiers.
                    format: int32
                    nullable: true
                    type: integer
                  provisionedUnits:
                    description: >-
                      The namespace's throughput units or, in the Premium tier, processing units.
                      Absent in a Dedicated cluster.
                    format: int32
                    nullable: true
                    type: integer
                  requiredUnits:
                    description: "The throughput units that these hubs' ingress takes: the larger of MB/s and thousands of events/s, rounded up. It follows a change within a minute, once the new rate is clear."
                    format: int32
                    nullable: true
                    type: integer
                  tier:
                    description: "The namespace's tier: Basic, Standard, Premium or Dedicated."
                    nullable: true
                    type: string
                type: object
              window:
                description: >-
                  The oldest open window, summed over the partitions that are in it. Its percent
                  is the fullest one's.
                nullable: true
                properties:
                  bytes:
                    description: >-
                      The encoded size of the window's open file. Events that are still to be
                      compressed count in full.
                    format: int64
                    type: integer
                  endTime:
                    description: The enqueued time at which the next one begins.
                    format: date-time
                    type: string
                  events:
                    description: Events read and not yet committed.
                    format: int64
                    type: integer
                  percent:
                    description: Progress towards the time or the size limit, whichever is nearer.
                    format: int32
                    type: integer
                  startTime:
                    description: The enqueued time at which the window begins.
                    format: date-time
                    type: string
                required:
                - bytes
                - endTime
                - events
                - percent
                - startTime
                type: object
              workers:
                description: The worker pods.
                nullable: true
                properties:
                  desired:
                    description: How many there should be.
                    format: int32
                    type: integer
                  lastScale:
                    description: The last change of their number.
                    nullable: true
                    properties:
                      from:
                        description: The size before.
                        format: int32
                        type: integer
                      reason:
                        description: Why.
                        type: string
                      time:
                        description: When it was decided.
                        format: date-time
                        type: string
                      to:
                        description: The size after.
                        format: int32
                        type: integer
                    required:
                    - from
                    - reason
                    - time
                    - to
                    type: object
                  ready:
                    description: >-
                      How many are capturing all their partitions, but for those of a hub that has a
                      fault while others have none.
                    format: int32
                    type: integer
                  scaleDown:
                    description: Fewer workers would do, and their number falls when the hold ends.
                    nullable: true
                    properties:
                      sinceTime:
                        description: When the hold began. It lasts for workers.scaleDownHoldSeconds.
                        format: date-time
                        type: string
                      to:
                        description: The most workers that were needed since then.
                        format: int32
                        type: integer
                    required:
                    - sinceTime
                    - to
                    type: object
                required:
                - desired
                - ready
                type: object
            required:
            - observedGeneration
            type: object
        required:
        - spec
        title: EventHubCapture
        type: object
        x-kubernetes-validations:
        - message: "metadata.name is used as a label on the workers: shorten it to 63 characters"
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
