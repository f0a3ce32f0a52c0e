"""A Blob Storage endpoint that keeps its blobs in a folder, where other readers can check them.

It lists in pages of 5,000, as Azure does, and ignores `startFrom`, which not every account knows.
"""

import bisect
import shutil
import sys
import tempfile
import threading
import time
import traceback
from dataclasses import dataclass, field
from email.message import Message
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from slow_storage import CONSTANT_HEADERS

PAGE = 5000


class Blob:
    def __init__(self, name: str, file: Path) -> None:
        self.file, self.size, self.created = file, file.stat().st_size, time.monotonic()
        self.date, self.etag = formatdate(usegmt=True), f"0x{time.monotonic_ns():X}"
        self.entry = (
            f"<Blob><Name>{escape(name.partition('/')[2])}</Name><Properties>"
            f"<Creation-Time>{self.date}</Creation-Time><Last-Modified>{self.date}</Last-Modified>"
            f"<Etag>{self.etag}</Etag><Content-Length>{self.size}</Content-Length>"
            "<Content-Type>application/octet-stream</Content-Type><BlobType>BlockBlob</BlobType>"
            "<ServerEncrypted>true</ServerEncrypted></Properties></Blob>"
        )


@dataclass
class Reply:
    status: int
    blob: Blob | None = None
    content: bytes = b""
    # Of the blob, in place of `content`.
    span: range | None = None
    headers: dict[str, str] = field(default_factory=dict)


def refusal(status: int, code: str) -> Reply:
    return Reply(status, headers={"x-ms-error-code": code})


class FolderStorage(ThreadingHTTPServer):
    """Names begin with their container."""

    request_queue_size = 2048

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = root
        self.seconds_per_call = 0.0
        self.blobs: dict[str, Blob] = {}
        self.names: list[str] = []
        self.blocks: dict[tuple[str, str], Path] = {}
        self.lock = threading.RLock()

    @property
    def connection_string(self) -> str:
        endpoint = f"http://127.0.0.1:{self.server_port}/bench"
        return f"AccountName=bench;AccountKey=a2V5;BlobEndpoint={endpoint}"

    def handle_error(self, request: object, client_address: object) -> None:
        """A worker that exits resets the connections on which it has a call in flight."""
        if not isinstance(sys.exception(), ConnectionError):
            traceback.print_exc()

    def publish(self, name: str, file: Path) -> Blob:
        with self.lock:
            if name not in self.blobs:
                bisect.insort(self.names, name)
            blob = self.blobs[name] = Blob(name, file)
            return blob

    def answer(self, method: str, target: str, headers: Message, upload: Path | None) -> Reply:
        url = urlsplit(target)
        name, query = unquote(url.path).removeprefix("/bench/"), dict(parse_qsl(url.query))
        if query.get("comp") == "list":
            return Reply(200, content=self.listing(name.rstrip("/") + "/", query))
        if "restype" in query:
            return Reply(201 if method == "PUT" else 200)
        if upload:
            return self.put(name, query, headers, upload)
        if not (blob := self.blobs.get(name)):
            return refusal(404, "BlobNotFound")
        if method == "DELETE":
            self.blobs.pop(name).file.unlink()
            del self.names[bisect.bisect_left(self.names, name)]
            return Reply(202)
        if not (wanted := headers["x-ms-range"] or headers["Range"]):
            return Reply(200, blob, span=range(blob.size))
        first, _, last = wanted.removeprefix("bytes=").partition("-")
        if not (span := range(blob.size)[int(first) : int(last) + 1 if last else None]):
            return refusal(416, "InvalidRange")
        content_range = f"bytes {span[0]}-{span[-1]}/{blob.size}"
        return Reply(206, blob, span=span, headers={"Content-Range": content_range})

    def put(self, name: str, query: dict[str, str], headers: Message, upload: Path) -> Reply:
        if query.get("comp") == "block":
            self.blocks[name, query["blockid"]] = upload
            return Reply(201)
        if name in self.blobs and headers["If-None-Match"] == "*":
            return refusal(409, "BlobAlreadyExists")
        if query.get("comp") == "blocklist":
            ids = [entry.text or "" for entry in ElementTree.parse(upload).getroot()]
            with upload.open("wb") as whole:
                for block in (self.blocks.pop((name, block_id)) for block_id in ids):
                    with block.open("rb") as part:
                        shutil.copyfileobj(part, whole)
                    block.unlink()
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        return Reply(201, self.publish(name, upload.replace(file)))

    def listing(self, container: str, query: dict[str, str]) -> bytes:
        prefix, most = container + query.get("prefix", ""), int(query.get("maxresults", PAGE))
        index = bisect.bisect_left(self.names, query.get("marker", prefix))
        entries: list[str] = []
        marker = ""
        while index < len(self.names) and (name := self.names[index]).startswith(prefix):
            if len(entries) == min(most, PAGE):
                marker = name
                break
            if "delimiter" in query and (slash := name.find("/", len(prefix))) >= 0:
                folder = escape(name[len(container) : slash + 1])
                entries.append(f"<BlobPrefix><Name>{folder}</Name></BlobPrefix>")
                # In ASCII, 0 follows the slash.
                index = bisect.bisect_left(self.names, name[:slash] + "0")
            else:
                entries.append(self.blobs[name].entry)
                index += 1
        page = f"<Blobs>{''.join(entries)}</Blobs><NextMarker>{escape(marker)}</NextMarker>"
        return f"<EnumerationResults>{page}</EnumerationResults>".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FolderStorage

    def receive(self) -> Path:
        """Straight to disk: a child's peak RSS starts at ours, so this process must stay small."""
        left = int(self.headers["Content-Length"] or 0)
        with tempfile.NamedTemporaryFile(dir=self.server.root, delete=False) as upload:
            while left:
                if not (chunk := self.rfile.read(min(left, 1 << 18))):
                    raise ConnectionResetError
                left -= upload.write(chunk)
        return Path(upload.name)

    def serve(self) -> None:
        time.sleep(self.server.seconds_per_call)
        upload = self.receive() if self.command == "PUT" else None
        with self.server.lock:
            reply = self.server.answer(self.command, self.path, self.headers, upload)
        date = reply.blob.date if reply.blob else formatdate(usegmt=True)
        headers = {
            "Content-Length": str(len(reply.span or reply.content)),
            "ETag": f'"{reply.blob.etag if reply.blob else "none"}"',
            "Last-Modified": date,
            "x-ms-creation-time": date,
        }
        self.send_response(reply.status)
        for name, value in (headers | CONSTANT_HEADERS | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET" and reply.blob and reply.span:
            with reply.blob.file.open("rb") as file:
                self.connection.sendfile(file, reply.span.start, len(reply.span))
        elif reply.content:
            self.wfile.write(reply.content)

    do_DELETE = do_GET = do_HEAD = do_PUT = serve

    def log_message(self, format: str, *args: object) -> None:
        pass
