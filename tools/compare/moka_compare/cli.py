"""The command line of moka-compare."""
import argparse
import importlib.util
import math
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from .plan import Configuration, Program, UsageError, command_program, parse_configurations, suite_programs
from .runs import Run, Settings, run_in_turns

USAGE = """\
%(prog)s [-c CONFIG]... [OPTIONS] [--loop] -- JAVA_ARGUMENTS...
       %(prog)s [-c CONFIG]... [OPTIONS] --suite [PROGRAM...] [-- FLAGS_FOR_ALL...]"""

EPILOG = """\
A configuration is one argument: [LABEL=][VM] [FLAGS]. The VM is moka (the default), one of its modes int, mixed,
comp, level1 to level4, cold and warm, or any `java`. Only warm uses an AOT cache, which a first run fills.
Without -c, Moka is compared with the `java` on the PATH.

examples:
  moka-compare -c int -c mixed -- -cp app.jar Main
  moka-compare -c moka -c 'no-escape=-XX:-DoEscapeAnalysis' --loop --plot escape.png -- -cp classes Kernel
  moka-compare -c java -c level3 -c moka --suite H2 Javac --csv suite.csv

The exit status is 1 if a run failed, timed out or gave another output."""

PLOT_TYPES = (".png", ".svg", ".pdf")
LIBRARIES = {"scipy": "python3-scipy", "matplotlib": "python3-matplotlib"}


def number(text: str) -> float:
    value = float(text)
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "moka-compare", USAGE, "Runs a Java command, or the benchmark suite, on several configurations in turns, "
        "checks that the\noutputs agree, and reports ratios with confidence intervals.", EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False)
    add = parser.add_argument
    add("-c", "--config", action="append", help="a configuration; the first is the baseline")
    add("--loop", action="store_true", help="call the main class, or a Callable, again and again in each process, to "
        "separate start-up, warm-up and steady state; otherwise whole processes are timed")
    add("--suite", nargs="*", metavar="PROGRAM", help="loop over the project's benchmarks, or the named ones")
    add("--runs", type=int, metavar="N", help="processes for each configuration (10, or 5 with a loop)")
    add("--seconds", type=number, default=5, metavar="S", help="how long a loop runs (5)")
    add("--timeout", type=number, default=600, metavar="S", help="when to give up on a process (600; 0 is never)")
    add("--confidence", type=number, default=0.99, metavar="P", help="of the intervals (0.99)")
    add("--ignore", metavar="REGEX", help="what may differ in a line of a whole process's output, such as a time")
    add("--json", type=Path, metavar="FILE", help="write the results and every run")
    add("--csv", type=Path, metavar="FILE", help="write the results")
    add("--plot", type=Path, metavar="FILE", help="draw the results as .png, .svg or .pdf")
    return parser


def split_arguments(arguments: list[str], takes_flags: dict[str, str]) -> tuple[list[str], list[str]]:
    """Splits the arguments at `--`. The options in `takes_flags` are joined to their values with `=`, since argparse
    would take a value that begins with a dash for another option."""
    own: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            break
        value = next(rest, None) if argument in takes_flags else None
        own.append(argument if value is None else f"{takes_flags[argument]}={value}")
    return own, list(rest)


def check_outputs(options: argparse.Namespace) -> None:
    """Checks that the results can be written. This is done before the runs, which may take an hour."""
    for path in [path for path in (options.json, options.csv, options.plot) if path]:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"cannot write {path}")
    if options.plot and options.plot.suffix.lower() not in PLOT_TYPES:
        raise UsageError(f"the name of a plot must end in one of: {', '.join(PLOT_TYPES)}")
    if missing := [package for module, package in LIBRARIES.items() if importlib.util.find_spec(module) is None]:
        raise UsageError(f"install the Debian packages {' '.join(missing)}, or run `tools/dev compare`, which does")


def choose_programs(options: argparse.Namespace, arguments: list[str]) -> list[Program]:
    if options.suite is not None:
        return suite_programs(options.suite, arguments)
    if not arguments:
        raise UsageError("give the arguments of `java` after --, or --suite")
    return [command_program(arguments, options.loop)]


def choose_settings(options: argparse.Namespace, loops: bool) -> Settings:
    rounds = options.runs if options.runs is not None else 5 if loops else 10
    if rounds < 1:
        raise UsageError("--runs must be at least 1")
    if not 0 < options.confidence < 1:
        raise UsageError("--confidence must lie between 0 and 1")
    if options.ignore and loops:
        raise UsageError("--ignore is for whole processes, and does not go with a loop")
    try:
        ignored = re.compile(os.fsencode(options.ignore)) if options.ignore else None
    except re.error as error:
        raise UsageError(f"--ignore is no regular expression: {error}") from error
    return Settings(rounds, options.seconds, options.timeout or None, ignored)


def run_all(programs: list[Program], configurations: list[Configuration], settings: Settings) -> tuple[list[Run], bool]:
    """Runs every program on every configuration. Returns the runs, and False if the user interrupted them."""
    runs: list[Run] = []
    total = len(programs) * len(configurations) * settings.rounds
    start = time.monotonic()

    def announce(configuration: Configuration, number: int) -> None:
        left = f", about {(time.monotonic() - start) / len(runs) * (total - len(runs)):.0f} s left" if runs else ""
        print(f"[{len(runs) + 1}/{total}{left}] {program.name} on {configuration.label}, round {number + 1}",
              file=sys.stderr)

    try:
        for program in programs:
            for run in run_in_turns(program, configurations, settings, announce):
                runs.append(run)
                if run.status != "ok":
                    print(f"  {run.status}", file=sys.stderr)
    except KeyboardInterrupt:
        print("\nInterrupted: these are the results so far.", file=sys.stderr)
        return runs, False
    return runs, True


def publish(runs: list[Run], configurations: list[Configuration], options: argparse.Namespace, loops: bool) -> bool:
    """Prints the results, and writes the files that were asked for. Returns whether every file was written."""
    from . import ratios, tables  # Imported late, since scipy would add to the children's peak memory: see runs.py.

    labels = [configuration.label for configuration in configurations]
    results = ratios.compare(runs, labels, options.confidence)
    notes = [tables.format_table(results, options.confidence), tables.format_caches(configurations),
             tables.format_problems(runs) or "The outputs agree."]
    if not loops and any(run.status == "wrong output" for run in runs):
        notes.append("If part of the output is meant to differ, name it with --ignore.")
    elif not loops and results:
        notes.append("With --loop, start-up, warm-up and steady state are measured apart.")
    print("\n\n".join(filter(None, notes)) if runs else "No run has ended.", flush=True)

    def write_plot(path: Path) -> None:
        from . import plots

        plots.write_plot(path, runs, results, labels, options.confidence)

    writers: list[tuple[Path | None, Callable[[Path], None]]] = [
        (options.json, lambda path: tables.write_json(path, configurations, runs, results, options.confidence)),
        (options.csv, lambda path: tables.write_csv(path, results)),
        (options.plot, write_plot),
    ]
    is_complete = True
    for path, write in writers:
        try:
            if path:
                write(path)
        except OSError as error:
            print(f"moka-compare: cannot write {path}: {error.strerror}", file=sys.stderr)
            is_complete = False
    return is_complete


def main(arguments: list[str]) -> int:
    parser = new_parser()
    own, java_arguments = split_arguments(arguments, {"-c": "--config", "--config": "--config", "--ignore": "--ignore"})
    options = parser.parse_args(own)
    loops = options.loop or options.suite is not None
    try:
        configurations = parse_configurations(options.config or ["java", "moka"])
        programs = choose_programs(options, java_arguments)
        settings = choose_settings(options, loops)
        check_outputs(options)
    except UsageError as error:
        parser.error(str(error))
    runs, is_finished = run_all(programs, configurations, settings)
    is_written = publish(runs, configurations, options, loops)
    return 130 if not is_finished else 0 if is_written and all(run.status == "ok" for run in runs) else 1
