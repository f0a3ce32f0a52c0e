"""The servers that the release runs against, and the writing of fixtures."""

import http.client
import json
import os
import re
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

FIXTURES = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("EVENTHUB_CAPTURE_TOOLS", CACHE / "eventhub-capture"))
AZURITE_KEY = (
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
)

os.environ["no_proxy"] = "*"


def write(path: str, content: str | bytes) -> None:
    file = FIXTURES / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def write_json(path: str, value: object) -> None:
    """With a made-up host in place of each server's address."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    write(path, re.sub(r"\d+\.\d+\.\d+\.\d+:\d+", "server.example", text) + "\n")


def wait_for(probe: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 300
    while not (found := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def fetch(url: str, method: str = "GET", body: object = None) -> str:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    with urllib.request.urlopen(request) as response:
        return str(response.read().decode())


@contextmanager
def running(*command: str | Path) -> Iterator["subprocess.Popen[str]"]:
    """Ends in SIGKILL."""
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={"PATH": os.environ["PATH"]},
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def announced(process: "subprocess.Popen[str]", pattern: str) -> str:
    assert process.stdout
    return next(found[1] for line in process.stdout if (found := re.search(pattern, line)))


class Hub:
    """The release's sandbox, with one partition."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.control = announced(process, r"^control: (.+)") + "/hubs/telemetry"
        self.connection_string = announced(process, r"^connection string: (.+)")

    def append(self, events: list[Json]) -> None:
        fetch(f"{self.control}/partitions/0/events", "POST", events)

    def expire_through(self, sequence: int) -> None:
        fetch(f"{self.control}/partitions/0/expire", "POST", {"throughSequenceNumber": sequence})

    def recreate(self) -> None:
        fetch(f"{self.control}/recreate", "POST")

    def start_traffic(self) -> None:
        fetch(f"{self.control}/traffic", "PUT", {"eventsPerSecond": 20})


@contextmanager
def sandbox(binary: Path, host: str = "127.0.0.1") -> Iterator[Hub]:
    flags = ["--partitions=1", f"--listen={host}:0", f"--control={host}:0"]
    with running(binary, "sandbox", *flags) as process:
        yield Hub(process)


@contextmanager
def azurite(host: str = "127.0.0.1") -> Iterator[str]:
    """Gives its address."""
    flags = ["--silent", "--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck"]
    program = TOOLS / "azurite/node_modules/.bin/azurite-blob"
    with running(program, "--blobHost", host, "--blobPort", "0", *flags) as process:
        yield announced(process, r"listens on http://(\S+)")


def storage_connection_string(address: str) -> str:
    return (
        f"DefaultEndpointsProtocol=http;AccountName=devstoreaccount1;AccountKey={AZURITE_KEY};"
        f"BlobEndpoint=http://{address}/devstoreaccount1"
    )


@contextmanager
def serving(answer: Callable[[BaseHTTPRequestHandler, bytes], None]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            answer(self, self.rfile.read(int(self.headers.get("content-length", 0))))

    for method in ("GET", "HEAD", "POST", "PUT"):
        setattr(Handler, f"do_{method}", Handler.respond)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def webhook(status: int) -> Iterator[tuple[str, list[Json]]]:
    """Gives its URL, and the events that it has been sent."""
    events: list[Json] = []

    def answer(request: BaseHTTPRequestHandler, body: bytes) -> None:
        events.extend(json.loads(body))
        request.send_response_only(status)
        request.end_headers()

    with serving(answer) as address:
        yield f"http://{address}/events", events


@contextmanager
def cutting_proxy(
    storage: str, is_last: Callable[[str], bool]
) -> Iterator[tuple[str, threading.Event]]:
    """Passes requests on up to the write whose path and body `is_last` picks, and then none."""
    cut = threading.Event()

    def answer(request: BaseHTTPRequestHandler, body: bytes) -> None:
        if cut.is_set():
            return
        upstream = http.client.HTTPConnection(storage)
        upstream.request(request.command, request.path, body, dict(request.headers))
        reply = upstream.getresponse()
        if request.command == "PUT" and is_last(f"{request.path} {body.decode('latin-1')}"):
            cut.set()
            return
        request.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("connection", "transfer-encoding"):
                request.send_header(name, value)
        request.end_headers()
        request.wfile.write(reply.read())

    with serving(answer) as address:
        yield address, cut
