"""-XX:SaveReplays, and moka-opt --replay."""
import re
from pathlib import Path

import pytest
from conftest import EAGER, run_javac, run_shapes, run_tool


@pytest.fixture(scope="module")
def saved(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The first compilation of Shapes.measure at level 4."""
    folder = tmp_path_factory.mktemp("replays")
    run_shapes(*EAGER, "-XX:PrintFilter=Shapes::measure", f"-XX:SaveReplays={folder}")
    return min(folder.glob("*-level4-Shapes.measure.json"))


def replay(*arguments: object, status: int = 0) -> str:
    done = run_tool("moka-opt", "--replay", *arguments, status=status)
    return done.stdout + done.stderr


def test_every_compilation_of_javac_gives_the_same_code(tmp_path: Path) -> None:
    run_javac(tmp_path, "-Xbatch", f"-XX:SaveReplays={tmp_path}/replays")
    files = sorted((tmp_path / "replays").iterdir())
    assert len(files) > 500
    assert {file.name.split("-")[1] for file in files} == {f"level{level}" for level in (1, 2, 3, 4)}
    assert replay("--check", *files) == ""


@pytest.mark.parametrize("flag", ["-XX:+UseConcurrentGC", "-XX:-UseCompressedOops", "-XX:UseAVX=0",
                                  "-XX:-DoEscapeAnalysis"])
def test_the_flags_are_replayed(tmp_path: Path, flag: str) -> None:
    run_shapes(*EAGER, flag, "-XX:PrintFilter=Shapes::*", f"-XX:SaveReplays={tmp_path}")
    assert replay("--check", *tmp_path.iterdir()) == ""


def test_a_replay_can_differ_and_shows_each_stage(saved: Path) -> None:
    assert replay(saved).endswith("; the code is the VM's\n")
    assert "is not the VM's" in replay("--check", "-XX:DisablePasses=escape", saved, status=1)
    assert "[level 3]" in replay("--level=3", saved)
    assert "Shapes::measure at level 4 after escape" in replay("--print-all", saved)
    assert "scalar  Shapes$Square" in replay("--explain", saved)
    assert "define " in replay("-XX:+PrintLLVM", saved)


def test_bad_input_is_refused(saved: Path, tmp_path: Path) -> None:
    text = saved.read_text(encoding="utf-8")
    for content, message in [(text[:999], "not a whole file"), ("", "not a whole file"), ("[]", "not a whole file"),
                             (text.replace('"graph":[', '"graph":[9'), "damaged"),
                             (re.sub(r'"ir":\d+', '"ir":1', text), "another IR"),
                             (text.replace('"version":1', '"version":2'), "version 2")]:
        (tmp_path / "bad").write_text(content, encoding="utf-8")
        assert message in replay(tmp_path / "bad", status=1)
    assert replay(tmp_path, tmp_path, status=1).count("cannot read it") == 2
    assert "NoSuchFlag" in replay("-XX:+NoSuchFlag", saved, status=1)
    assert "--level must be" in replay("--level=5", saved, status=2)
    refused = run_shapes(f"-XX:SaveReplays={saved}", status=1)
    assert "-XX:SaveReplays cannot write" in refused.stdout + refused.stderr
