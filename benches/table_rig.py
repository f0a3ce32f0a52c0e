"""An archive whose files appear when they are told to, a table beside it, and that table's log."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig import Process, Usage, worker
from table_archive import HUB, NAMESPACE, Archive, File
from table_storage import Blob, FolderStorage

BENCHES = Path(__file__).parent
TABLE = f"tables/{HUB}"


@dataclass(frozen=True)
class Commit:
    # When storage took it, by the monotonic clock.
    moment: float
    # How far it brings each partition that it advances. A compaction advances none.
    sequences: dict[int, int]
    removed_bytes: int

    @staticmethod
    def of(blob: Blob) -> "Commit":
        actions = [json.loads(line) for line in blob.file.read_text().splitlines()]
        txns = [action["txn"] for action in actions if "txn" in action]
        places = [(*txn["appId"].split("/")[-2:], txn["version"]) for txn in txns]
        sequences = {int(number): value for number, kind, value in places if kind == "sequence"}
        removed = sum(action["remove"]["size"] for action in actions if "remove" in action)
        return Commit(blob.created, sequences, removed)

    def holds(self, file: File) -> bool:
        return self.sequences.get(file.partition, -1) >= file.sequences[-1]


def audit(table: Path, events: int, *flags: str) -> None:
    command = [sys.executable, str(BENCHES / "table_audit.py"), str(table), str(events), *flags]
    subprocess.run(command, check=True)


@dataclass
class Rig:
    binary: str
    archive: Archive
    storage: FolderStorage
    events: int = 0

    def publish(self, files: Iterable[File]) -> None:
        for file in files:
            name = f"archive/{file.name}"
            self.storage.publish(name, self.archive.folder / name)
            self.events += len(file.sequences)

    def start(self, *flags: str, interval_seconds: int = 300) -> AbstractContextManager[Process]:
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "bench"},
            "stringData": {"storage": self.storage.connection_string},
        }
        resource = {
            "apiVersion": "eventhubcapture.dev/v1alpha1",
            "kind": "EventHubTable",
            "metadata": {"name": "bench"},
            "spec": {
                "archive": {
                    "namespace": NAMESPACE,
                    "eventHubs": [HUB],
                    "blobContainer": "archive",
                    "connectionStringSecretRef": {"name": "bench", "key": "storage"},
                },
                "table": {"blobContainer": "tables", "path": HUB},
                "commitIntervalInSeconds": interval_seconds,
            },
        }
        return worker(self.binary, f"{json.dumps(secret)}\n---\n{json.dumps(resource)}\n", *flags)

    def catch_up(self, *flags: str) -> Usage:
        with self.start("--until-caught-up", *flags) as process:
            return process.wait()

    def catch_up_in_folders(self) -> Usage:
        """With no HTTP, as the peer does."""
        (self.storage.root / "archive").symlink_to(self.archive.folder / "archive")
        (self.storage.root / "tables").mkdir()
        return self.catch_up("--directory", str(self.storage.root))

    def run_peer(self) -> Usage:
        folders = [self.archive.folder / "archive", self.storage.root / TABLE]
        command = [sys.executable, "-B", BENCHES / "table_peer.py", *folders]
        with Process(list(map(str, command))) as process:
            return process.wait()

    def commits(self, since: float = 0) -> list[Commit]:
        with self.storage.lock:
            names = [name for name in self.storage.names if name.startswith(f"{TABLE}/_delta_log/")]
            blobs = [self.storage.blobs[name] for name in names if name.endswith(".json")]
        return [Commit.of(blob) for blob in blobs if blob.created >= since]

    def audit(self, *flags: str) -> None:
        audit(self.storage.root / TABLE, self.events, *flags)


@contextmanager
def rig(binary: str, archive: Archive) -> Iterator[Rig]:
    """The table is on the archive's disk, since the temporary folder may be in memory."""
    with (
        tempfile.TemporaryDirectory(dir=archive.folder.parent) as root,
        FolderStorage(Path(root)) as storage,
    ):
        threading.Thread(target=storage.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Rig(binary, archive, storage)
        finally:
            storage.shutdown()
