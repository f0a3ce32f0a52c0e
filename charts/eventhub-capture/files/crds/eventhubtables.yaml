# Generated from src/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: eventhubtables.eventhubcapture.dev
spec:
  group: eventhubcapture.dev
  names:
    kind: EventHubTable
    plural: eventhubtables
    shortNames:
    - eht
    singular: eventhubtable
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.rows
      name: Rows
      type: integer
    - jsonPath: .status.version
      name: Version
      type: integer
    - jsonPath: .status.lagSeconds
      name: Lag
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.files
      name: Files
      priority: 1
      type: integer
    - jsonPath: .status.url
      name: URL
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Loads an archive of Azure event hubs into a typed, compact Delta table, each
          event once.
        properties:
          spec:
            description: Which archive to load, into which Delta table, and how bodies become rows.
            properties:
              archive:
                description: The files to load.
                properties:
                  archiveNameFormat:
                    description: How the files are named. If absent, Azure's default.
                    maxLength: 512
                    nullable: true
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
                    description: The container of the files.
                    maxLength: 63
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a container's name: use lower-case letters and digits, with single hyphens between them"
                      rule: self.matches(r'^[a-z0-9]+(-[a-z0-9]+)*$')
                    - message: "is too short for a container's name: use 3 to 63 characters"
                      rule: self.matches(r'...')
                  captureRef:
                    description: >-
                      An EventHubCapture in this Kubernetes namespace. It stands for namespace,
                      storageAccount, blobContainer, archiveNameFormat and connectionStringSecretRef.
                    nullable: true
                    properties:
                      name:
                        description: Its name.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                          rule: >-
                            self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - name
                    type: object
                  compacted:
                    description: >-
                      The hubs' cleanup policy is Compact, so gaps in sequence numbers are not
                      reported. With captureRef, its source.compacted counts too.
                    type: boolean
                  connectionStringSecretRef:
                    description: >-
                      A Secret that holds the storage account's connection string. If absent,
                      workload identity is used, with storageAccount.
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
                  earlierNameFormats:
                    description: >-
                      How older files are named, oldest first. With captureRef, only those that its
                      checkpoints no longer record.
                    items:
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
                    maxItems: 16
                    type: array
                  eventHubs:
                    description: >-
                      Names, or patterns in which * stands for any text. Required without captureRef,
                      and with it all of the capture's hubs if absent.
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
                      in file names.
                    maxLength: 253
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a name or a host name: write it like mynamespace or mynamespace.servicebus.windows.net, with no scheme, port or slash"
                      rule: >-
                        self.matches(r'^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$')
                  storageAccount:
                    description: >-
                      The storage account's name, URL or resource ID. Not needed with a connection
                      string.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a storage account: give its name in lower case, its URL without a SAS, or its resource ID"
                      rule: self.matches(r'^([a-z0-9]{3,24}|https?://[^?#@\s]+|/(?i:subscriptions)/\S+)$')
                type: object
                x-kubernetes-validations:
                - message: "only eventHubs, earlierNameFormats and compacted may stand beside captureRef, since the capture gives the rest: remove the other fields, or captureRef"
                  rule: "!has(self.captureRef) || !(has(self.__namespace__) || has(self.storageAccount) || has(self.blobContainer) || has(self.archiveNameFormat) || has(self.connectionStringSecretRef))"
                - message: "needs captureRef, or else all of namespace, blobContainer, eventHubs, and storageAccount or connectionStringSecretRef: add what is missing"
                  rule: >-
                    has(self.captureRef) || (has(self.__namespace__) && has(self.blobContainer) &&
                    has(self.eventHubs) && size(self.eventHubs) > 0 && (has(self.storageAccount) ||
                    has(self.connectionStringSecretRef)))
              body:
                default:
                  format: JSON
                description: What the events' bodies hold.
                properties:
                  avroSchema:
                    description: >-
                      With Avro, the schema as JSON, for bodies that are one datum. A body that is a
                      container file brings its own.
                    maxLength: 131072
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is empty: give the schema as JSON, or remove it"
                      rule: self.matches(r'\S')
                  format:
                    default: JSON
                    description: >-
                      JSON and Avro give typed columns. Text gives the string column body, and Binary
                      only eh_body. Immutable.
                    enum:
                    - JSON
                    - Avro
                    - Text
                    - Binary
                    type: string
                    x-kubernetes-validations:
                    - message: "is immutable, because it belongs to the table that exists: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                      rule: self == oldSelf
                  recordsField:
                    description: >-
                      A top-level field that holds an array, each element of which is a row. Azure
                      Monitor's is records.
                    maxLength: 255
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is empty: name a field, or remove it"
                      rule: self.matches(r'[\s\S]')
                    - message: "has a control character, such as a tab or a line break: remove it"
                      rule: "!self.matches(r'[\\x00-\\x1F\\x7F-\\x9F]')"
                type: object
                x-kubernetes-validations:
                - message: "recordsField needs bodies that have fields: remove it, or set format to JSON or Avro"
                  rule: "!has(self.recordsField) || self.format in ['JSON', 'Avro']"
                - message: "avroSchema applies only to Avro bodies: remove it, or set format to Avro"
                  rule: "!has(self.avroSchema) || self.format == 'Avro'"
              columns:
                description: >-
                  Columns whose names and types you choose. One that is added later applies to
                  later rows. Its type and path cannot change.
                items:
                  description: One typed column.
                  properties:
                    name:
                      description: >-
                        Its name, which cannot begin with eh_, hold a space or any of ,;{}()=, or
                        differ from another only in letter case.
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: "is empty: name the column"
                        rule: self.matches(r'[\s\S]')
                      - message: "has a control character, such as a tab or a line break: remove it"
                        rule: "!self.matches(r'[\\x00-\\x1F\\x7F-\\x9F]')"
                      - message: "has a space or one of ,;{}()=, which Delta forbids: choose another name, and give the field's own in path"
                        rule: "!self.matches(r'[ ,;{}()=]')"
                      - message: "begins with eh_, which is kept for the event's own columns: choose another name, and give the field's own in path"
                        rule: "!self.matches(r'^[Ee][Hh]_')"
                    path:
                      description: >-
                        A JSON Pointer to its value in a record, such as /reading/celsius. If absent,
                        the top-level field of that name.
                      maxLength: 1024
                      nullable: true
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a JSON Pointer: write it like /reading/celsius, with ~1 for a slash in a name and ~0 for a tilde"
                        rule: self.matches(r'^(/([^/~]|~[01])*)+$')
                      - message: "is too deep: use at most 32 segments, or take the value's parent as json"
                        rule: "!self.matches(r'^(/[^/]*){32}/')"
                    type:
                      description: string, long, double, boolean, timestamp, date, decimal(p,s), binary or json.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a type: use string, long, double, boolean, timestamp, date, binary, json, or decimal(p,s) with p from 1 to 38 and s from 0 to p"
                        rule: >-
                          self.matches(r'^(string|long|double|boolean|timestamp|date|binary|json|decimal\(([1-9]|[12][0-9]|3[0-8]), ?[1-3]?[0-9]\))$')
                      - message: "has more digits after the point than in all: in decimal(p,s), raise p or lower s"
                        rule: "!self.matches(r'^decimal\\([0-9]{1,2}, ?[0-9]{1,2}\\)$') || int(self.findAll('[0-9]+')[1]) <= int(self.findAll('[0-9]+')[0])"
                      - message: "cannot change, because the table's files hold the column in its first type: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                        rule: self.replace(', ', ',') == oldSelf.replace(', ', ',')
                  required:
                  - name
                  - type
                  type: object
                  x-kubernetes-validations:
                  - message: "path cannot change, because the column would then hold two different fields: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                    rule: "(has(self.path) ? self.path : '/' + self.name) == (has(oldSelf.path) ? oldSelf.path : '/' + oldSelf.name)"
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              commitIntervalInSeconds:
                default: 300
                description: How often new files are looked for and committed.
                format: int32
                maximum: 3600.0
                minimum: 1.0
                type: integer
              maxColumns:
                default: 200
                description: >-
                  No field is given a column once the table has this many, not counting those
                  that begin with eh_.
                format: int32
                maximum: 1000.0
                minimum: 1.0
                type: integer
              newFields:
                default: AddColumn
                description: "What becomes of a top-level field that has no column: AddColumn gives it one, and Rescue keeps it in eh_rescued."
                enum:
                - AddColumn
                - Rescue
                type: string
              serviceAccountName:
                description: >-
                  The ServiceAccount of the worker pods, which carries their workload identity.
                  If absent, that of the capture in captureRef. It needs no Kubernetes permissions.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end"
                  rule: >-
                    self.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$')
              startTime:
                description: >-
                  Events enqueued before this time are left out. If absent, the table begins with
                  the oldest file. Moving it back loads nothing that was passed over.
                format: date-time
                nullable: true
                type: string
              suspend:
                default: false
                description: Remove the workers. Loading later resumes where it stopped.
                type: boolean
              table:
                description: Where the table is. Immutable, but for connectionStringSecretRef.
                properties:
                  blobContainer:
                    description: The container. It must exist.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a container's name: use lower-case letters and digits, with single hyphens between them"
                      rule: self.matches(r'^[a-z0-9]+(-[a-z0-9]+)*$')
                    - message: "is too short for a container's name: use 3 to 63 characters"
                      rule: self.matches(r'...')
                    - message: "is immutable, because it belongs to the table that exists: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                      rule: self == oldSelf
                  connectionStringSecretRef:
                    description: >-
                      A Secret that holds a connection string for the table alone. It may change, but
                      must lead to the same account.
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
                  path:
                    description: "The table's folder, which must hold nothing else: letters, digits and any of ._=-, with / between folders."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: "has a character that not every engine takes in a table's path: use letters, digits and any of ._=-, with / between folders"
                      rule: self.matches(r'^[-._=/A-Za-z0-9]*$')
                    - message: "has an empty path segment: name a folder, with no leading, trailing or doubled slash"
                      rule: "!self.matches(r'(^|/)(/|$)')"
                    - message: "has a path segment that ends in a dot, which storage would drop: remove it"
                      rule: "!self.matches(r'\\.(/|$)')"
                    - message: "names a table's log: give the folder that holds _delta_log"
                      rule: "!self.matches(r'(^|/)(?i:_delta_log)(/|$)')"
                    - message: "is immutable, because it belongs to the table that exists: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                      rule: self == oldSelf
                  storageAccount:
                    description: >-
                      The name, URL or resource ID of the storage account, reached with workload
                      identity unless connectionStringSecretRef is set here.
                    maxLength: 512
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "is not a storage account: give its name in lower case, its URL without a SAS, or its resource ID"
                      rule: self.matches(r'^([a-z0-9]{3,24}|https?://[^?#@\s]+|/(?i:subscriptions)/\S+)$')
                    - message: "is immutable, because it belongs to the table that exists: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                      rule: self == oldSelf
                required:
                - blobContainer
                - path
                type: object
                x-kubernetes-validations:
                - message: "storageAccount is immutable, because it belongs to the table that exists: restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
                  rule: has(self.storageAccount) == has(oldSelf.storageAccount)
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
                  replicas:
                    default: 1
                    description: How many workers divide the partitions. The first also does the upkeep.
                    format: int32
                    maximum: 32.0
                    minimum: 1.0
                    type: integer
                  resources:
                    description: The CPU and memory of each worker. The memory limit must be at least 256Mi.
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
                type: object
            required:
            - archive
            - table
            type: object
            x-kubernetes-validations:
            - message: "columns need bodies that have fields: remove them, or set body.format to JSON or Avro"
              rule: "!has(self.columns) || size(self.columns) == 0 || self.body.format in ['JSON', 'Avro']"
          status:
            default:
              observedGeneration: -1
            description: >-
              How loading is going. While no worker reports, lagSeconds is absent and the
              other figures are the last that were known.
            nullable: true
            properties:
              archiveRevision:
                description: A digest of the archive and the hubs of which completeThroughTime speaks.
                nullable: true
                type: string
              bytes:
                description: The size of the table's data files.
                format: int64
                nullable: true
                type: integer
              columns:
                description: How many columns it has, not counting those that begin with eh_.
                format: int32
                nullable: true
                type: integer
              completeThroughTime:
                description: "With captureRef: the table has every event of the capture's hubs that it selects, and that was enqueued from the table's beginning until this time, apart from late events, losses and gaps. It is a completeThroughTime that the capture had before every worker last caught up. A change of the archive or of the capture's hubs removes it until that has happened again."
                format: date-time
                nullable: true
                type: string
              conditions:
                description: >-
                  Ready, Reconciling, Stalled; once the table has been read, ArchiveGap and
                  RowsRescued; only while True, UpkeepFailing. A reason names the cause, its message the
                  remedy.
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
              files:
                description: How many data files the table has.
                format: int64
                nullable: true
                type: integer
              gaps:
                description: >-
                  Each partition's latest range of events that the archive lacks, for up to 32
                  partitions.
                items:
                  description: Events that the archive lacked.
                  properties:
                    firstSequence:
                      description: The first sequence number that is missing.
                      format: int64
                      type: integer
                    hub:
                      description: The hub that they were sent to.
                      type: string
                    lastSequence:
                      description: The last one.
                      format: int64
                      type: integer
                    partition:
                      description: Its partition.
                      type: string
                  required:
                  - firstSequence
                  - hub
                  - lastSequence
                  - partition
                  type: object
                type: array
              lagSeconds:
                description: >-
                  The age, by its name, of the oldest archive file that has been found and is not
                  in the table; 0 if there is none. Absent unless every worker says.
                format: int64
                nullable: true
                type: integer
              lastCommit:
                description: The latest commit of rows that a worker has reported.
                nullable: true
                properties:
                  rows:
                    description: How many rows it added.
                    format: int64
                    type: integer
                  time:
                    description: When it was made.
                    format: date-time
                    type: string
                  version:
                    description: The version that it made.
                    format: int64
                    type: integer
                required:
                - rows
                - time
                - version
                type: object
              missingEvents:
                description: How many events the archive lacked when the table passed their place.
                format: int64
                nullable: true
                type: integer
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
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
              rescuedFields:
                description: The fields that the running workers have rescued most often, up to 8.
                items:
                  description: A top-level field of which no column took all.
                  properties:
                    name:
                      description: The field's name.
                      type: string
                    remedy:
                      description: Why, and what to do.
                      type: string
                    rows:
                      description: In how many rows it was rescued, since the workers started.
                      format: int64
                      type: integer
                  required:
                  - name
                  - remedy
                  - rows
                  type: object
                type: array
              rescuedRows:
                description: Rows with something in eh_rescued.
                format: int64
                nullable: true
                type: integer
              rows:
                description: >-
                  How many rows it has. Absent, like rescuedRows and unparsedRows, if another
                  engine has added a file without statistics.
                format: int64
                nullable: true
                type: integer
              unparsedRows:
                description: Rows whose body could not be parsed, and is in eh_body.
                format: int64
                nullable: true
                type: integer
              url:
                description: The table's URL, without credentials.
                nullable: true
                type: string
              version:
                description: >-
                  The latest version of its log that a worker has read. The counts of rows, files
                  and columns are of that version.
                format: int64
                nullable: true
                type: integer
              workers:
                description: The worker pods.
                nullable: true
                properties:
                  desired:
                    description: How many there should be.
                    format: int32
                    type: integer
                  ready:
                    description: How many are up to date and loading.
                    format: int32
                    type: integer
                required:
                - desired
                - ready
                type: object
            required:
            - observedGeneration
            type: object
        required:
        - spec
        title: EventHubTable
        type: object
        x-kubernetes-validations:
        - message: "metadata.name is used as a label on the workers: shorten it to 63 characters"
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
