"""The JSON in which the readers of a table print it."""

import base64
import json
import math
from datetime import UTC, date, datetime
from typing import Any

Row = dict[str, Any]
EVENT_ORDER = ("eh_hub", "eh_partition", "eh_enqueued", "eh_sequence", "eh_record")


def plain(value: object) -> object:
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case bytes():
            return base64.b64encode(value).decode()
        case datetime():
            return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        case date():
            return value.isoformat()
        case _:
            return str(value)


def print_table(version: int, schema: str, files: list[str], rows: list[Row]) -> None:
    """`schema` is the log's schemaString. Rows leave out their nulls."""
    rows.sort(key=lambda row: [row[name] for name in EVENT_ORDER])
    table = {
        "version": version,
        "columns": [[field["name"], field["type"]] for field in json.loads(schema)["fields"]],
        "files": sorted(files),
        "rows": [
            {name: plain(value) for name, value in row.items() if value is not None} for row in rows
        ],
    }
    print(json.dumps(table), flush=True)
