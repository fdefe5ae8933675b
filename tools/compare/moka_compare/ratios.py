"""Turns runs into ratios with confidence intervals.

The runs of one round are a pair, which cancels slow drifts of the machine. Student's t gives the interval of the mean
logarithm of the pairs' ratios.
"""
from dataclasses import dataclass

import numpy
from scipy import stats

from .runs import UNITS, Run

ALL_PROGRAMS = "geometric mean"
NEGLIGIBLE = 1.01  # A difference is significant only if its whole interval lies beyond this factor.


@dataclass(frozen=True)
class Result:
    program: str
    configuration: str
    measure: str
    value: float | None  # The geometric mean of the good runs.
    runs: int
    ratio: float | None  # To the baseline.
    low: float | None
    high: float | None
    verdict: str


def judge(logs: list[float], confidence: float) -> tuple[float | None, float | None, float | None, str]:
    """From the logarithms of paired ratios, computes the mean ratio, the ends of its interval, and a verdict."""
    if not logs:
        return None, None, None, "nothing to compare with"
    mean = float(numpy.mean(logs))
    if len(logs) < 2:
        return float(numpy.exp(mean)), None, None, "too few runs"
    margin = stats.t.ppf((1 + confidence) / 2, len(logs) - 1) * stats.sem(logs)
    ratio, low, high = map(float, numpy.exp([mean, mean - margin, mean + margin]))
    verdict = "higher" if low > NEGLIGIBLE else "lower" if high < 1 / NEGLIGIBLE else "no significant difference"
    return ratio, low, high, verdict


def compare(runs: list[Run], labels: list[str], confidence: float) -> list[Result]:
    """A result for each program, measure and configuration, in that order. The first label is the baseline's."""
    programs = list(dict.fromkeys(run.program for run in runs))
    measures = [measure for measure in UNITS if any(measure in run.figures for run in runs)]

    def by_round(program: str, label: str, measure: str) -> dict[int, float]:
        own = (run for run in runs if (run.program, run.configuration, run.status) == (program, label, "ok"))
        return {run.round: run.figures[measure] for run in own if run.figures.get(measure, 0) > 0}

    def log_ratios(program: str, label: str, measure: str) -> dict[int, float]:
        ours, theirs = by_round(program, label, measure), by_round(program, labels[0], measure)
        return {number: float(numpy.log(ours[number] / theirs[number])) for number in ours.keys() & theirs.keys()}

    def result(program: str, label: str, measure: str) -> Result:
        values = list(by_round(program, label, measure).values())
        if not values:
            statuses = [run.status for run in runs if (run.program, run.configuration) == (program, label)]
            verdict = next((status for status in statuses if status != "ok"), "not measured")
            return Result(program, label, measure, None, 0, None, None, None, verdict)
        logs = list(log_ratios(program, label, measure).values())
        judgement = (None, None, None, "baseline") if label == labels[0] else judge(logs, confidence)
        return Result(program, label, measure, float(stats.gmean(values)), len(values), *judgement)

    def overall(label: str, measure: str) -> Result:
        """The geometric mean over all programs, from the rounds in which every program has a pair of good runs."""
        pairs = [log_ratios(program, label, measure) for program in programs]
        rounds = set(pairs[0]).intersection(*pairs)
        logs = [float(numpy.mean([pair[number] for pair in pairs])) for number in rounds]
        return Result(ALL_PROGRAMS, label, measure, None, len(logs), *judge(logs, confidence))

    results = [result(program, label, measure) for program in programs for measure in measures for label in labels]
    if len(programs) > 1:
        results += [overall(label, measure) for measure in measures for label in labels[1:]]
    return results
