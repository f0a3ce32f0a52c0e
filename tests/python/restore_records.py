"""Fails unless a table's columns and eh_rescued give back each JSON record of an archive.

Null and absent count as the same, numbers compare by value, and timestamps by the microsecond.
"""

import argparse
import base64
import gzip
import json
from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro
import replay_table
from table_json import Row
from table_place import Place

ENVELOPE = "eh_envelope"
PATH_KEY, TYPE_KEY = "eventhubcapture.path", "eventhubcapture.type"
Json = Any


def parse(text: str | bytes) -> Json:
    """`int` refuses NaN and Infinity, as JSON does."""
    return json.loads(text, parse_float=Decimal, parse_int=Decimal, parse_constant=int)


def documents_in(body: bytes) -> list[Json]:
    plain = gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body
    text = plain.decode(json.detect_encoding(plain))
    try:
        whole = parse(text)
    except ValueError:
        return [parse_line(line) for line in text.split("\n") if line.strip()]
    return whole if isinstance(whole, list) else [whole]


def parse_line(line: str) -> Json:
    try:
        return parse(line)
    except ValueError:
        return line.strip().encode()


def records_in(body: bytes, records_field: str | None) -> list[tuple[Json, Json]]:
    """Each with the fields that stood beside its array."""
    records = []
    for document in documents_in(body):
        if isinstance(document, dict) and isinstance(document.get(records_field), list):
            records += [(record, document) for record in document.pop(records_field) or [{}]]
        else:
            records.append((document, {}))
    return records


def put(record: Json, pointer: str, value: object) -> None:
    *steps, last = (step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:])
    for step in steps:
        key: Any = int(step) if isinstance(record, list) else step
        if (record[key] if isinstance(record, list) else record.get(key)) is None:
            record[key] = {}
        record = record[key]
    record[int(last) if isinstance(record, list) else last] = value


def restore(row: Row, columns: list[Json]) -> tuple[Json, Json]:
    record = parse(row["eh_rescued"] or "{}")
    envelope = record.pop(ENVELOPE, {})
    if row["eh_error"]:
        return parse_line(row["eh_body"].decode()), envelope
    for column in columns:
        if (value := row.get(column["name"])) is not None:
            is_json = column["metadata"].get(TYPE_KEY) == "json"
            pointer = column["metadata"].get(PATH_KEY, "/" + column["name"])
            put(record, pointer, parse(value) if is_json else value)
    return record, envelope


def same(restored: Json, sent: Json) -> bool:
    match restored, sent:
        case dict(), dict():
            return all(same(restored.get(key), sent.get(key)) for key in {*restored, *sent})
        case list(), list():
            return len(restored) == len(sent) and all(map(same, restored, sent))
        case (bool(), _) | (_, bool()):
            return restored is sent
        case float(), Decimal():
            return sent in (Decimal(restored), Decimal(repr(restored)))
        case datetime(), str():
            return restored == datetime.fromisoformat(sent.upper())
        case date(), str():
            return restored.isoformat() == sent
        case bytes(), str():
            return base64.b64encode(restored).decode() == sent
        case _:
            return bool(restored == sent)


def check(body: bytes | None, rows: list[Row], columns: list[Json], field: str | None) -> None:
    if len(rows) == 1 and rows[0]["eh_error"] and rows[0]["eh_body"] == body:
        return
    records = records_in(body or b"", field)
    assert [row["eh_record"] for row in rows] == list(range(len(records))), f"the rows of {body!r}"
    for row, sent in zip(rows, records, strict=True):
        restored = restore(row, columns)
        assert same(list(restored), list(sent)), f"{sent} came back as {restored}"[:2000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Place.add_arguments(parser)
    parser.add_argument("archive", type=Path, help="a folder of one hub's files, named as Azure's")
    parser.add_argument("--records-field")
    args = parser.parse_args()

    table = replay_table.read(Place.of(args))
    fields = json.loads(table.schema)["fields"]
    columns = [column for column in fields if not column["name"].startswith("eh_")]
    rows = defaultdict(list)
    for row in sorted(table.rows, key=lambda row: row["eh_record"]):
        rows[row["eh_partition"], row["eh_sequence"]].append(row)
    for path in args.archive.rglob("*.avro"):
        with path.open("rb") as file:
            events: list[Any] = list(fastavro.reader(file))
        for event in events:
            own = rows.pop((path.parts[-7], event["SequenceNumber"]))
            check(event["Body"], own, columns, args.records_field)
    assert not rows, f"no event gave the rows of {list(rows)}"


if __name__ == "__main__":
    main()
