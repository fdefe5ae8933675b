"""What users stored with a release still works. The first release wrote the files in `released`: never refresh them."""
import re
from pathlib import Path
from typing import Any

from conftest import CLASSES, Finished, read_events, run_tool

RELEASED = Path(__file__).parent / "released"


def run_stored(*flags: object) -> Finished:
    return run_tool("moka", "-Xbatch", "-XX:TieredStopAtLevel=3", "-XX:PrintFilter=Stored::work", *flags,
                    "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Stored::work", "-cp", CLASSES, "Stored")


def test_a_profile_saves_the_profiling_and_the_trap() -> None:
    done = run_stored(f"-XX:LoadProfile={RELEASED}/stored.profile", "-XX:+PrintCompilation", "-XX:+PrintDeoptimization")
    assert re.findall(r" b +(\d) +Stored::work", done.stdout) == ["3"]
    assert "trap" not in done.stdout and done.stderr == ""


def test_events_keep_their_fields_and_types(tmp_path: Path) -> None:
    def shapes(events: list[dict[str, Any]]) -> set[tuple[str, str, type]]:
        return {(event["event"], field, type(value)) for event in events for field, value in event.items()}

    run_stored(f"-XX:EventLog={tmp_path}/log")
    assert shapes(read_events(RELEASED / "stored.events")) <= shapes(read_events(tmp_path / "log"))


def test_ir_text_keeps_its_live_nodes() -> None:
    def live_ops(text: str) -> list[str]:
        return re.findall(r"^  (?:v\d+ = )?(Guard|Load|Mul|Phi|Branch|Return) ", text, re.MULTILINE)

    stored = RELEASED / "stored.ir"
    assert live_ops(run_tool("moka-opt", "--passes=dead-code", stored).stdout) == live_ops(stored.read_text()) != []
