"""The programs of `make bench`, and the hub and storage that they work between."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from azurite import Azurite, azurite
from certificate import Certificate, self_signed
from distance import relay
from rig import Hub, Process, manifest, sandbox, worker

HERE = Path(__file__).parent
WORKER, PYTHON, JAVASCRIPT, FLOOR = "worker", "python", "javascript", "floor"
PEERS = (PYTHON, JAVASCRIPT)
TITLES = {WORKER: "eventhub-capture", PYTHON: "Python", JAVASCRIPT: "JavaScript", FLOOR: "Floor"}
PREFETCH = 1000

# By subject, then by measure.
Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Programs:
    worker: str
    sandbox: str
    floor: str
    # Those that a case may run.
    subjects: list[str]


@dataclass(frozen=True)
class Conditions:
    has_tls: bool = False
    # Of a round trip.
    hub_ms: int = 0
    storage_ms: int = 0


@dataclass(frozen=True)
class Audited:
    archive_bytes: int
    body_bytes: int


def audit(hub: Hub, kind: str, place: list[str], environment: dict[str, str]) -> Audited:
    """In a process of its own: a child's peak RSS starts at ours, so this one must stay small."""
    counts = [str(partition["events"]) for partition in hub.partitions()]
    command = [sys.executable, "-B", str(HERE / "audit_archive.py"), kind, *counts]
    printed = subprocess.check_output([*command, "--place", *place], env=environment)
    return Audited(*map(int, printed.split()))


@dataclass(frozen=True)
class Rig:
    programs: Programs
    conditions: Conditions
    certificate: Certificate | None
    storage: Azurite
    # As the subjects reach it.
    distant_storage: str

    @property
    def environment(self) -> dict[str, str]:
        return self.certificate.trusting_environment if self.certificate else {}

    @contextmanager
    def hub(self, partitions: int) -> Iterator[Hub]:
        flags = []
        if self.certificate:
            flags = ["--amqps", "127.0.0.1:0", "--tls-cert", self.certificate.file]
            flags += ["--tls-key", self.certificate.key_file]
        with ExitStack() as stack:
            hub = stack.enter_context(sandbox(self.programs.sandbox, partitions, *flags))
            if self.conditions.hub_ms:
                hub = hub.at(
                    stack.enter_context(relay(hub.port, self.conditions.hub_ms / 1000)).port
                )
            yield hub

    @contextmanager
    def worker(self, hub: Hub, container: str, *flags: str, **spec: object) -> Iterator[Process]:
        self.storage.create_container(container)
        text = manifest(hub, self.distant_storage, container, **spec)
        with worker(self.programs.worker, text, *flags, environment=self.environment) as process:
            yield process

    def peer(
        self,
        subject: str,
        hub: Hub,
        container: str,
        events_each: int,
        encoding: str = "Avro",
        prefetch: int = PREFETCH,
    ) -> Process:
        """It ends by itself once it has archived `events_each` of every partition."""
        self.storage.create_container(container)
        commands = {
            PYTHON: [sys.executable, str(HERE / "peer.py")],
            # Its SDK names an IP address as the TLS server, of which Node warns.
            JAVASCRIPT: [
                shutil.which("node") or "node",
                "--no-deprecation",
                str(HERE / "peer.mjs"),
            ],
        }
        reading = [hub.connection_string, *map(str, [len(hub.partitions()), events_each, prefetch])]
        codec = {"Avro": "null", "AvroDeflate": "deflate"}[encoding]
        writing = [self.distant_storage, container, codec]
        return Process([*commands[subject], *reading, *writing], self.environment)

    def audit(self, hub: Hub, container: str, kind: str) -> Audited:
        return audit(hub, kind, [self.storage.connection_string, container], self.environment)


@contextmanager
def rig(programs: Programs, conditions: Conditions) -> Iterator[Rig]:
    with ExitStack() as stack:
        certificate = stack.enter_context(self_signed()) if conditions.has_tls else None
        storage = distant = stack.enter_context(azurite(certificate))
        if conditions.storage_ms:
            network = stack.enter_context(relay(storage.port, conditions.storage_ms / 1000))
            distant = replace(storage, port=network.port)
        yield Rig(programs, conditions, certificate, storage, distant.connection_string)
