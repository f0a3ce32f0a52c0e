"""How `make bench` times one partition's backlog behind slow storage."""

import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from keeping_storage import KeepingStorage
from rig import KIB, MB, last_hour_ms, manifest, sandbox, worker
from throughput_rig import WORKER, Figures, Programs, audit


@dataclass(frozen=True)
class OnePartition:
    """Storage is a stand-in, since Azurite would add its own time to every call."""

    name: str
    storage_ms: int
    windows: int
    window_seconds: int
    events_per_window: int
    runs: int = 1

    def run(self, programs: Programs) -> Figures:
        if WORKER not in programs.subjects:
            return {}
        end_ms = last_hour_ms()
        backlog = {
            "count": self.windows * self.events_per_window,
            "bodyBytes": KIB,
            "startTimeMs": end_ms - self.windows * self.window_seconds * 1000,
            "endTimeMs": end_ms - 1,
        }
        with sandbox(programs.sandbox, 1) as hub, KeepingStorage(self.storage_ms / 1000) as storage:
            threading.Thread(target=storage.serve_forever, daemon=True).start()
            hub.call("POST", "/hubs/telemetry/backlog", backlog)
            text = manifest(hub, storage.connection_string, intervalInSeconds=self.window_seconds)
            with worker(programs.worker, text, "--until-caught-up") as process:
                usage = process.wait()
            storage.shutdown()
            with tempfile.TemporaryDirectory() as folder:
                storage.save(Path(folder))
                megabytes = audit(hub, str(KIB), [folder], {}).body_bytes / MB
        figures = {
            "megabytes": megabytes,
            "files": len(storage.files),
            "calls": len(storage.calls),
            "seconds": usage.seconds,
            "mb_per_second": megabytes / usage.seconds,
            "peak_rss_mib": usage.peak_rss_mib,
        }
        return {WORKER: figures}
