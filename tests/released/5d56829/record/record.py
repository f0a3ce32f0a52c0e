"""Runs a release, and stores what it wrote beside this folder. ../README.md says how."""

import argparse
import re
import shutil
import subprocess
from pathlib import Path

from in_cluster import record_cluster
from in_storage import record_storage, record_worker
from servers import FIXTURES, write


def record_help(binary: Path) -> None:
    def help_of(*command: str) -> str:
        return subprocess.check_output([binary, *command, "--help"], env={}, text=True)

    commands = re.findall(r"^  (?!help)([a-z]+)  ", help_of(), re.MULTILINE)
    # `worker` is hidden, but the Deployments of an older operator run it.
    for command in [*commands, "worker"]:
        write(f"help/{command}.txt", help_of(command))


def record_sources(checkout: Path) -> None:
    for example in [*checkout.glob("examples/*.yaml"), *checkout.glob("examples/*/captures/*")]:
        shutil.copy(example, FIXTURES / f"resources/example-{example.name}")
    shutil.copy(checkout / "charts/eventhub-capture/values.yaml", FIXTURES / "values/defaults.yaml")
    manual = "".join(page.read_text() for page in checkout.glob("docs/*.md"))
    metrics = re.findall(r"^\| `(eventhub_capture_[^`]+)`", manual, re.MULTILINE)
    write("documented-metrics.txt", "".join(f"{it}\n" for it in sorted(set(metrics))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["local", "cluster"])
    parser.add_argument("checkout", type=Path, help="of the release")
    parser.add_argument("binary", type=Path, help="built from it")
    args = parser.parse_args()
    if args.part == "cluster":
        record_cluster(args.binary, args.checkout)
    else:
        record_sources(args.checkout)
        record_help(args.binary)
        record_storage(args.binary)
        record_worker(args.binary)


if __name__ == "__main__":
    main()
