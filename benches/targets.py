"""What the medians of `make bench` must reach."""

import math

from cases import LARGE, SMALL
from namespace_cases import Figure
from results import Results
from throughput_rig import JAVASCRIPT, PYTHON, TITLES, WORKER

# How many times our CPU each peer must need.
LEADS = [(SMALL, {PYTHON: 15.0, JAVASCRIPT: 8.0}), (LARGE, {PYTHON: 2.5, JAVASCRIPT: 2.5})]


def targets(results: Results) -> list[tuple[str, Figure]]:
    """Those that were measured, each with its case."""

    def lead(case: str, peer: str, least: float) -> tuple[str, Figure]:
        return case, Figure(
            f"{TITLES[peer]} ÷ ours", results.times_our_cpu(case, peer), least=least
        )

    def ours(case: str, title: str, measure: str, **bound: float) -> tuple[str, Figure]:
        return case, Figure(title, results.median(case, WORKER, measure), **bound)

    every = [
        lead(case.name, peer, least)
        for cases, leads in LEADS
        for case in cases
        for peer, least in leads.items()
    ]
    every += [
        ours("live-40000", "% of a core", "cpu_percent", most=100 / 3),
        ours("one-partition", "MB/s", "mb_per_second", least=60),
        ours("one-day", "Time, s", "seconds", most=120),
    ]
    return [(case, figure) for case, figure in every if not math.isnan(figure.value)]
