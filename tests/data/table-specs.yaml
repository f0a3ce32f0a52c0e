# Specs of an EventHubTable, on which the API server and validate_table must agree. Each case's
# fields replace those of `base`. One with `refused` must be refused in those words, and any other taken.
base:
  archive: {captureRef: {name: telemetry}}
  table: {blobContainer: tables, path: telemetry}
cases:
  - spec: {}
  - spec:
      archive:
        captureRef: {name: telemetry}
        eventHubs: [orders, "insights-*"]
        earlierNameFormats: [&format "{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}/{Namespace}-{EventHub}-{PartitionId}"]
        compacted: true
  - spec:
      archive: {namespace: ns, blobContainer: archive, eventHubs: ["*"], storageAccount: account, archiveNameFormat: *format}
  - spec:
      archive: {namespace: ns.example, blobContainer: archive, eventHubs: [a], connectionStringSecretRef: {name: storage}}
  - {refused: needs captureRef, spec: {archive: {}}}
  - {refused: needs captureRef, spec: {archive: {blobContainer: archive, eventHubs: [a], storageAccount: account}}}
  - {refused: needs captureRef, spec: {archive: {namespace: ns, eventHubs: [a], storageAccount: account}}}
  - {refused: needs captureRef, spec: {archive: {namespace: ns, blobContainer: archive, eventHubs: [], storageAccount: account}}}
  - {refused: needs captureRef, spec: {archive: {namespace: ns, blobContainer: archive, eventHubs: [a]}}}
  - {refused: may stand beside, spec: {archive: {captureRef: {name: a}, namespace: ns}}}
  - {refused: may stand beside, spec: {archive: {captureRef: {name: a}, storageAccount: account}}}
  - {refused: may stand beside, spec: {archive: {captureRef: {name: a}, blobContainer: archive}}}
  - {refused: may stand beside, spec: {archive: {captureRef: {name: a}, archiveNameFormat: *format}}}
  - {refused: may stand beside, spec: {archive: {captureRef: {name: a}, connectionStringSecretRef: {name: storage}}}}
  - {refused: is not a Kubernetes name, spec: {archive: {captureRef: {name: team/a}}}}
  - {refused: "archive.eventHubs[1]", spec: {archive: {captureRef: {name: a}, eventHubs: [a, "b,c"]}}}
  - {refused: "lacks {Namespace}", spec: {archive: {captureRef: {name: a}, earlierNameFormats: ["{Year}"]}}}

  - spec: {table: {blobContainer: tables, path: "Bronze/v1.2/source=hub/_a-b/.c", storageAccount: lake}}
  - {refused: is not a container's name, spec: {table: {blobContainer: Tables, path: a}}}
  - {refused: its URL without a SAS, spec: {table: {blobContainer: tables, path: a, storageAccount: "https://a.example/?sig=x"}}}
  - {refused: empty path segment, spec: {table: {blobContainer: tables, path: ""}}}
  - {refused: empty path segment, spec: {table: {blobContainer: tables, path: /a}}}
  - {refused: empty path segment, spec: {table: {blobContainer: tables, path: a/}}}
  - {refused: empty path segment, spec: {table: {blobContainer: tables, path: a//b}}}
  - {refused: ends in a dot, spec: {table: {blobContainer: tables, path: .}}}
  - {refused: ends in a dot, spec: {table: {blobContainer: tables, path: a/../b}}}
  - {refused: not every engine takes, spec: {table: {blobContainer: tables, path: 'a\b'}}}
  - {refused: not every engine takes, spec: {table: {blobContainer: tables, path: "a\n"}}}
  - {refused: not every engine takes, spec: {table: {blobContainer: tables, path: "a b"}}}
  - {refused: names a table's log, spec: {table: {blobContainer: tables, path: a/_Delta_log/b}}}

  - spec: {commitIntervalInSeconds: 3600, maxColumns: 1000, workers: {replicas: 32}}
  - spec: {commitIntervalInSeconds: 1, maxColumns: 1, workers: {replicas: 1}}
  - {refused: commitIntervalInSeconds, spec: {commitIntervalInSeconds: 0}}
  - {refused: commitIntervalInSeconds, spec: {commitIntervalInSeconds: 3601}}
  - {refused: maxColumns, spec: {maxColumns: 0}}
  - {refused: workers.replicas, spec: {workers: {replicas: 33}}}
  - {refused: limits.memory, spec: {workers: {resources: {limits: {memory: 512MB}}}}}

  - spec: {body: {format: Avro, recordsField: records, avroSchema: '"string"'}, columns: [{name: a, type: json}]}
  - spec: {body: {format: Binary}, columns: []}
  - {refused: recordsField needs bodies, spec: {body: {format: Text, recordsField: records}}}
  - {refused: is empty, spec: {body: {recordsField: ""}}}
  - {refused: only to Avro bodies, spec: {body: {avroSchema: '"string"'}}}
  - {refused: columns need bodies, spec: {body: {format: Binary}, columns: [{name: a, type: long}]}}

  - spec:
      columns:
        - {name: température.max, type: double, path: "/a b/~0~1/0"}
        - {name: eh, type: "decimal(38,38)", path: /}
        - {name: the_eh_, type: "decimal(1, 0)", path: /1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2}
        - {name: c, type: "decimal(10,9)"}
  - {refused: "columns[1]", spec: {columns: [{name: a, type: long}, {name: a, type: string}]}}
  - {refused: is empty, spec: {columns: [{name: "", type: long}]}}
  - {refused: begins with eh_, spec: {columns: [{name: EH_key, type: long}]}}
  - {refused: which Delta forbids, spec: {columns: [{name: a b, type: long}]}}
  - {refused: which Delta forbids, spec: {columns: [{name: "a=b", type: long}]}}
  - {refused: control character, spec: {columns: [{name: "a\tb", type: long}]}}
  - {refused: is not a type, spec: {columns: [{name: a, type: int}]}}
  - {refused: is not a type, spec: {columns: [{name: a, type: "decimal(0,0)"}]}}
  - {refused: is not a type, spec: {columns: [{name: a, type: "decimal(39,0)"}]}}
  - {refused: raise p or lower s, spec: {columns: [{name: a, type: "decimal(9, 10)"}]}}
  - {refused: is not a JSON Pointer, spec: {columns: [{name: a, type: long, path: ""}]}}
  - {refused: is not a JSON Pointer, spec: {columns: [{name: a, type: long, path: a.b}]}}
  - {refused: is not a JSON Pointer, spec: {columns: [{name: a, type: long, path: /a~2}]}}
  - {refused: is too deep, spec: {columns: [{name: a, type: long, path: /1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2/3}]}}
