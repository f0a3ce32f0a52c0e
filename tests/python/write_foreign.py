"""Writes sound files that are not Capture's into a folder, with the schema of IoT Hub's routing."""

import json
import sys
from pathlib import Path

import fastavro
import pyarrow
import pyarrow.parquet

SCHEMA = {
    "type": "record",
    "name": "Message",
    "namespace": "Microsoft.Azure.Devices",
    "fields": [
        {"name": "EnqueuedTimeUtc", "type": "string"},
        {"name": "Properties", "type": {"type": "map", "values": "string"}},
        {"name": "SystemProperties", "type": {"type": "map", "values": "string"}},
        {"name": "Body", "type": ["null", "bytes"]},
    ],
}
ROW = {
    "EnqueuedTimeUtc": "2026-01-02T03:00:00Z",
    "Properties": {"a": "b"},
    "SystemProperties": {"connectionDeviceId": "d"},
    "Body": None,
}


def main() -> None:
    folder = Path(sys.argv[1])
    with (folder / "routed.avro").open("wb") as file:
        fastavro.writer(file, SCHEMA, [ROW])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([ROW]), folder / "routed.parquet")
    (folder / "routed.jsonl").write_text(json.dumps(ROW) + "\n")


if __name__ == "__main__":
    main()
