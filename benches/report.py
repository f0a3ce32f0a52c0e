"""Turns the kept runs into Markdown tables."""

import math
from collections.abc import Callable, Sequence

import cases
from results import Results
from throughput_rig import FLOOR, JAVASCRIPT, PEERS, PYTHON, TITLES, WORKER

# Gives its cell for the name of a case.
Column = Callable[[str], str]


def number(value: float) -> str:
    """To three significant digits, or two below 1. Nothing if it was not measured."""
    if math.isnan(value):
        return ""
    if value >= 99.95:
        return f"{float(f'{value:.3g}'):,.0f}"
    return f"{value:#.3g}" if value >= 1 else f"{value:#.2g}"


def table(head: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *rows])


class Report:
    def __init__(self, results: Results) -> None:
        self.results = results

    def median(self, measure: str, subject: str = WORKER) -> Column:
        return lambda case: number(self.results.median(case, subject, measure))

    def count(self, measure: str) -> Column:
        return lambda case: f"{self.results.median(case, WORKER, measure):,.0f}"

    def with_range(self, measure: str) -> Column:
        def cell(case: str) -> str:
            values = self.results.values(case, WORKER, measure)
            spread = f" ({number(min(values))} to {number(max(values))})" if values[1:] else ""
            return self.median(measure)(case) + spread

        return cell

    def times_our_cpu(self, subject: str) -> Column:
        return lambda case: number(self.results.times_our_cpu(case, subject))

    def of_each(self, measure: str) -> dict[str, Column]:
        return {TITLES[subject]: self.median(measure, subject) for subject in (WORKER, *PEERS)}

    def section(self, title: str, among: Sequence[cases.Case], columns: dict[str, Column]) -> str:
        names = [case.name for case in among if self.results.of(case.name)]
        used = {head: column for head, column in columns.items() if any(map(column, names))}
        rows = [[f"`{name}`", *(column(name) for column in used.values())] for name in names]
        return f"### {title}\n\n{table(['Case', *used], rows)}" if used else ""

    def __str__(self) -> str:
        cpu = {
            TITLES[WORKER]: self.with_range("cpu_per_100k"),
            **{TITLES[name]: self.median("cpu_per_100k", name) for name in (*PEERS, FLOOR)},
            "Python ÷ ours": self.times_our_cpu(PYTHON),
            "JavaScript ÷ ours": self.times_our_cpu(JAVASCRIPT),
            "Ours ÷ floor": lambda case: number(1 / self.results.times_our_cpu(case, FLOOR)),
        }
        pace = {
            **{f"MB/s: {name}": column for name, column in self.of_each("mb_per_second").items()},
            **{f"MiB: {name}": column for name, column in self.of_each("peak_rss_mib").items()},
        }
        one_partition = {
            "MB": self.count("megabytes"),
            "Files": self.count("files"),
            "Storage calls": self.count("calls"),
            "Time, s": self.with_range("seconds"),
            "MB/s": self.median("mb_per_second"),
            "Peak RSS, MiB": self.median("peak_rss_mib"),
        }
        live = {
            "% of a core": self.with_range("cpu_percent"),
            "RSS, MiB": self.median("rss_mib"),
            "Window's end to blob: median, s": self.median("delay_p50"),
            "p99, s": self.median("delay_p99"),
            **{f"{TITLES[peer]}, % of a core": self.median("cpu_percent", peer) for peer in PEERS},
        }
        parts = [
            self.section("CPU seconds per 100,000 events", cases.BACKLOGS, cpu),
            self.section("Speed and peak RSS", cases.BACKLOGS, pace),
            self.section("Archive ÷ bodies", cases.ENCODINGS, self.of_each("archive_ratio")),
            self.section("One partition", cases.ONE_PARTITION, one_partition),
            self.section("Live and idle, with TLS", cases.LIVE, live),
        ]
        busiest = max(0, *(run.other_cores for run in self.results.runs))
        parts.append(f"Other work kept at most {number(busiest)} cores busy during a run.")
        return "\n\n".join(filter(None, parts))
