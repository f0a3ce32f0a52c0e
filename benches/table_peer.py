"""The table's peer: what a user would write instead, on fastavro, pyarrow.json and deltalake.

It writes the same columns, and a txn for each partition. It reads and writes local folders, and
neither rescues values nor compacts, so it does less than the worker.
"""

import argparse
import io
import json
import os
from pathlib import Path
from typing import Any

import fastavro
import pyarrow
import pyarrow.json
from deltalake import CommitProperties, Transaction, write_deltalake

EVENTS_PER_COMMIT = 100_000
TIMESTAMP = pyarrow.timestamp("us", "UTC")
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def rows_of(path: Path, hub: str, partition: str) -> pyarrow.Table:
    with path.open("rb") as file:
        events: list[Any] = list(fastavro.reader(file))
    count, system = len(events), [event["SystemProperties"] for event in events]
    enqueued_us = [entries["x-opt-enqueued-time"] * 1000 for entries in system]
    enqueued = pyarrow.array(enqueued_us, TIMESTAMP)
    fields = pyarrow.json.read_json(
        io.BytesIO(b"\n".join(event["Body"] for event in events)),
        pyarrow.json.ReadOptions(use_threads=False, block_size=1 << 24),
        pyarrow.json.ParseOptions(explicit_schema=pyarrow.schema({"time": TIMESTAMP})),
    )
    columns = {
        "eh_hub": pyarrow.repeat(hub, count),
        "eh_partition": pyarrow.repeat(partition, count),
        "eh_sequence": [event["SequenceNumber"] for event in events],
        "eh_record": pyarrow.repeat(0, count),
        "eh_enqueued": enqueued,
        "eh_date": enqueued.cast(pyarrow.date32()),
        "eh_key": [entries.get("x-opt-partition-key") for entries in system],
        "eh_properties": [to_json(event["Properties"]) for event in events],
        "eh_system_properties": [to_json(entries) for entries in system],
        "eh_rescued": pyarrow.nulls(count, pyarrow.string()),
        "eh_body": pyarrow.nulls(count, pyarrow.binary()),
        "eh_error": pyarrow.nulls(count, pyarrow.string()),
    }
    return pyarrow.table(columns | dict(zip(fields.column_names, fields.columns, strict=True)))


def commit(table: Path, batch: list[pyarrow.Table]) -> None:
    places = {
        f"{rows['eh_hub'][0]}/{rows['eh_partition'][0]}": rows["eh_sequence"][-1].as_py()
        for rows in batch
    }
    transactions = [Transaction(name, sequence) for name, sequence in places.items()]
    write_deltalake(
        table,
        pyarrow.concat_tables(batch, promote_options="default"),
        mode="append",
        schema_mode="merge",
        partition_by=["eh_date"],
        commit_properties=CommitProperties(app_transactions=transactions),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a folder of files in Azure's name format")
    parser.add_argument("table", type=Path)
    args = parser.parse_args()

    # Threads on several cores would spend more CPU on the same work.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    batch: list[pyarrow.Table] = []
    for path in sorted(args.archive.rglob("*.avro")):
        _, hub, partition, *_ = path.relative_to(args.archive).parts
        batch.append(rows_of(path, hub, partition))
        if sum(map(len, batch)) >= EVENTS_PER_COMMIT:
            commit(args.table, batch)
            batch = []
    if batch:
        commit(args.table, batch)


if __name__ == "__main__":
    main()
