"""Measures a table's worker: CPU against a Python peer, memory, latency and the cost of age.

Storage is a stand-in over HTTP, whose calls take 30 ms in `latency` and `history`. Every table is
read back with delta-rs. The exit status is 1 if a case misses a target.
"""

import argparse
import multiprocessing
import sys
from pathlib import Path

from namespace import row
from table_cases import CASES, Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of eventhub-capture")
    parser.add_argument("--cache", type=Path, required=True, help="keeps 7 GB of archives")
    parser.add_argument("--case", action="append", choices=list(CASES))
    parser.add_argument("--runs", type=int, default=3, help="of `backlog`, which gives the median")
    parser.add_argument("--scale", type=float, default=1, help="less than 1 only tries the cases")
    args = parser.parse_args()

    args.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.binary, args.cache.resolve(), args.scale, args.runs)
    print("| Case | Measure | Value | Target |  |\n|---|---|--:|--:|---|", flush=True)
    missed = []
    for name in args.case or CASES:
        # Each gets a fresh process because a child's peak RSS starts from that of its parent.
        with multiprocessing.Pool(1) as pool:
            figures = pool.apply(CASES[name], [bench])
        print("\n".join(row(name, figure) for figure in figures), flush=True)
        if not all(figure.holds for figure in figures):
            missed.append(name)
    if missed:
        sys.exit(f"missed a target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
