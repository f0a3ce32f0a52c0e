"""A Blob Storage endpoint that takes its time over every call and keeps no archive data.

Azurite would have to hold the gigabytes, and would set the pace itself.
"""

import itertools
import sys
import threading
import time
import traceback
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

DATE = "Thu, 01 Jan 2026 00:00:00 GMT"
CONSTANT_HEADERS = {
    "x-ms-blob-type": "BlockBlob",
    "x-ms-lease-state": "available",
    "x-ms-lease-status": "unlocked",
    "x-ms-has-immutability-policy": "false",
    "x-ms-has-legal-hold": "false",
    "x-ms-request-id": "00000000-0000-0000-0000-000000000000",
    "x-ms-request-server-encrypted": "true",
    "x-ms-server-encrypted": "true",
    "x-ms-delete-type-permanent": "true",
}


@dataclass
class Blob:
    etag: str
    metadata: dict[str, str]
    content: bytes


# A worker lists only to find an earlier archive, and a benchmark starts with none.
NO_BLOBS = Blob('"none"', {}, b"<EnumerationResults><Blobs/><NextMarker/></EnumerationResults>")


@dataclass(frozen=True)
class Call:
    answered: float
    method: str
    path: str
    is_block: bool
    body_bytes: int
    # Of the file that it commits, if it does.
    events: int | None


@dataclass
class Reply:
    status: int
    blob: Blob | None = None
    error: str | None = None


class SlowStorage(ThreadingHTTPServer):
    request_queue_size = 2048

    def __init__(self, seconds_per_call: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.seconds_per_call = seconds_per_call
        self.blobs: dict[str, Blob] = {}
        self.archive_bytes = 0
        self.calls: list[Call] = []
        self.versions = itertools.count()
        self.lock = threading.Lock()

    @property
    def connection_string(self) -> str:
        endpoint = f"http://127.0.0.1:{self.server_port}/bench"
        return f"AccountName=bench;AccountKey=a2V5;BlobEndpoint={endpoint}"

    @property
    def archived_events(self) -> int:
        return sum(
            int(blob.metadata.get("x-ms-meta-eventcount", 0)) for blob in self.blobs.values()
        )

    @property
    def events_passed(self) -> int:
        """Up to the last archived one of each partition, whether archived or not."""
        ends: dict[str, int] = {}
        for metadata in (blob.metadata for blob in self.blobs.values()):
            if int(metadata.get("x-ms-meta-eventcount", 0)):
                partition, last = (
                    metadata["x-ms-meta-partition"],
                    metadata["x-ms-meta-lastsequence"],
                )
                ends[partition] = max(ends.get(partition, 0), int(last) + 1)
        return sum(ends.values())

    def handle_error(self, request: object, client_address: object) -> None:
        """A worker that exits resets the connections on which it has a call in flight."""
        if not isinstance(sys.exception(), ConnectionError):
            traceback.print_exc()

    def record(self, method: str, target: str, headers: Message, body: bytes) -> None:
        url, count = urlsplit(target), headers["x-ms-meta-eventcount"]
        is_block = parse_qs(url.query).get("comp") == ["block"]
        events = None if count is None else int(count)
        self.calls.append(Call(time.time(), method, url.path, is_block, len(body), events))

    def answer(self, method: str, target: str, headers: Message, body: bytes) -> Reply:
        url = urlsplit(target)
        query, blob = parse_qs(url.query), self.blobs.get(url.path)
        if query.get("comp") == ["list"]:
            return Reply(200, NO_BLOBS)
        if "restype" in query:
            return Reply(201 if method == "PUT" else 200)
        if method == "DELETE" and blob:
            del self.blobs[url.path]
            return Reply(202)
        if method != "PUT":
            return Reply(200, blob) if blob else Reply(404, error="BlobNotFound")
        if not url.path.endswith(".json"):
            self.archive_bytes += len(body)
            body = b""
        if query.get("comp") == ["block"]:
            return Reply(201)
        if blob and headers["If-None-Match"] == "*":
            return Reply(409, error="BlobAlreadyExists")
        if headers["If-Match"] not in (None, blob and blob.etag):
            return Reply(412, error="ConditionNotMet")
        metadata = {key: value for key, value in headers.items() if key.startswith("x-ms-meta-")}
        blob = self.blobs[url.path] = Blob(f'"{next(self.versions)}"', metadata, body)
        return Reply(201, blob)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowStorage

    def serve(self) -> None:
        # Before the body is read, so that the worker has to keep it meanwhile.
        time.sleep(self.server.seconds_per_call)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        with self.server.lock:
            reply = self.server.answer(self.command, self.path, self.headers, body)
            self.server.record(self.command, self.path, self.headers, body)
        content = reply.blob.content if reply.blob and self.command == "GET" else b""
        headers = {
            "Content-Length": str(len(content)),
            "ETag": reply.blob.etag if reply.blob else '"none"',
            "Last-Modified": DATE,
            "x-ms-creation-time": DATE,
            **CONSTANT_HEADERS,
            **(reply.blob.metadata if reply.blob else {}),
            **({"x-ms-error-code": reply.error} if reply.error else {}),
        }
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_DELETE = do_GET = do_HEAD = do_PUT = serve

    def log_message(self, format: str, *args: object) -> None:
        pass
