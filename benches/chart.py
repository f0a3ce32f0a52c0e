"""Draws the CPU of the four programs as an SVG bar chart."""

import math

from report import number
from results import Results
from throughput_rig import FLOOR, JAVASCRIPT, PYTHON, WORKER

GROUPS = {"100B-4-tls": "100 B", "1KiB-4-tls": "1 KiB", "100KiB-4-tls": "100 KiB"}
BARS = {
    PYTHON: ("Python archiver", "#d9822b"),
    JAVASCRIPT: ("JavaScript archiver", "#b8a11c"),
    WORKER: ("eventhub-capture", "#1f6fb2"),
    FLOOR: ("Only copying the bytes", "#8a949e"),
}
WIDTH, LEFT, LONGEST, TOP, ROW = 760, 90, 480, 56, 20


def text(x: float, y: float, words: str, extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{extra}>{words}</text>'


def chart(results: Results) -> str:
    title = "CPU seconds per 100,000 events with TLS, each size to its own scale"
    shapes, y = [text(16, 30, title, ' font-size="16" font-weight="bold"')], TOP
    for case, heading in GROUPS.items():
        medians = {subject: results.median(case, subject) for subject in BARS}
        values = {subject: value for subject, value in medians.items() if not math.isnan(value)}
        if not values:
            continue
        shapes.append(text(16, y + 13, heading))
        for subject, value in values.items():
            label, colour = BARS[subject]
            length = value / max(values.values()) * LONGEST
            size = f'width="{length:.0f}" height="{ROW - 3}"'
            shapes.append(f'<rect x="{LEFT}" y="{y}" {size} fill="{colour}"/>')
            shapes.append(text(LEFT + length + 6, y + 13, f"{number(value)} {label}"))
            y += ROW
        y += ROW
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#1c2128">'
    )
    paper = f'<rect width="{WIDTH}" height="{y}" fill="#fff"/>'
    return "\n".join([head, f"<title>{title}</title>", paper, *shapes, "</svg>", ""])
