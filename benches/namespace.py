"""Measures one worker that archives a whole namespace: at rest, busy, and behind slow storage.

The exit status is 1 if a case misses a target.
"""

import argparse
import multiprocessing
import resource
import sys
from functools import partial

from namespace_cases import CASES, Case, Figure

HEADER = "| Case | Measure | Value | Target |  |\n|---|---|--:|--:|---|"


def row(case: str, figure: Figure) -> str:
    bounds = [("at least", figure.least), ("at most", figure.most)]
    target = ", ".join(f"{words} {bound:.4g}" for words, bound in bounds if bound is not None)
    verdict = ("holds" if figure.holds else "**missed**") if target else ""
    return f"| `{case}` | {figure.measure} | {figure.value:.4g} | {target} | {verdict} |"


def measure(binary: str, case: Case) -> bool:
    """Prints the case's rows, and tells whether it met its targets."""
    figures = case.run(binary)
    print("\n".join(row(case.name, figure) for figure in figures), flush=True)
    return all(figure.holds for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of eventhub-capture")
    names = sorted({name for case in CASES for name in (case.kind, case.name)})
    parser.add_argument("--case", action="append", choices=names)
    args = parser.parse_args()

    # Storage may be given a connection for every partition.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    print(HEADER, flush=True)
    chosen = [case for case in CASES if not args.case or {case.kind, case.name} & {*args.case}]
    missed: list[str] = []
    for mostly_waits, at_once in [(True, 4), (False, 1)]:
        cases = [case for case in chosen if case.mostly_waits == mostly_waits]
        # Each gets a fresh process because a child's peak RSS starts from that of its parent.
        with multiprocessing.Pool(at_once, maxtasksperchild=1) as pool:
            held = pool.map(partial(measure, args.binary), cases, chunksize=1)
        missed += [case.name for case, holds in zip(cases, held, strict=True) if not holds]
    if missed:
        sys.exit(f"missed a target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
