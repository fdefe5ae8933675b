"""-XX:EventLog and the flags that print decisions."""
import re
from pathlib import Path
from typing import Any

from conftest import CLASSES, EAGER, LLVM, ODD_NAME, read_events, run_javac, run_shapes, run_tool


def has_event(events: list[dict[str, Any]], wanted: dict[str, Any]) -> bool:
    return any(wanted.items() <= event.items() for event in events)


def test_the_log_has_every_kind_of_event(tmp_path: Path, answer: str) -> None:
    assert run_shapes(*EAGER, f"-XX:EventLog={tmp_path}/log").stdout == answer
    events = read_events(tmp_path / "log")
    assert has_event(events[:1], {"event": "start", "format": "moka-events", "version": 1})
    for wanted in [
        {"event": "compilation", "level": 4, "outcome": "installed", "loop_bci": None},
        {"event": "inlining", "callee": "Shapes::areaOf", "line": 16, "depth": 0, "inlined": True},
        {"event": "inlining", "callee": "Shapes$Strip::area", "in": "Shapes::areaOf", "line": 21, "depth": 1},
        {"event": "allocation", "class": "Shapes$Square", "line": 14, "fate": "scalar"},
        {"event": "allocation", "class": "Shapes$Strip", "line": 15, "fate": "heap"},
        {"event": "trap", "reason": "Unreached", "line": 17},
        {"event": "deoptimization", "line": 16},  # The trap shares the state of an earlier guard.
        {"event": "retirement", "level": 4},
    ]:
        assert has_event(events, {**wanted, "method": "Shapes::measure"}), wanted
    assert has_event(events, {"event": "inlining", "callee": "Shapes::measure", "inlined": False,
                              "reason": "forbidden by a CompileCommand"})
    assert has_event(events, {"event": "collection", "kind": "full"})
    assert has_event(events, {"event": "inlining", "callee": ODD_NAME})


def test_loops_say_why_they_were_not_vectorised(tmp_path: Path) -> None:
    run_tool("moka", "-Xbatch", "-XX:CompileThresholdScaling=0.1", f"-XX:EventLog={tmp_path}/log",
             "-XX:PrintFilter=Loops::*", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Loops::*",
             "-cp", CLASSES, "Loops")
    loops = [event for event in read_events(tmp_path / "log") if event["event"] == "loop"]
    for method, words in [("add", None), ("hash", "value from the one before"), ("total", "floating-point"),
                          ("find", "end early" if LLVM == "22" else "number of its turns"),
                          ("calling", "makes a call")]:
        reasons = [loop["reason"] for loop in loops if loop["in"] == f"Loops::{method}"]
        assert any(words in reason if words and reason else reason == words for reason in reasons), (method, reasons)


def test_runs_of_javac_make_the_same_decisions(tmp_path: Path) -> None:
    def decisions() -> list[str]:
        run_javac(tmp_path, "-Xbatch", f"-XX:EventLog={tmp_path}/log")
        events = [event for event in read_events(tmp_path / "log") if event["event"] not in ("start", "collection")]
        return [re.sub(r"0x\w{16}", "", str({**event, "ms": 0, "duration_ms": 0})) for event in events]

    first = decisions()
    assert len(first) > 10_000
    assert decisions() == first


def test_the_filter_limits_all_that_is_shown(tmp_path: Path) -> None:
    flags = ["PrintCompilation", "PrintInlining", "PrintDeoptimization", "PrintLLVM", "PrintAssembly",
             "PrintEscapeAnalysis"]
    shown = [*EAGER, *(f"-XX:+{flag}" for flag in flags), "-XX:PrintIR=final", f"-XX:EventLog={tmp_path}/log"]
    assert len(run_shapes(*shown, "-XX:PrintFilter=No::such").stdout.splitlines()) == 1
    assert {event["event"] for event in read_events(tmp_path / "log")} == {"start", "collection"}
    output = run_shapes(*shown, "-XX:PrintFilter=Shapes::measure").stdout
    for text in ["; calls in Shapes::measure at level 3", "trap Unreached at Shapes::measure", "define "]:
        assert text in output
    for level in (3, 4):
        listing = output.split(f"; Shapes::measure [level {level}]")[1].split("\n\n")[0]
        assert re.search(r"(imul.*)?; in Shapes\$Square::area:8 in Shapes::measure:16\n(?(1)|[^;]*imul)", listing)


def test_the_interpreter_alone_logs_collections(tmp_path: Path) -> None:
    run_tool("moka", "-Xint", f"-XX:EventLog={tmp_path}/log", f"-XX:Report={tmp_path}/page", "-cp", CLASSES, "Shapes",
             1, "exit")
    assert has_event(read_events(tmp_path / "log"), {"event": "collection", "kind": "full"})
    assert (tmp_path / "page").read_text(encoding="utf-8").endswith("</html>\n")


def test_a_file_that_cannot_be_written_is_refused_at_the_start(tmp_path: Path) -> None:
    for flag in ("EventLog", "Report", "SaveProfile"):
        for path, cause in [(tmp_path / "no/file", "No such file or directory"), (tmp_path, "Is a directory")]:
            done = run_shapes(f"-XX:{flag}={path}", status=1)
            assert f"-XX:{flag} cannot write {path}: {cause}" in done.stdout + done.stderr


def test_a_full_disk_gives_one_warning(answer: str) -> None:
    done = run_shapes("-XX:EventLog=/dev/full")
    assert done.stdout == answer
    assert done.stderr.count("No space left on device") == 1
