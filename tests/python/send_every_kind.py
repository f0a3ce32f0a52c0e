"""Sends every kind of body, key and property that Microsoft's SDK can, to a hub of one partition.

For each event it prints the record that docs/files.md promises, in audit.py's notation.
"""

import json
import struct
import sys
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from azure.eventhub import EventData, EventHubProducerClient
from azure.eventhub.amqp import AmqpAnnotatedMessage

ID = UUID("00112233-4455-6677-8899-aabbccddeeff")
MOMENT = datetime(2023, 11, 14, 22, 13, 20, 123000, UTC)
EVERY_BYTE = bytes(range(256))


@dataclass(frozen=True)
class Case:
    name: str
    event: EventData | AmqpAnnotatedMessage
    body: bytes | None = b"body"
    properties: dict[str, str] = field(default_factory=dict)
    system: dict[str, str] = field(default_factory=dict)
    partition_key: str | None = None


def typed(amqp_type: str, value: object) -> dict[str, object]:
    """The only way to have the SDK write a type that Python lacks, or an integer past 32 bits."""
    return {"TYPE": amqp_type, "VALUE": value}


# A name, what is sent, and what is archived.
VALUES: list[tuple[str, object, str]] = [
    ("text", "né\0😀", "string:né\0😀"),
    ("empty-text", "", "string:"),
    ("long-text", "a" * 300, "string:" + "a" * 300),
    ("not-utf-8", typed("STRING", b"a\xff"), "bytes:61ff"),
    ("symbol", typed("SYMBOL", "name"), "string:name"),
    ("bytes", b"\x00\xff", "bytes:00ff"),
    ("bytearray", bytearray(b"ok"), "bytes:6f6b"),
    ("true", True, "string:true"),
    ("false", False, "string:false"),
    ("small", -1, "long:-1"),
    ("int", -(2**31), "long:-2147483648"),
    ("long", typed("LONG", -(2**63)), "long:-9223372036854775808"),
    ("ulong", typed("ULONG", 2**64 - 1), "string:18446744073709551615"),
    ("ubyte", typed("UBYTE", 255), "long:255"),
    ("short", typed("SHORT", -300), "long:-300"),
    ("float", typed("FLOAT", 1.5), "double:1.5"),
    ("double", 0.1, "double:0.1"),
    ("nan", float("nan"), "double:nan"),
    ("infinity", float("-inf"), "double:-inf"),
    ("decimal", Decimal("1.5"), "string:0x303e000000000000000000000000000f"),
    ("date", MOMENT, "long:1700000000123"),
    ("year-1", datetime.min, "long:-62135596800000"),
    ("uuid", ID, f"string:{ID}"),
    ("list", ["a"], 'string:["a"]'),
    ("empty-list", [], "string:[]"),
    (
        "mixed-list",
        [1, 0.5, True, None, 'q"', b"\xff", ID, MOMENT],
        f'string:[1,0.5,true,null,"q\\"","/w==","{ID}",1700000000123]',
    ),
    ("array", typed("ARRAY", [7, 8]), "string:[7,8]"),
    ("dict", {"a": {"b": [1]}, "c": None}, 'string:{"a":{"b":[1]},"c":null}'),
    ("empty-dict", {}, "string:{}"),
    ("dict-of-other-keys", {1: "a", None: "b"}, 'string:{"1":"a","null":"b"}'),
    (
        "described",
        (typed("SYMBOL", "com.microsoft:uri"), "a:b"),
        'string:{"descriptor":"com.microsoft:uri","value":"a:b"}',
    ),
]


def with_properties(properties: dict[Any, Any]) -> EventData:
    event = EventData("body")
    event.properties = properties
    return event


def annotated(**sections: object) -> AmqpAnnotatedMessage:
    return AmqpAnnotatedMessage(data_body=b"body", **sections)


def bodies() -> list[Case]:
    def value(name: str, sent: object, archived: bytes | None) -> Case:
        return Case(f"{name} as a value", AmqpAnnotatedMessage(value_body=sent), archived)

    items = 65_537
    long_list = b"\xd0" + struct.pack(">II", items + 4, items) + b"\x40" * items
    rows = b"\xc0\x06\x02\xa1\x01a\x54\x01" + b"\xc0\x02\x01\x40"
    return [
        Case("text", EventData("né"), "né".encode()),
        Case("bytes of several frames", EventData(EVERY_BYTE * 800), EVERY_BYTE * 800),
        Case("an empty body", EventData(b""), b""),
        Case("data sections", AmqpAnnotatedMessage(data_body=[b"ab", b"", "c"]), b"abc"),
        Case("sequences", AmqpAnnotatedMessage(sequence_body=[["a", 1], [None]]), rows),
        Case("an empty sequence", AmqpAnnotatedMessage(sequence_body=[[]]), b"\x45"),
        Case(
            "no body",
            AmqpAnnotatedMessage(value_body=None, application_properties={"a": 1}),
            None,
            {"a": "long:1"},
        ),
        value("text", "né", "né".encode()),
        value("bytes", b"\x00\xff", b"\x00\xff"),
        value("a number", 42, b"\x54\x2a"),
        # Not the shortest encoding, so it shows that the sender's own is kept.
        value("true", True, b"\x56\x01"),
        value("a date", MOMENT, b"\x83" + struct.pack(">q", 1_700_000_000_123)),
        value("a UUID", ID, b"\x98" + ID.bytes),
        value("a dict", {1: "a"}, b"\xc1\x06\x02\x54\x01\xa1\x01a"),
        value("a long list", [None] * items, long_list),
    ]


def keys() -> list[Case]:
    def key(name: str, sent: object, archived: str) -> Case:
        return Case(name, with_properties({sent: "v"}), properties={archived: "string:v"})

    return [
        key("an empty key", "", ""),
        key("a key of bytes", "né".encode(), "né"),
        key("a key that is not UTF-8", b"\xff\x00", "0xff00"),
        key("a number as a key", 1, "1"),
        Case(
            "a number as an annotation's key",
            annotated(annotations={7: "v"}),
            system={"7": "string:v"},
        ),
        Case(
            "a partition key",
            EventData("body"),
            system={"x-opt-partition-key": "string:dévice"},
            partition_key="dévice",
        ),
    ]


def values() -> list[Case]:
    sent = {name: value for name, value, _ in VALUES} | {"null": None}
    archived = {name: value for name, _, value in VALUES}
    return [
        Case("properties", with_properties(sent), properties=archived | {"null": "null"}),
        Case("annotations", annotated(annotations=sent), system=archived | {"null": "string:null"}),
    ]


def sections() -> list[Case]:
    def identified(sent: object, archived: str) -> Case:
        event = annotated(properties={"message_id": sent, "correlation_id": sent})
        system = {"message-id": archived, "correlation-id": archived}
        return Case(f"the ID {sent!r}", event, system=system)

    fields: list[tuple[str, object, str]] = [
        ("user-id", b"\xff", "bytes:ff"),
        ("to", "there", "string:there"),
        ("subject", "about", "string:about"),
        ("reply-to", "here", "string:here"),
        ("content-type", "text/csv", "string:text/csv"),
        ("content-encoding", "gzip", "string:gzip"),
        ("absolute-expiry-time", 2000, "long:2000"),
        ("creation-time", 1000, "long:1000"),
        ("group-id", "group", "string:group"),
        ("group-sequence", 7, "long:7"),
        ("reply-to-group-id", "replies", "string:replies"),
    ]
    return [
        identified("order-1", "string:order-1"),
        identified(ID, f"string:{ID}"),
        identified(b"\xff\x00", "bytes:ff00"),
        identified(2**64 - 1, "string:18446744073709551615"),
        Case(
            "the other AMQP properties",
            annotated(properties={name.replace("-", "_"): sent for name, sent, _ in fields}),
            system={name: archived for name, _, archived in fields},
        ),
        # The SDK writes delivery annotations last, out of the standard's order.
        Case(
            "sections that are not kept",
            annotated(header={"priority": 9}, footer={"a": 1}, delivery_annotations={"b": 2}),
        ),
    ]


def main() -> None:
    # A retry could send an event twice, which would look like a fault of the archive.
    with EventHubProducerClient.from_connection_string(sys.argv[1], retry_total=0) as client:
        for case in [*bodies(), *keys(), *values(), *sections()]:
            # The SDK encodes an event in a batch by another path than a lone one.
            client.send_event(case.event, partition_key=case.partition_key)
            client.send_batch([case.event], partition_key=case.partition_key)
            for manner in ["alone", "in a batch"]:
                promise = {
                    "name": f"{case.name}, {manner}",
                    "body": None if case.body is None else case.body.hex(),
                    "properties": list(case.properties.items()),
                    "system": list(case.system.items()),
                }
                print(json.dumps(promise))


if __name__ == "__main__":
    main()
