"""`tools/dev bench`: the suite on Moka and on one other JVM, as a short table of median ratios."""
import argparse
import math
import statistics
import sys

from .cli import split_arguments
from .plan import MOKA, Configuration, Program, UsageError, find_launcher, suite_programs
from .runs import Settings, run_in_turns

USAGE = "%(prog)s [--seconds N] [--runs N] [--warm] [--peer JAVA] [--peer-flag FLAG] [PROGRAM...] [-- FLAGS FOR BOTH]"
# A short run can mistake a plateau for the end: HotSpot compiles a method that is seldom called only after many
# seconds, and its intrinsics with it.
LEAST_SECONDS, MOST_SECONDS = 10, 120
WIDTHS = {"steady": 8, "warm-up": 8, "memory": 8, "allocation": 10}


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:16}", *(cell.rjust(width) for cell, width in zip(cells, WIDTHS.values())), flush=True)


def median_ratios(program: Program, peer: Configuration, moka: Configuration, settings: Settings) -> list[float]:
    """For each measure, the median over the rounds of Moka's figure divided by the peer's. Exits if a run fails."""
    figures: dict[str, list[dict[str, float]]] = {peer.label: [], moka.label: []}
    for run in run_in_turns(program, [peer, moka], settings, lambda *_: None):
        if run.status == "wrong output":
            sys.exit(f"{program.name} gives different results")
        if run.status != "ok":
            sys.exit(f"{program.name} failed on {run.configuration}: {run.detail}")
        figures[run.configuration].append(run.figures)
    pairs = list(zip(figures[moka.label], figures[peer.label]))
    return [statistics.median_high(ours.get(measure, math.nan) / theirs.get(measure, math.nan)
                                   for ours, theirs in pairs) for measure in WIDTHS]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("tools/dev bench", USAGE, "Prints Moka's figures as a share of the peer's.")
    parser.add_argument("--seconds", type=int,
                        help="how long each process calls its program (until its VM has stopped improving)")
    parser.add_argument("--runs", type=int, default=1, help="processes for each VM, of which the median counts (1)")
    parser.add_argument("--warm", action="store_true", help="give Moka an AOT cache that one earlier run has filled")
    parser.add_argument("--peer", default="java", help="the other JVM (the `java` on the PATH)")
    parser.add_argument("--peer-flag", action="append", default=[], help="a flag for the peer alone")
    parser.add_argument("programs", nargs="*", help="those of bench/programs to run (all)")
    own, flags = split_arguments(arguments, {"--peer-flag": "--peer-flag"})
    options = parser.parse_intermixed_args(own)
    flags.insert(0, "-XX:+UseSerialGC")
    try:
        programs = suite_programs(options.programs, [])
        peer = Configuration.of(f"the peer {options.peer}", (find_launcher(options.peer), *flags, *options.peer_flag))
    except UsageError as error:
        parser.error(str(error))
    moka = Configuration.of("Moka", (MOKA, *flags), options.warm)
    least, most = (LEAST_SECONDS, MOST_SECONDS) if options.seconds is None else (options.seconds, None)
    settings = Settings(max(options.runs, 1), least, shows_errors=True, most_seconds=most)

    print_row(f"program, {moka.cache}" if moka.cache else "program", list(WIDTHS))
    rows = []
    for program in programs:
        rows.append(median_ratios(program, peer, moka, settings))
        print_row(program.name, [f"{ratio:.2f}" for ratio in rows[-1]])
    print_row("geometric mean", [f"{statistics.geometric_mean(column):.2f}" for column in zip(*rows)])
