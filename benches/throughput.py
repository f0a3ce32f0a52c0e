"""Measures the worker beside archivers in Python and JavaScript, and beside a bare copy.

Each run is kept in the output folder, so a second call with the same binary and subjects goes on
where the first stopped. The report and the chart cover all the runs that are kept.
The exit status is 1 if they miss a target.
"""

import argparse
import hashlib
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

from cases import CASES, Case
from chart import chart
from namespace import HEADER, row
from report import Report
from results import Results, Run
from targets import targets
from throughput_rig import TITLES, Programs


def other_cpu_seconds() -> float:
    """Spent on anything but this process and its ended children, or withheld by a hypervisor."""
    user, nice, system, _, _, *others = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + sum(others)) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def measure(case: Case, programs: Programs) -> Run:
    began, others = time.monotonic(), other_cpu_seconds()
    # A fresh process, because a child's peak RSS starts from that of its parent.
    with ProcessPoolExecutor(1) as fresh:
        figures = fresh.submit(case.run, programs).result()
    seconds = time.monotonic() - began
    print(f"{case.name} took {seconds:.0f} s", file=sys.stderr)
    return Run(case.name, (other_cpu_seconds() - others) / seconds, figures)


def complete(programs: Programs, runs: dict[str, int], out: Path) -> Results:
    """Makes those of each case's runs that the folder lacks."""
    with Path(programs.worker).open("rb") as file:
        build = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    log = out / f"runs-{build}-{'-'.join(programs.subjects)}.jsonl"
    out.mkdir(parents=True, exist_ok=True)
    log.touch()
    # Round by round, so that a busy spell on the machine spoils one run of a case and not all.
    for done in range(max(runs.values())):
        for case in CASES:
            if len(Results.read(log).of(case.name)) <= done < runs.get(case.name, 0):
                run = measure(case, programs)
                with log.open("a") as kept:
                    print(json.dumps(asdict(run)), file=kept)
    return Results.read(log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of eventhub-capture")
    parser.add_argument("floor", help="a release build of benches/floor.rs")
    parser.add_argument("--sandbox", help="another build to be the hub, when comparing workers")
    parser.add_argument("--out", type=Path, help="where to keep the runs and the chart")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--subject", action="append", choices=TITLES)
    parser.add_argument("--runs", type=int, help="of each case, in place of its own number")
    args = parser.parse_args()

    subjects = [name for name in TITLES if not args.subject or name in args.subject]
    programs = Programs(args.binary, args.sandbox or args.binary, args.floor, subjects)
    chosen = [case for case in CASES if not args.case or case.name in args.case]
    with tempfile.TemporaryDirectory() as unkept:
        out = args.out or Path(unkept)
        results = complete(programs, {case.name: args.runs or case.runs for case in chosen}, out)
        (out / "performance.svg").write_text(chart(results))

    print(Report(results))
    if judged := targets(results):
        print("\n### Targets\n", HEADER, *(row(*target) for target in judged), sep="\n")
    if missed := dict.fromkeys(case for case, figure in judged if not figure.holds):
        sys.exit(f"missed a target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
