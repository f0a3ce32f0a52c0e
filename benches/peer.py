"""The Python peer: what a user would write instead, on Microsoft's Python SDKs and fastavro.

It writes Capture's Avro by window, in checksummed blocks of 4 MiB, and a checkpoint after each
file. It has no claims, recovery or metrics, so it does less than the worker.
"""

import argparse
import io
import json
import os
import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import fastavro
from azure.eventhub import (
    EventData,
    EventHubConsumerClient,
    PartitionContext,
    TransportType,
    parse_connection_string,
)
from azure.storage.blob import BlobBlock, ContainerClient
from fastavro.write import Writer

BLOCK_BYTES = 4 << 20
WINDOW_MS = 3_600_000
SCHEMA = fastavro.parse_schema(json.loads(Path(__file__).with_name("capture.avsc").read_text()))


@lru_cache(maxsize=1024)
def date_text(second: int) -> str:
    return time.strftime("%-m/%-d/%Y %-I:%M:%S %p", time.gmtime(second))


def with_text_keys(entries: dict[Any, Any] | None) -> dict[str, Any]:
    return {key.decode(): value for key, value in entries.items()} if entries else {}


def record(event: EventData) -> dict[str, Any]:
    message = event.raw_amqp_message
    system = with_text_keys(message.annotations)
    return {
        "SequenceNumber": system.pop("x-opt-sequence-number"),
        "Offset": system.pop("x-opt-offset").decode(),
        "EnqueuedTimeUtc": date_text(system["x-opt-enqueued-time"] // 1000),
        "SystemProperties": system,
        "Properties": with_text_keys(message.application_properties),
        "Body": b"".join(message.body),
    }


class File:
    def __init__(self, container: ContainerClient, partition: str, window: int, codec: str) -> None:
        start = time.strftime("%Y/%m/%d/%H/%M/%S", time.gmtime(window * WINDOW_MS // 1000))
        self.blob = container.get_blob_client(f"bench/telemetry/{partition}/{start}.avro")
        self.checkpoint = container.get_blob_client(f"checkpoints/{partition}.json")
        self.window = window
        self.buffer = io.BytesIO()
        self.writer = Writer(self.buffer, SCHEMA, codec=codec, sync_interval=128 << 10)
        self.blocks: list[BlobBlock] = []
        self.offset = ""

    def write(self, record: dict[str, Any]) -> None:
        self.writer.write(record)
        self.offset = record["Offset"]
        if self.buffer.tell() >= BLOCK_BYTES:
            self.stage()

    def stage(self) -> None:
        self.blocks.append(BlobBlock(f"{len(self.blocks):08}"))
        self.blob.stage_block(self.blocks[-1].id, self.buffer.getvalue(), validate_content=True)
        self.buffer.seek(0)
        self.buffer.truncate()

    def commit(self) -> None:
        self.writer.flush()
        if self.buffer.tell():
            self.stage()
        self.blob.commit_block_list(self.blocks)
        self.checkpoint.upload_blob(json.dumps({"offset": self.offset}), overwrite=True)


class Partition:
    def __init__(self, container: ContainerClient, codec: str, events: int) -> None:
        self.container, self.codec, self.end = container, codec, events
        self.next_sequence = 0
        self.file: File | None = None
        self.done = threading.Event()

    def archive(self, context: PartitionContext, events: list[EventData]) -> None:
        for entry in map(record, events):
            # The SDK repeats events after it has reconnected.
            if entry["SequenceNumber"] < self.next_sequence:
                continue
            self.next_sequence = entry["SequenceNumber"] + 1
            window = entry["SystemProperties"]["x-opt-enqueued-time"] // WINDOW_MS
            if self.file is None or window > self.file.window:
                if self.file:
                    self.file.commit()
                self.file = File(self.container, context.partition_id, window, self.codec)
            self.file.write(entry)
        if self.file and self.next_sequence >= self.end and not self.done.is_set():
            self.file.commit()
            self.done.set()


def consumer(hub: str) -> EventHubConsumerClient:
    options: dict[str, Any] = {}
    if certificate := os.environ.get("SSL_CERT_FILE"):
        # With TLS, the SDK takes a port only as a custom endpoint.
        endpoint = parse_connection_string(hub).endpoint
        hub = hub.replace(endpoint, endpoint.rpartition(":")[0])
        options = {
            "connection_verify": certificate,
            "custom_endpoint_address": endpoint,
            "transport_type": TransportType.Amqp,
        }
    return EventHubConsumerClient.from_connection_string(hub, consumer_group="capture", **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hub", help="a connection string")
    parser.add_argument("partitions", type=int)
    parser.add_argument("events", type=int, help="stop after this many of each partition")
    parser.add_argument("prefetch", type=int)
    parser.add_argument("storage", help="a connection string")
    parser.add_argument("container")
    parser.add_argument("codec", choices=["null", "deflate"])
    args = parser.parse_args()

    # On several cores, the threads spend as much again on handing over the interpreter's lock.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    container = ContainerClient.from_connection_string(args.storage, args.container)
    partitions = [Partition(container, args.codec, args.events) for _ in range(args.partitions)]
    for number, partition in enumerate(partitions):
        client = consumer(args.hub)
        options = {
            "on_event_batch": partition.archive,
            "partition_id": str(number),
            "starting_position": "-1",
            "prefetch": args.prefetch,
            "max_batch_size": args.prefetch,
        }
        threading.Thread(target=client.receive_batch, kwargs=options, daemon=True).start()
    for partition in partitions:
        partition.done.wait()
    # Closing the clients takes seconds, which are no part of archiving.
    os._exit(0)


if __name__ == "__main__":
    main()
