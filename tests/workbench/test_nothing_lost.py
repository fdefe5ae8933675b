"""What a run must not destroy, and the files that it must write however it ends."""
import json
from pathlib import Path
from typing import Any

import pytest
from conftest import BUILD, CLASSES, run_shapes, run_tool

COMPILED = ["-Xbatch", "-XX:TieredStopAtLevel=3"]


def methods_in(profile: Path, name: str) -> dict[str, Any]:
    classes = map(json.loads, profile.read_text(encoding="utf-8").splitlines()[1:])
    return {method["method"]: method for saved in classes if saved["class"] == name for method in saved["methods"]}


@pytest.fixture
def profile(tmp_path: Path) -> Path:
    run_shapes(*COMPILED, f"-XX:SaveProfile={tmp_path}/p", calls=12_000)
    return tmp_path / "p"


@pytest.mark.parametrize("flags", [["LoadProfile", "SaveProfile"], ["SaveProfile"]])
def test_a_mistyped_main_class_loses_nothing(profile: Path, flags: list[str]) -> None:
    before = methods_in(profile, "Shapes")
    run_tool("moka", *(f"-XX:{flag}={profile}" for flag in flags), "-cp", CLASSES, "Shaeps", status=1)
    assert before and methods_in(profile, "Shapes") == before
    assert run_shapes(f"-XX:LoadProfile={profile}", calls=1).stderr == ""


def test_a_short_run_keeps_the_levels(profile: Path) -> None:
    before = methods_in(profile, "Shapes")
    run_shapes(*COMPILED, f"-XX:LoadProfile={profile}", f"-XX:SaveProfile={profile}", calls=1)
    after = methods_in(profile, "Shapes")
    assert any(method["level"] == 3 for method in before.values())
    for name, method in before.items():
        assert all(after[name].get(key, 0) >= method.get(key, 0) for key in ("level", "uses", "calls")), name


def test_a_later_version_is_left_alone(tmp_path: Path) -> None:
    text = '{"format":"moka-profile","version":2}\nnews\n'
    (tmp_path / "p").write_text(text, encoding="utf-8")
    assert "it has version 2" in run_shapes(f"-XX:SaveProfile={tmp_path}/p", calls=1).stderr
    assert (tmp_path / "p").read_text(encoding="utf-8") == text


def test_a_file_that_cannot_be_read_is_set_aside(tmp_path: Path) -> None:
    for text, copy in [("notes", "p.old"), ("more notes", "p.old2")]:
        (tmp_path / "p").write_text(text, encoding="utf-8")
        assert copy in run_shapes(f"-XX:SaveProfile={tmp_path}/p", calls=1).stderr
        assert (tmp_path / copy).read_text(encoding="utf-8") == text
        assert run_shapes(f"-XX:LoadProfile={tmp_path}/p", calls=1).stderr == ""


def test_blank_lines_and_spaces_do_no_damage(profile: Path) -> None:
    profile.write_bytes(b"\xef\xbb\xbf\r\n" + profile.read_bytes().replace(b"\n", b" \r\n\t\r\n\n  "))
    done = run_shapes(*COMPILED, f"-XX:LoadProfile={profile}", "-XX:+PrintCompilation", "-XX:PrintFilter=Shapes::*",
                      calls=150)
    assert done.stderr == "" and " 3       Shapes::" in done.stdout


def test_exit_on_out_of_memory_writes_the_files(tmp_path: Path) -> None:
    run_tool("moka", "-Xmx16m", "-XX:+ExitOnOutOfMemoryError", *COMPILED, f"-XX:SaveProfile={tmp_path}/p",
             f"-XX:Report={tmp_path}/page", "-cp", BUILD / "tests/classes", "Probe", "exhaust", status=3)
    assert methods_in(tmp_path / "p", "java/lang/String")
    assert "</html>" in (tmp_path / "page").read_text(encoding="utf-8")
