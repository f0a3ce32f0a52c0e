"""Azurite, Microsoft's emulator of Blob Storage, with a record of the calls that it answered."""

import base64
import email.utils
import hmac
import os
import re
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from certificate import Certificate
from distance import HOST

ACCOUNT = "devstoreaccount1"
# The emulator's published key.
KEY = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
ACCESS_LOG = re.compile(rf'"(\w+) /{ACCOUNT}/([^ ?]*)\??(\S*) HTTP/1.1" (\d+)')


@dataclass(frozen=True)
class Call:
    answered: float
    method: str
    path: str
    query: str
    status: int

    @property
    def commits_a_blob(self) -> bool:
        return self.status == 201 and "blockid=" not in self.query and "/" in self.path


@dataclass
class Azurite:
    port: int
    certificate: Certificate | None
    calls: list[Call] = field(default_factory=list)

    @property
    def scheme(self) -> str:
        return "https" if self.certificate else "http"

    @property
    def endpoint(self) -> str:
        return f"{self.scheme}://{HOST}:{self.port}/{ACCOUNT}"

    @property
    def connection_string(self) -> str:
        account = f"AccountName={ACCOUNT};AccountKey={KEY}"
        return f"DefaultEndpointsProtocol={self.scheme};{account};BlobEndpoint={self.endpoint}"

    def create_container(self, name: str) -> None:
        """Without the SDK: a child's peak RSS starts at ours, so this process must stay small."""
        headers = {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2021-12-02"}
        lines = [f"{key}:{value}" for key, value in headers.items()]
        resource = f"/{ACCOUNT}/{ACCOUNT}/{name}\nrestype:container"
        signed = "\n".join(["PUT", *[""] * 11, *lines, resource]).encode()
        signature = base64.b64encode(hmac.digest(base64.b64decode(KEY), signed, "sha256"))
        headers["Authorization"] = f"SharedKey {ACCOUNT}:{signature.decode()}"
        url = f"{self.endpoint}/{name}?restype=container"
        request = urllib.request.Request(url, headers=headers, method="PUT")
        trust = ssl.create_default_context(
            cafile=self.certificate.file if self.certificate else None
        )
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        urllib.request.build_opener(*handlers).open(request).close()

    def record(self, log: Iterable[str]) -> None:
        for line in log:
            if found := ACCESS_LOG.search(line):
                method, path, query, status = found.groups()
                self.calls.append(Call(time.time(), method, unquote(path), query, int(status)))


@contextmanager
def azurite(certificate: Certificate | None) -> Iterator[Azurite]:
    program = Path(os.environ["EVENTHUB_CAPTURE_TOOLS"], "azurite/node_modules/.bin/azurite-blob")
    command = [str(program), "--blobHost", HOST, "--blobPort", "0", "--disableTelemetry"]
    command += ["--inMemoryPersistence", "--skipApiVersionCheck"]
    # Otherwise it refuses a CRC-64, which Azure takes, and the worker falls back on MD5.
    command += ["--loose"]
    if certificate:
        command += ["--cert", certificate.file, "--key", certificate.key_file]
    folder = tempfile.gettempdir()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            assert process.stdout
            listening = next(line for line in process.stdout if "listens on http" in line)
            server = Azurite(int(listening.rpartition(":")[2]), certificate)
            threading.Thread(target=server.record, args=[process.stdout], daemon=True).start()
            yield server
        finally:
            process.kill()
