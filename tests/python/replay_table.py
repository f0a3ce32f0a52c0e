"""Prints a table by replaying its log with pyarrow alone, which shares no code with Delta's kernel.

It fails on whatever would mislead or stop an older engine.
"""

import argparse
import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import pyarrow
import pyarrow.parquet
from table_json import Row, print_table
from table_place import Place

Action = dict[str, Any]
ARROW_TYPES = {
    "string": pyarrow.string(),
    "long": pyarrow.int64(),
    "double": pyarrow.float64(),
    "boolean": pyarrow.bool_(),
    "timestamp": pyarrow.timestamp("us", "UTC"),
    "date": pyarrow.date32(),
    "binary": pyarrow.binary(),
}
OWN_FILE = re.compile(r"eh_date=(\d{4}-\d\d-\d\d)/part-ehc-[0-9a-f-]+\.parquet")


@dataclass
class State:
    protocol: Action = field(default_factory=dict)
    metadata: Action = field(default_factory=dict)
    files: dict[str, Action] = field(default_factory=dict)
    txns: dict[str, int] = field(default_factory=dict)

    def apply(self, action: Action) -> None:
        self.protocol = action.get("protocol") or self.protocol
        self.metadata = action.get("metaData") or self.metadata
        if add := action.get("add"):
            self.files[unquote(add["path"])] = add
        if remove := action.get("remove"):
            self.files.pop(unquote(remove["path"]), None)
        if txn := action.get("txn"):
            self.txns[txn["appId"]] = txn["version"]

    def outline(self) -> object:
        stats = {name: json.loads(add["stats"]) for name, add in self.files.items()}
        return json.loads(self.metadata["schemaString"]), stats, self.txns


def read_parquet(content: bytes) -> pyarrow.Table:
    return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read(use_threads=False)


def by_version(stored: dict[str, bytes], suffix: str) -> dict[int, bytes]:
    matches = (re.fullmatch(rf"_delta_log/(\d{{20}})\.{suffix}", name) for name in stored)
    return {int(found[1]): stored[found[0]] for found in matches if found}


def from_checkpoint(content: bytes) -> State:
    state = State()
    for action in read_parquet(content).to_pylist(maps_as_pydicts="strict"):
        state.apply(action)
    return state


def replay(stored: dict[str, bytes]) -> tuple[int, State]:
    """From as far back as the log goes. Each later checkpoint must agree with it."""
    commits, checkpoints = by_version(stored, "json"), by_version(stored, r"checkpoint\.parquet")
    start = -1 if 0 in commits else min(it for it in checkpoints if it + 1 >= min(commits))
    state = State() if start < 0 else from_checkpoint(checkpoints[start])
    for version in range(start + 1, max(commits) + 1):
        for line in commits[version].splitlines():
            action = json.loads(line)
            if remove := action.get("remove"):
                assert unquote(remove["path"]) in state.files, f"{version} removes a dead file"
            state.apply(action)
        if version in checkpoints:
            found, wanted = from_checkpoint(checkpoints[version]).outline(), state.outline()
            assert found == wanted, f"checkpoint {version} has {found}, and the log {wanted}"
    return max(commits), state


def arrow_type(delta_type: object) -> pyarrow.DataType:
    assert isinstance(delta_type, str), f"a column is nested: {delta_type}"
    if decimal := re.fullmatch(r"decimal\((\d+),(\d+)\)", delta_type):
        return pyarrow.decimal128(int(decimal[1]), int(decimal[2]))
    return ARROW_TYPES[delta_type]


def bound(stated: str | Decimal, like: object, is_maximum: bool) -> object:
    match like:
        case datetime():
            # Readers allow for a maximum that is cut to the millisecond.
            return datetime.fromisoformat(str(stated)) + timedelta(microseconds=999 * is_maximum)
        case date():
            return date.fromisoformat(str(stated))
        case float():
            return float(stated)
        case _:
            return stated


def check_statistics(name: str, text: str, columns: dict[str, list[Any]]) -> None:
    stats = json.loads(text, parse_float=Decimal)
    assert stats["numRecords"] == len(columns["eh_sequence"]), name
    for kind in ("minValues", "maxValues", "nullCount"):
        assert {"eh_sequence", "eh_enqueued"} <= set(stats[kind]), f"{name} lacks {kind}"
    for column, count in stats["nullCount"].items():
        values = columns.get(column, [None] * stats["numRecords"])
        assert count == values.count(None), f"{name}: the nulls of {column}"
    for kind, extreme in [("minValues", min), ("maxValues", max)]:
        for column, stated in stats[kind].items():
            values = [value for value in columns.get(column, []) if value is not None]
            if values and stated is not None:
                limit: Any = bound(stated, values[0], extreme is max)
                assert extreme([limit, *values]) == limit, f"{name}: {kind} of {column} is {stated}"


def rows_of(name: str, add: Action, content: bytes, types: dict[str, Any]) -> list[Row]:
    assert add["size"] == len(content), name
    data, day = read_parquet(content), date.fromisoformat(add["partitionValues"]["eh_date"])
    if own := OWN_FILE.fullmatch(name):
        assert own[1] == day.isoformat(), name
        for column in data.schema:
            assert column.type == types[column.name], f"{name}: {column}"
        check_statistics(name, add["stats"], data.to_pydict())
    rows = data.to_pylist()
    assert all(row["eh_enqueued"].date() == day for row in rows), f"{name} has another day's rows"
    return [row | {"eh_date": day} for row in rows]


@dataclass(frozen=True)
class Replayed:
    version: int
    schema: str
    files: list[str]
    rows: list[Row]


def read(place: Place) -> Replayed:
    stored = place.read_files()
    version, state = replay(stored)
    assert (state.protocol["minReaderVersion"], state.protocol["minWriterVersion"]) == (1, 2)
    assert state.metadata["partitionColumns"] == ["eh_date"]
    schema = state.metadata["schemaString"]
    types = {column["name"]: arrow_type(column["type"]) for column in json.loads(schema)["fields"]}
    files = state.files.items()
    rows = [row for name, add in files for row in rows_of(name, add, stored[name], types)]
    return Replayed(version, schema, list(state.files), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Place.add_arguments(parser)
    table = read(Place.of(parser.parse_args()))
    print_table(table.version, table.schema, table.files, table.rows)


if __name__ == "__main__":
    main()
