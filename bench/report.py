"""Results as a table, or as JSON."""

import json
import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from bench.figures import Figure

_COLUMNS = "{:<18} {:<58} {:>12} {:>9} {:>9} {:>6} {:>11}  {}"
HEADING = _COLUMNS.format("Row", "", "Figure", "p95", "Floor", "Ratio", "Target", "").rstrip()


@dataclass
class Result:
    row: str
    method: str
    figures: list[Figure] = field(default_factory=list)
    skipped: str | None = None
    failed: str | None = None


def table_lines(result: Result) -> Iterator[str]:
    for figure in result.figures:
        yield _COLUMNS.format(
            result.row,
            figure.name,
            f"{_number(figure.value)} {figure.unit}".rstrip(),
            _number(figure.p95),
            _number(figure.floor),
            "" if figure.ratio is None else f"{figure.ratio:.2f}",
            _target(figure),
            {True: "met", False: "MISSED", None: ""}[figure.met],
        ).rstrip()
    if result.skipped:
        yield f"{result.row:<18} Not run: {result.skipped}"
    if result.failed:
        yield f"{result.row:<18} FAILED: {result.failed}"


def as_json(results: Sequence[Result], scale: float, seed: int) -> str:
    rows = [
        asdict(result) | {"figures": [asdict(each) | {"ratio": each.ratio, "met": each.met} for each in result.figures]}
        for result in results
    ]
    machine = {"system": platform.platform(), "cores": os.cpu_count(), "python": platform.python_version()}
    return json.dumps({"machine": machine, "scale": scale, "seed": seed, "rows": rows}, indent=2)


def _target(figure: Figure) -> str:
    if figure.at_most is not None:
        return f"≤ {figure.at_most:,}"
    return "" if figure.at_least is None else f"≥ {figure.at_least:,}"


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.1f}"
