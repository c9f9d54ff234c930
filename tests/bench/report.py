"""The figures beside their targets, as a table and as a chart."""

import math
from dataclasses import dataclass
from html import escape
from statistics import fmean, stdev


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    target: float
    at_least: bool
    detail: str = ""

    @property
    def is_met(self) -> bool:
        return self.value >= self.target if self.at_least else self.value <= self.target

    @property
    def goal(self) -> str:
        return f"{'at least' if self.at_least else 'at most'} {self.target:g}"


def in_turns(pairs: int) -> list[bool]:
    """Which of two things runs when. Each goes first in every other pair, so a drift cancels."""
    return [turn % 4 in (1, 2) for turn in range(2 * pairs)]


def paired(ours: list[float], theirs: list[float]) -> tuple[float, float]:
    """The geometric mean of the pairs' ratios, and two standard errors of it."""
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    ratio = math.exp(fmean(logs))
    return ratio, 2 * ratio * stdev(logs) / math.sqrt(len(logs)) if logs[1:] else math.inf


def table(figures: list[Figure]) -> str:
    rows = (
        f"| {f.name} | {f.value:.3g} | {f.goal} | {'met' if f.is_met else 'MISSED'} | {f.detail} |"
        for f in figures
    )
    return "\n".join(["| Measure | Result | Target | | From |", "|---|---|---|---|---|", *rows])


def chart(rates: dict[str, float]) -> str:
    """Bars of applications a second."""
    left, width, row = 230, 380, 34
    height = 50 + row * len(rates)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" '
        'font-family="sans-serif" font-size="14">',
        f'<rect width="680" height="{height}" fill="#fff"/>',
        '<text x="12" y="24" font-weight="bold">Applications submitted a second</text>',
    ]
    for index, (name, rate) in enumerate(rates.items()):
        y, bar = 40 + row * index, max(width * rate / max(rates.values()), 1)
        colour = "#1f6feb" if name.startswith(("Piezo", "The operator")) else "#8c959f"
        parts += [
            f'<text x="{left - 10}" y="{y + 17}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{y}" width="{bar:.0f}" height="24" fill="{colour}"/>',
            f'<text x="{left + bar + 8:.0f}" y="{y + 17}">{rate:.3g}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
