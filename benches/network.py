"""Measures the worker 30 ms from its hub: bytes a second, attaches, repeats and connections.

The exit status is 1 if a case misses a target.
"""

import argparse
import resource
import sys
from collections.abc import Iterator

from network_cases import CASES, Case, Outcome
from rig import sandbox

HEADER = """\
| Case | Partitions | MB/s | Late by | Attaches | Sent twice | Dropped | Connections |
|---|--:|--:|--:|--:|--:|--:|--:|"""
MOST_CONNECTIONS = 8
LEAST_MIXED_TO_EQUAL = 2 / 3


def row(case: Case, outcome: Outcome) -> str:
    counts = outcome.counts
    at_least, at_most = ("", "") if outcome.is_complete else ("over ", "up to ")
    cells = [
        f"`{case.name}`" + ("" if outcome.is_complete else ", cut short"),
        f"{case.partitions:,}",
        "" if outcome.mb_per_second is None else f"{outcome.mb_per_second:.3g}",
        "" if outcome.late_seconds is None else f"{at_least}{outcome.late_seconds:.1f} s",
        f"{counts.attaches:,}",
        f"{at_most}{counts.sent_twice:,}",
        f"{counts.dropped:,}",
        f"{counts.peak_connections:,}",
    ]
    return f"| {' | '.join(cells)} |"


def misses(case: Case, outcome: Outcome) -> Iterator[str]:
    counts = outcome.counts
    targets = {
        "was cut short": outcome.is_complete,
        "attached again": counts.attaches <= case.partitions,
        "had events sent twice": counts.sent_twice == 0 or not outcome.is_complete,
        "dropped events": counts.dropped == 0,
        f"used over {MOST_CONNECTIONS} connections": counts.peak_connections <= MOST_CONNECTIONS,
    }
    return (f"{case.name} {miss}" for miss, holds in targets.items() if not holds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of eventhub-capture")
    parser.add_argument("--sandbox", help="another build to be the hub, when comparing workers")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    args = parser.parse_args()

    # The relay and storage may each be given a connection for every partition.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    print(HEADER, flush=True)
    missed: list[str] = []
    rates: dict[str, float] = {}
    for case in CASES:
        if not args.case or case.name in args.case:
            with sandbox(args.sandbox or args.binary, case.partitions) as hub:
                outcome = case.run(args.binary, hub)
            print(row(case, outcome), flush=True)
            missed += misses(case, outcome)
            rates[case.name] = outcome.mb_per_second or 0

    for equal in ("equal-1KiB", "equal-3KB"):
        if "mixed" in rates and rates.get(equal):
            ratio = rates["mixed"] / rates[equal]
            print(f"\n`mixed` drains at {ratio:.2f} times the bytes a second of `{equal}`.")
            if ratio < LEAST_MIXED_TO_EQUAL:
                missed.append(f"mixed is under two thirds of {equal}")
    if missed:
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
