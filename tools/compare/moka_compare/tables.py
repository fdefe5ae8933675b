"""The results as a table, as CSV and as JSON."""
import csv
import itertools
import json
from collections import Counter
from dataclasses import asdict, astuple, fields
from pathlib import Path

from .plan import Configuration
from .ratios import Result
from .runs import UNITS, Run

JSON_VERSION = 1
SCALES: dict[str, list[tuple[str, float]]] = {
    "s": [("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)],
    "B": [("MB", 2**20), ("KB", 2**10), ("B", 1)],
}


def printable(text: str) -> str:
    """The text with its control characters escaped."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def format_value(result: Result) -> str:
    if result.value is None:
        return ""
    scales = SCALES[UNITS[result.measure]]
    name, size = next((scale for scale in scales if result.value >= scale[1]), scales[-1])
    return f"{result.value / size:.{0 if result.value / size >= 100 else 2}f} {name}"


def format_ratio(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}" if 0.1 <= ratio < 1000 else f"{ratio:.2g}"


def format_table(results: list[Result], confidence: float) -> str:
    heading = ["", "configuration", "value", "ratio", f"{confidence * 100:g}% interval", "runs", ""]
    sections = []
    for program, own in itertools.groupby(results, lambda result: result.program):
        rows = [[printable(program), *heading[1:]]]
        for measure, group in itertools.groupby(own, lambda result: result.measure):
            for index, it in enumerate(group):
                interval = "" if it.low is None else f"{format_ratio(it.low)} to {format_ratio(it.high)}"
                rows.append([f"  {measure}" if index == 0 else "", printable(it.configuration), format_value(it),
                             format_ratio(it.ratio), interval, str(it.runs), it.verdict])
        sections.append(rows)
    widths = [max(map(len, column)) for column in zip(*itertools.chain(*sections))]

    def format_row(row: list[str]) -> str:
        return "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>><", widths)).rstrip()

    return "\n\n".join("\n".join(map(format_row, rows)) for rows in sections)


def format_problems(runs: list[Run]) -> str:
    bad = [run for run in runs if run.status != "ok"]
    counts = Counter((run.program, run.configuration, run.status) for run in bad)
    details = {(run.program, run.configuration, run.status): run.detail for run in reversed(bad)}
    return "\n".join(printable(f"{program} on {label}: {status} in {count} run{'s' * (count > 1)}: "
                               f"{details[program, label, status]}")
                     for (program, label, status), count in counts.items())


def format_caches(configurations: list[Configuration]) -> str:
    meanings = {"cold": "Cold, with the AOT cache off", "warm": "Warm, with an AOT cache that earlier runs have filled"}
    labels = {cache: [it.label for it in configurations if it.cache == cache] for cache in meanings}
    return "\n".join(printable(f"{meanings[cache]}: {', '.join(own)}") for cache, own in labels.items() if own)


def write_csv(path: Path, results: list[Result]) -> None:
    def as_text(cell: object) -> object:
        """Puts an apostrophe before a text that a spreadsheet would otherwise take for a formula."""
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    with open(path, "w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow([*(field.name for field in fields(Result)), "unit"])
        writer.writerows([*map(as_text, astuple(result)), UNITS[result.measure]] for result in results)


def write_json(path: Path, configurations: list[Configuration], runs: list[Run], results: list[Result],
               confidence: float) -> None:
    document = {
        "format": "moka-compare",
        "version": JSON_VERSION,
        "confidence": confidence,
        "units": UNITS,
        "configurations": list(map(asdict, configurations)),
        "results": list(map(asdict, results)),
        "runs": list(map(asdict, runs)),
    }
    path.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
