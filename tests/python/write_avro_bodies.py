"""Writes a schema, a container file of two records and a lone datum into a folder."""

import json
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import fastavro

TYPES = {
    "id": "int",
    "ratio": "double",
    "note": ["null", "string"],
    "isOpen": "boolean",
    "digest": "bytes",
    "state": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]},
    "price": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    "due": {"type": "int", "logicalType": "date"},
    "placed": {"type": "long", "logicalType": "timestamp-micros"},
    "buyer": {"type": "record", "name": "Buyer", "fields": [{"name": "name", "type": "string"}]},
    "lines": {"type": "array", "items": "long"},
}
SCHEMA = {
    "type": "record",
    "name": "Order",
    "fields": [{"name": name, "type": kind} for name, kind in TYPES.items()],
}


def order(number: int) -> dict[str, object]:
    return {
        "id": number,
        "ratio": 2.0,
        # Only the schema tells that this is no timestamp.
        "note": "2026-01-02T03:00:00Z",
        "isOpen": True,
        "digest": b"\xff\x00",
        "state": "PAID",
        "price": Decimal("-1234567.80"),
        "due": date(1969, 12, 31),
        "placed": datetime(2026, 1, 2, 3, 4, 5, 678901, UTC),
        "buyer": {"name": "é"},
        "lines": [1, 2],
    }


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "schema").write_text(json.dumps(SCHEMA))
    with (folder / "container").open("wb") as file:
        fastavro.writer(file, SCHEMA, [order(1), order(2)], codec="deflate")
    with (folder / "datum").open("wb") as file:
        fastavro.schemaless_writer(file, SCHEMA, order(3))


if __name__ == "__main__":
    main()
