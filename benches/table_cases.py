"""The cases of `make bench-table`, and how each is measured."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from namespace_cases import LIMIT_MIB, Figure
from rig import MB, Usage
from table_archive import Archive, File, Shape
from table_rig import Rig, rig

LEAST_MB_PER_CPU_SECOND = 40
SECONDS_PER_DISTANT_CALL = 0.030
EACH_FILE_A_COMMIT = ("--events-per-commit", "1")


@dataclass(frozen=True)
class Bench:
    binary: str
    cache: Path
    scale: float
    runs: int

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def backlog(self, times: int = 1) -> Archive:
        """A million events for each of `times`, within one day. Fewer would fill no row group."""
        return Archive.cached(self.cache, Shape(4, 25 * times, self.scaled(10_000), 300))

    def load(self, archive: Archive, how: Callable[[Rig], Usage], *audit_flags: str) -> Usage:
        with rig(self.binary, archive) as loaded:
            loaded.publish(archive.files)
            usage = how(loaded)
            loaded.audit(*audit_flags)
            return usage

    @contextmanager
    def fresh(self, partitions: int, seconds: int, events_per_file: int) -> Iterator[Rig]:
        """A file a second in each partition. They are recent, as an open day's upkeep differs."""
        shape = Shape(partitions, seconds, events_per_file, 1, int(time.time()) - seconds)
        with (
            tempfile.TemporaryDirectory(dir=self.cache) as folder,
            rig(self.binary, Archive.cached(Path(folder), shape)) as fresh,
        ):
            yield fresh


def pace(
    what: str, archive: Archive, cpu_seconds: float, least: float | None = LEAST_MB_PER_CPU_SECOND
) -> Figure:
    """The target is for a backlog. In a trickle, what each commit costs counts for more."""
    speed = archive.body_bytes / MB / cpu_seconds
    return Figure(f"MB of bodies per CPU second, {what}", speed, least=least)


def publish_steadily(live: Rig, seconds: float) -> list[tuple[File, float]]:
    """Gives the moment at which each file appeared."""
    files, began, published = live.archive.files, time.monotonic(), []
    for index, file in enumerate(files):
        time.sleep(max(0, began + seconds * index / len(files) - time.monotonic()))
        live.publish([file])
        published.append((file, time.monotonic()))
    return published


def backlog(bench: Bench) -> list[Figure]:
    archive = bench.backlog()
    events = sum(len(file.sequences) for file in archive.files)
    runs = [
        (
            bench.load(archive, Rig.run_peer),
            bench.load(archive, Rig.catch_up_in_folders, "--compacted"),
            bench.load(archive, Rig.catch_up, "--compacted"),
        )
        for _ in range(bench.runs)
    ]
    peer, in_folders, over_http = (
        statistics.median(usage.cpu_seconds for usage in usages)
        for usages in zip(*runs, strict=True)
    )
    return [
        Figure(f"Bytes in a body, of {events:,}", archive.body_bytes / events),
        Figure("The peer's CPU seconds, in folders", peer),
        Figure("The peer's peak RSS, MiB", max(usage.peak_rss_mib for usage, _, _ in runs)),
        Figure("CPU seconds, in folders", in_folders),
        Figure("CPU seconds, over HTTP", over_http),
        Figure("Times less CPU than the peer, in folders", peer / in_folders, least=3),
        Figure("Times less CPU than the peer, over HTTP", peer / over_http, least=3),
        pace("over HTTP", archive, over_http),
    ]


def day(bench: Bench) -> list[Figure]:
    """A day's commits at the default interval, one straight after another."""
    archive = Archive.cached(bench.cache, Shape(1, 288, bench.scaled(2000), 300))
    usage = bench.load(archive, lambda each: each.catch_up(*EACH_FILE_A_COMMIT), "--compacted")
    size = archive.body_bytes / len(archive.files) / MB
    return [pace(f"in 288 commits of {size:.2g} MB", archive, usage.cpu_seconds, None)]


def live(bench: Bench) -> list[Figure]:
    """A standing worker commits each second. A second run then finishes the compaction."""
    seconds = bench.scaled(60)
    with bench.fresh(4, seconds, bench.scaled(2000)) as fresh:
        with fresh.start(interval_seconds=1) as process:
            publish_steadily(fresh, seconds)
            standing = process.stop()
        cpu_seconds = standing.cpu_seconds + fresh.catch_up().cpu_seconds
        fresh.audit("--compacted")
        commits = sum(bool(commit.sequences) for commit in fresh.commits())
        return [
            pace(f"in {commits} commits a second apart", fresh.archive, cpu_seconds, None),
            Figure("Peak RSS, MiB", standing.peak_rss_mib, most=LIMIT_MIB),
        ]


def memory(bench: Bench) -> list[Figure]:
    small, large = (
        bench.load(bench.backlog(times), Rig.catch_up, "--compacted") for times in (1, 10)
    )
    return [
        Figure("Peak RSS for the backlog, MiB", small.peak_rss_mib, most=LIMIT_MIB),
        Figure("Peak RSS for ten times the backlog, MiB", large.peak_rss_mib, most=LIMIT_MIB),
        Figure("The second over the first", large.peak_rss_mib / small.peak_rss_mib, most=1.25),
        pace("for ten times the backlog", bench.backlog(10), large.cpu_seconds),
    ]


def compaction(bench: Bench) -> list[Figure]:
    """One day of 1,000 small files."""
    archive = bench.backlog(10)
    with rig(bench.binary, archive) as loaded:
        loaded.publish(archive.files)
        usage = loaded.catch_up(*EACH_FILE_A_COMMIT)
        loaded.audit("--compacted")
        removed = [commit.removed_bytes / MB for commit in loaded.commits()]
    return [
        Figure("MB of Parquet that were compacted", sum(removed)),
        Figure("The most in one commit", max(removed)),
        Figure("Peak RSS, MiB", usage.peak_rss_mib, most=LIMIT_MIB),
        pace("in 1,000 commits", archive, usage.cpu_seconds),
    ]


def latency(bench: Bench) -> list[Figure]:
    """Each of 32 partitions gets a file every 5 s, each at another moment."""
    interval, windows = 5, bench.scaled(8)
    with bench.fresh(32, windows, bench.scaled(500)) as fresh:
        fresh.storage.seconds_per_call = SECONDS_PER_DISTANT_CALL
        with fresh.start(interval_seconds=interval) as process:
            published = publish_steadily(fresh, windows * interval)
            deadline = time.monotonic() + 120
            while None in (waits := waits_for_rows(fresh, published)):
                process.require_running()
                if time.monotonic() > deadline:
                    raise RuntimeError(f"{waits.count(None)} files never reached the table")
                time.sleep(0.5)
            process.stop()
        fresh.audit()
    seconds = [wait for wait in waits if wait is not None]
    what = f"Seconds from a file to its rows, with an interval of {interval}"
    return [
        Figure(f"{what}: median", statistics.median(seconds)),
        Figure(f"{what}: most", max(seconds), most=interval + 15),
    ]


def waits_for_rows(fresh: Rig, published: list[tuple[File, float]]) -> list[float | None]:
    commits = fresh.commits()
    return [
        next((commit.moment - moment for commit in commits if commit.holds(file)), None)
        for file, moment in published
    ]


# Both span whole cycles of checkpoints, on whose phase the cost of a single one depends.
RESTARTS, COMMITS_PER_RESTART, TIMED_COMMITS = 5, 5, 50


def history(bench: Bench) -> list[Figure]:
    """Commits are five minutes apart in the archive, so 10,000 are 35 days."""
    few, many = 100, max(300, bench.scaled(10_000))
    timed = RESTARTS * COMMITS_PER_RESTART + TIMED_COMMITS + 1
    archive = Archive.cached(bench.cache, Shape(1, many + timed, 10, 300))
    with rig(bench.binary, archive) as aging:
        seconds = []
        for begin, end in [(0, few), (few + timed, many)]:
            aging.storage.seconds_per_call = 0
            aging.publish(archive.files[begin:end])
            aging.catch_up(*EACH_FILE_A_COMMIT)
            aging.storage.seconds_per_call = SECONDS_PER_DISTANT_CALL
            seconds.append(time_restart_and_commit(aging, archive.files[end : end + timed]))
        aging.audit("--compacted")
    names = ["Seconds from a start to its first commit", "Seconds for a commit, with upkeep"]
    return [
        figure
        for name, early, late in zip(names, *seconds, strict=True)
        for figure in [
            Figure(f"{name}, after {few}", early),
            Figure(f"{name}, after {many:,}", late, most=2 * early),
        ]
    ]


def time_restart_and_commit(aging: Rig, files: list[File]) -> tuple[float, float]:
    def moments_of_commits(batch: list[File]) -> list[float]:
        aging.publish(batch)
        began = time.monotonic()
        aging.catch_up(*EACH_FILE_A_COMMIT)
        moments = [commit.moment - began for commit in aging.commits(began) if commit.sequences]
        if len(moments) != len(batch):
            raise RuntimeError(f"{len(batch)} files made {len(moments)} commits")
        return moments

    step, rest = COMMITS_PER_RESTART, RESTARTS * COMMITS_PER_RESTART
    restarts = [moments_of_commits(files[at : at + step])[0] for at in range(0, rest, step)]
    moments = moments_of_commits(files[rest:])
    return statistics.mean(restarts), (moments[-1] - moments[0]) / TIMED_COMMITS


CASES = {case.__name__: case for case in [backlog, day, live, memory, compaction, latency, history]}
