"""One picture: the ratios of each measure, and below them how each program's calls speed up."""
import math
import textwrap
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from .ratios import Result
from .runs import Run
from .tables import format_ratio, printable

CURVES_IN_A_ROW = 4
STYLE = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def color_of(labels: list[str], label: str) -> str:
    return "0.45" if label == labels[0] else f"C{labels.index(label) - 1}"


def use_plain_log_ticks(axis: matplotlib.axis.Axis) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 60 else (1, 2, 5)
    axis.set_major_locator(MaxNLocator(4) if high / low < 6 else LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def draw_ratios(axes: Axes, results: list[Result], programs: list[str], labels: list[str]) -> None:
    axes.set_xscale("log")
    axes.axvline(1, color=color_of(labels, labels[0]), linewidth=1)
    axes.update_datalim([(0.9, 0), (1.1, 0)])
    for it in results:
        if it.configuration == labels[0]:
            continue
        y = programs.index(it.program) + labels.index(it.configuration) / len(labels) - 0.5
        color = color_of(labels, it.configuration)
        if it.ratio is None:
            axes.text(0.5, y, it.verdict, color=color, ha="center", va="center", transform=axes.get_yaxis_transform(),
                      backgroundcolor="white")
            continue
        axes.plot([it.low or it.ratio, it.high or it.ratio], [y, y], color=color)
        is_significant = it.verdict in ("lower", "higher")
        axes.plot(it.ratio, y, "o", color=color, markerfacecolor=color if is_significant else "white")
        axes.annotate(format_ratio(it.ratio), (it.ratio, y), (0, 5), textcoords="offset points", ha="center", size=8)
    axes.margins(x=0.12)
    axes.set_yticks(range(len(programs)), map(printable, programs))
    axes.set_ylim(len(programs) - 0.5, -0.5)
    use_plain_log_ticks(axes.xaxis)


def draw_curves(area: SubFigure, runs: list[Run], labels: list[str]) -> None:
    programs = list(dict.fromkeys(run.program for run in runs))
    columns = min(len(programs), CURVES_IN_A_ROW)
    area.suptitle("The time of a call, with a line for each run")
    for index, program in enumerate(programs):
        axes = area.add_subplot(math.ceil(len(programs) / columns), columns, index + 1)
        axes.set(title=printable(program), yscale="log", xlabel="seconds since launch", ylabel="ms")
        for run in (run for run in runs if run.program == program):
            axes.plot([end for end, _ in run.calls], [length * 1000 for _, length in run.calls], linewidth=0.9,
                      alpha=0.7, color=color_of(labels, run.configuration))
        axes.set_xlim(left=0)
        use_plain_log_ticks(axes.yaxis)


def write_plot(path: Path, runs: list[Run], results: list[Result], labels: list[str], confidence: float) -> None:
    programs = list(dict.fromkeys(result.program for result in results))
    measures = list(dict.fromkeys(result.measure for result in results))
    curves = [run for run in runs if run.calls and run.status == "ok"]
    heights = [0.25 * math.ceil(len(labels) / 3) + 0.2, 1 + 0.3 * len(programs) * len(labels)]
    if curves:
        heights.append(0.6 + 2.4 * math.ceil(len({run.program for run in curves}) / CURVES_IN_A_ROW))
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12, sum(heights)), layout="constrained")
        areas = figure.subfigures(len(heights), height_ratios=heights)
        names = [textwrap.fill(printable(label), 55) for label in [f"{labels[0]} (baseline)", *labels[1:]]]
        keys = [Line2D([], [], color=color_of(labels, label), linewidth=3) for label in labels]
        legend = areas[0].legend(keys, ["key"] * len(keys), loc="center", ncols=min(len(labels), 5), frameon=False)
        for text, name in zip(legend.get_texts(), names):  # As a label, a name that begins with _ would be left out.
            text.set_text(name)
        areas[1].suptitle(f"Ratio to the baseline, with its {confidence * 100:g}% interval. Lower is better, and a "
                          "filled dot is a significant difference.")
        for axes, measure in zip(areas[1].subplots(1, max(len(measures), 1), sharey=True, squeeze=False)[0], measures):
            axes.set_title(measure)
            draw_ratios(axes, [result for result in results if result.measure == measure], programs, labels)
        if curves:
            draw_curves(areas[2], curves, labels)
        figure.savefig(path, dpi=110)
