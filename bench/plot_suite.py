"""`tools/dev plot`: draws the suite's table in docs/performance.md as docs/performance.png."""
from itertools import dropwhile, takewhile
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
PANELS = {
    "steady": "Time per call, at the end",
    "warm-up": "Warm-up, cold",
    "warm-up, cached": "Warm-up, second run",
    "memory": "Peak memory",
}
PEERS = {"HotSpot 17": "o", "HotSpot 25": "D"}  # In the order of a cell's ratios, each with its marker.
TICKS = [0.125, 0.25, 0.5, 1, 2]
STYLE = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False}


def read_columns(page: Path) -> dict[str, list[str]]:
    """The page's first table of programs, as the cells under each heading."""
    from_table = dropwhile(lambda line: not line.startswith("| Program |"), page.read_text("utf-8").splitlines())
    lines = takewhile(lambda line: line.startswith("|"), from_table)
    headings, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return {heading: [row[index] for row in rows] for index, heading in enumerate(headings)}


def draw_panel(axes: Axes, title: str, cells: list[str]) -> None:
    for index, (peer, marker) in enumerate(PEERS.items()):
        ratios = [float(cell.split(",")[index]) for cell in cells]
        axes.plot(ratios, range(len(cells)), marker, markersize=5, alpha=0.8, label=f"To {peer}")
    axes.set(title=title, xscale="log")
    axes.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
    axes.minorticks_off()
    axes.tick_params(left=False)
    axes.grid(axis="y", color="0.92")
    axes.axvline(1, color="0.3", linewidth=1)
    axes.axhline(len(cells) - 1.5, color="0.6", linewidth=0.8)  # Sets the mean apart.


def main() -> None:
    columns = read_columns(DOCS / "performance.md")
    programs = columns["Program"]
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12, 5), layout="constrained")
        panels = figure.subplots(1, len(PANELS), sharex=True, sharey=True)
        for axes, (heading, title) in zip(panels, PANELS.items()):
            draw_panel(axes, title, columns[heading])
        panels[0].set_yticks(range(len(programs)), programs)
        panels[0].invert_yaxis()
        figure.supxlabel("Left of the line, Moka is better.", size=9)
        panels[0].legend(loc="upper left")
        figure.savefig(DOCS / "performance.png", dpi=110)


if __name__ == "__main__":
    main()
