"""The kept runs of `make bench`."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from throughput_rig import WORKER, Figures


@dataclass(frozen=True)
class Run:
    case: str
    # How busy the machine was with other work meanwhile.
    other_cores: float
    figures: Figures


@dataclass(frozen=True)
class Results:
    runs: list[Run]

    @staticmethod
    def read(log: Path) -> "Results":
        return Results([Run(**json.loads(line)) for line in log.read_text().splitlines()])

    def of(self, case: str) -> list[Run]:
        return [run for run in self.runs if run.case == case]

    def values(self, case: str, subject: str, measure: str) -> list[float]:
        found = (run.figures.get(subject, {}).get(measure) for run in self.of(case))
        return [value for value in found if value is not None]

    def median(self, case: str, subject: str, measure: str = "cpu_per_100k") -> float:
        """NaN if it was not measured."""
        return median(self.values(case, subject, measure) or [math.nan])

    def times_our_cpu(self, case: str, subject: str) -> float:
        return self.median(case, subject) / self.median(case, WORKER)
