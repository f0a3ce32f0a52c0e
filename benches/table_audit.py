"""Fails unless a benchmark's table has each event once, in 18 typed columns and nothing rescued."""

import argparse
import sys
from collections import defaultdict

import pyarrow
from deltalake import DeltaTable, QueryBuilder

FIELDS = 18
LARGE_FILE_BYTES = 128 << 20
COUNTS = """
    SELECT count(*) AS rows, count(DISTINCT eh_sequence) AS events, max(eh_sequence) + 1 AS numbers,
        count(temperature) AS readings, count(eh_rescued) + count(eh_error) AS irregular
    FROM events GROUP BY eh_partition
"""


def faults(table: DeltaTable, events: int, is_compacted: bool) -> list[str]:
    found = []
    fields = [field.name for field in table.schema().fields if not field.name.startswith("eh_")]
    if len(fields) != FIELDS:
        found.append(f"its columns are {fields}")
    answer = QueryBuilder().register("events", table).execute(COUNTS).read_all()
    partitions = pyarrow.table(answer).to_pylist()
    if (rows := sum(counts["rows"] for counts in partitions)) != events:
        found.append(f"it has {rows} rows for {events} events")
    for counts in partitions:
        totals = {counts[name] for name in ("rows", "events", "numbers", "readings")}
        if len(totals) > 1 or counts["irregular"]:
            found.append(f"a partition has {counts}")
    days = defaultdict(list)
    for file in pyarrow.table(table.get_add_actions(flatten=True)).to_pylist():
        days[file["partition.eh_date"]].append(file["size_bytes"])
    for day, sizes in days.items():
        if is_compacted and len(sizes) > sum(sizes) / LARGE_FILE_BYTES + 1:
            found.append(f"{day} has {len(sizes)} files for {sum(sizes)} bytes")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="a folder")
    parser.add_argument("events", type=int)
    parser.add_argument("--compacted", action="store_true", help="each day must have few files")
    args = parser.parse_args()
    if found := faults(DeltaTable(args.table), args.events, args.compacted):
        sys.exit(f"the table is wrong: {'; '.join(found)}")


if __name__ == "__main__":
    main()
