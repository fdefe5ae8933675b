"""Runs the processes, one at a time, and measures them.

Linux counts the memory of this process towards the peak of its children, so nothing large is imported before the runs.
"""
import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .plan import Configuration, Program

WARM_UP_CALLS = 5
SHOWN_CHARACTERS = 200
MAX_CURVE_POINTS = 40

UNITS = {"start-up": "s", "warm-up": "s", "steady": "s", "total": "s", "cpu": "s", "memory": "B", "allocation": "B"}


@dataclass(frozen=True)
class Settings:
    rounds: int
    seconds: float
    timeout: float | None = None
    ignored: re.Pattern[bytes] | None = None  # What to remove from each line of output before comparing.
    shows_errors: bool = False
    most_seconds: float | None = None  # If given, a loop goes on for up to this long while the VM still improves.


@dataclass
class Run:
    program: str
    configuration: str
    round: int
    status: str = "ok"  # Or "failed", "timed out" or "wrong output".
    detail: str = ""
    output: str = ""  # What must agree between runs.
    figures: dict[str, float] = field(default_factory=dict)  # By the keys of UNITS.
    # The warm-up curve: for ever larger batches of calls, when the batch ended and the mean time of a call.
    calls: list[tuple[float, float]] = field(default_factory=list)


def kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def execute(command: list[str], folder: Path, settings: Settings, run: Run) -> int:
    """Runs the command, and stores in `run` either the figures of the whole process or its failure. Returns the
    monotonic clock at the launch, in nanoseconds."""
    with open(folder / "out", "wb") as out, open(folder / "err", "wb") as err:
        start = time.monotonic_ns()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out,
                                   stderr=None if settings.shows_errors else err, start_new_session=True)
    alarm = threading.Timer(min(settings.timeout or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX), kill_group,
                            [process.pid])
    try:
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = (time.monotonic_ns() - start) / 1e9
    finally:
        alarm.cancel()
        kill_group(process.pid)
    process.returncode = code = os.waitstatus_to_exitcode(status)
    if code == 0:
        run.figures = {"total": elapsed, "cpu": usage.ru_utime + usage.ru_stime, "memory": usage.ru_maxrss * 1024}
    elif settings.timeout is not None and elapsed >= settings.timeout:
        run.status, run.detail = "timed out", f"after {settings.timeout:g} s"
    else:
        with open(folder / ("err" if (folder / "err").stat().st_size else "out"), errors="replace") as messages:
            message = " ".join(messages.read(SHOWN_CHARACTERS).split())
        cause = f"exit status {code}" if code > 0 else f"signal {-code}"
        run.status, run.detail = "failed", f"{cause}: {message}" if message else cause
    return start


def summarize_output(path: Path, ignored: re.Pattern[bytes] | None) -> str:
    """A hash of the output, by which runs are compared, and the end of its last line, which messages show."""
    digest = hashlib.sha256()
    line = b""
    with open(path, "rb") as output:
        for line in output:
            line = ignored.sub(b"", line) if ignored else line
            digest.update(line)
    return f"{digest.hexdigest()[:16]}, ending in {line[-SHOWN_CHARACTERS:].decode(errors='replace').strip()!r}"


def read_calls(path: Path, launch: int, run: Run) -> None:
    """Reads the file that Timed wrote, and stores a loop's figures in `run`. Timed uses the same monotonic clock as we
    do, so its times can be counted from `launch`. The last third of the calls is the steady state."""
    header, times, results = path.read_text(encoding="utf-8").split("\n", 2)
    start, peak_kilobytes, allocated = map(int, header.split())
    batch_ends: list[tuple[int, int]] = [(0, start), *json.loads(times)]
    moments = {count: (nanos - launch) / 1e9 for count, nanos in batch_ends}
    calls = max(moments)

    def batch_end_up_to(count: int) -> int:
        return max(end for end in moments if end <= count)

    first_steady = batch_end_up_to(calls * 2 // 3)
    run.output = results.strip()
    run.figures = {
        "start-up": moments[0],
        "warm-up": moments[WARM_UP_CALLS],
        "steady": (moments[calls] - moments[first_steady]) / (calls - first_steady),
        "memory": peak_kilobytes * 1024,
        **({"allocation": allocated} if allocated else {}),
    }
    shown = sorted({batch_end_up_to(round(calls ** (point / MAX_CURVE_POINTS)))
                    for point in range(MAX_CURVE_POINTS + 1)})
    run.calls = [(moments[last], (moments[last] - moments[before]) / (last - before))
                 for before, last in zip([0, *shown], shown)]


def measure(program: Program, configuration: Configuration, number: int, settings: Settings, cache: Path) -> Run:
    """Runs the program once, in a process of its own. A warm configuration keeps its code in `cache`."""
    run = Run(program.name, configuration.label, number)
    with tempfile.TemporaryDirectory(prefix="moka-compare-") as name:
        folder = Path(name)
        cache_flags = {"cold": ["-XX:AOTMode=off"], "warm": ["-XX:AOTMode=auto", f"-XX:AOTCache={cache}"]}
        command = [*configuration.command, *cache_flags.get(configuration.cache, []), *program.options]
        if program.looped:
            seconds = f"{settings.seconds}-{settings.most_seconds or settings.seconds}"
            command += ["Timed", str(folder / "calls"), str(WARM_UP_CALLS), seconds, *program.looped]
        try:
            launch = execute(command, folder, settings, run)
        except OSError as error:
            run.status, run.detail = "failed", str(error)
        if run.status != "ok":
            return run
        if not program.looped:
            run.output = summarize_output(folder / "out", settings.ignored)
        elif (folder / "calls").exists():
            read_calls(folder / "calls", launch, run)
        else:
            run.status, run.detail, run.figures = "failed", "it ended the VM, so it cannot be called in a loop", {}
    return run


def run_in_turns(program: Program, configurations: list[Configuration], settings: Settings,
                 announce: Callable[[Configuration, int], None]) -> Iterator[Run]:
    """Runs the program on each configuration in each round, and compares each output with the first good one. The order
    rotates from round to round. A configuration that has timed out is not run again. A warm one first has a run
    that does not count."""
    with tempfile.TemporaryDirectory(prefix="moka-compare-") as caches:
        yield from take_turns(program, configurations, settings, announce, caches)


def take_turns(program: Program, configurations: list[Configuration], settings: Settings,
               announce: Callable[[Configuration, int], None], caches: str) -> Iterator[Run]:
    reference: Run | None = None
    timed_out = set()
    for number in range(settings.rounds):
        first = number % len(configurations)
        for configuration in configurations[first:] + configurations[:first]:
            if configuration in timed_out:
                continue
            announce(configuration, number)
            cache = Path(caches) / str(configurations.index(configuration))
            if configuration.cache == "warm" and number == 0:
                measure(program, configuration, number, settings, cache)
            run = measure(program, configuration, number, settings, cache)
            if run.status == "timed out":
                timed_out.add(configuration)
            elif run.status == "ok":
                reference = reference or run
                if run.output != reference.output:
                    run.status = "wrong output"
                    run.detail = (f"{run.output[:SHOWN_CHARACTERS]}, but the first run of {reference.configuration} "
                                  f"gave {reference.output[:SHOWN_CHARACTERS]}")
            yield run
