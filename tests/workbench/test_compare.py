"""moka-compare. Its verdicts are tested on made-up figures, as real timings vary."""
import csv
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, CLASSES, run_tool

sys.path.insert(0, str(BUILD / "lib"))
from moka_compare.ratios import Result, compare  # noqa: E402
from moka_compare.runs import Run  # noqa: E402

SHAPES = ["--", "-cp", CLASSES, "Shapes", 100]


def compared(ours: list[float], theirs: list[float]) -> Result:
    runs = [Run("p", label, number, figures={"total": time})
            for label, times in [("theirs", theirs), ("ours", ours)] for number, time in enumerate(times)]
    return compare(runs, ["theirs", "ours"], 0.99)[1]


def test_the_interval_is_students_for_paired_logarithms() -> None:
    result = compared([math.exp(it) for it in (1, 2.1, 3.2)], [math.exp(it) for it in (0, 1, 2)])
    margin = 9.925 * 0.1 / math.sqrt(3)  # The tables' t for 2 degrees of freedom.
    assert (result.low, result.ratio, result.high) == pytest.approx(
        [math.exp(1.1 + it) for it in (-margin, 0, margin)], rel=1e-3)
    assert result.verdict == "higher"


def test_noise_and_tiny_differences_are_not_significant() -> None:
    assert compared([1.0, 1.2, 0.9, 1.1], [1.1, 1.0, 1.0, 1.05]).verdict == "no significant difference"
    assert compared([1.001] * 4, [1] * 4).verdict == "no significant difference"
    assert compared([1, 1.1, 1.05, 0.98], [9, 10, 9.5, 9.9]).verdict == "lower"
    assert compared([1], [9]).verdict == "too few runs"


def fake_java(path: Path, script: str) -> Path:
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_bad_runs_are_shown_and_the_others_kept(tmp_path: Path) -> None:
    scripts = {"a": "echo 1 $$", "b": "echo 1 $$", "fails": "echo oops >&2; exit 3", "hangs": "sleep 100",
               "differs": "echo 2 $$"}
    configurations = [f"-c{name}={fake_java(tmp_path / name, script)}" for name, script in scripts.items()]
    done = run_tool("moka-compare", *configurations, "--runs=2", "--timeout=2", "--ignore", r" \d+", "--json",
                    tmp_path / "r.json", "--plot", tmp_path / "r.png", "--", "Main", status=1)
    for text in ["on fails: failed in 2 runs: exit status 3: oops", "on hangs: timed out in 1 run",
                 "on differs: wrong output in 2 runs"]:
        assert text in done.stdout
    assert "[1/10] Main on a, round 1" in done.stderr
    document = json.loads((tmp_path / "r.json").read_text())
    assert [run["configuration"] for run in document["runs"]] == [*scripts, "b", "fails", "differs", "a"]
    totals = {it["configuration"]: it for it in document["results"] if it["measure"] == "total"}
    assert totals["b"]["runs"] == 2 and totals["b"]["low"] <= totals["b"]["ratio"] <= totals["b"]["high"]
    assert totals["hangs"]["verdict"] == "timed out" and totals["hangs"]["ratio"] is None
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_a_loop_separates_the_phases(tmp_path: Path) -> None:
    done = run_tool("moka-compare", "-c", "-Xint", "-c", "@$\\frac$=level3", "--loop", "--runs=2", "--seconds=0.1",
                    "--csv", tmp_path / "r.csv", "--plot", tmp_path / "r.svg", "--", "-cp", CLASSES, "Route")
    assert "The outputs agree." in done.stdout
    with open(tmp_path / "r.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["configuration"] for row in rows} == {"moka -Xint", "'@$\\frac$"}
    values = {row["measure"]: float(row["value"]) for row in rows}
    assert list(values) == ["start-up", "warm-up", "steady", "memory", "allocation"]
    assert values["start-up"] < values["warm-up"]
    assert "@$\\frac$" in (tmp_path / "r.svg").read_text()


def test_a_loop_compares_what_main_prints() -> None:
    output = run_tool("moka-compare", "-cmoka", "-cmoka", "--loop", "--runs=1", "--seconds=0", "--", "-cp", CLASSES,
                      "Echo").stdout
    assert "moka (2)" in output and "The outputs agree." in output
    assert "wrong output" in run_tool("moka-compare", "-cmoka", "-c-Decho=x", "--loop", "--runs=1", "--seconds=0", "--",
                                      "-cp", CLASSES, "Echo", status=1).stdout


def test_very_many_calls_take_no_memory() -> None:
    output = run_tool("moka-compare", "-clevel1", "-clevel3", "--loop", "--runs=1", "--seconds=0.5", "--", "-Xmx4m",
                      "-cp", CLASSES, "Echo").stdout
    assert "The outputs agree." in output


@pytest.mark.parametrize("arguments, message", [
    ([], "give the arguments of `java`"),
    (["-c", "int", *SHAPES], "at least two configurations"),
    (["-c", "int", "-c", "levle3", *SHAPES], "'levle3' is neither a program"),
    (["-cint", "-cmoka", "--suite", "H3"], "its programs are: "),
    (["-cint", "-cmoka", "--csv", "/no/folder/r.csv", *SHAPES], "cannot write /no/folder/r.csv"),
    (["-cint", "-cmoka", "--loop", "--", "Main.java"], "--loop needs a class"),
])
def test_a_wrong_command_line_is_refused(arguments: list[object], message: str) -> None:
    assert message in run_tool("moka-compare", *arguments, status=2).stderr


def test_a_warm_configuration_runs_from_its_own_cache(tmp_path: Path) -> None:
    configurations = [word for name in ("cold", "warm")
                      for word in ("-c", f"{name}={name} -Xlog:aot:file={tmp_path / name}::filecount=0")]
    output = subprocess.check_output([BUILD / "bin/moka-compare", *configurations, "--runs", "1", *map(str, SHAPES)],
                                     text=True)
    assert "Cold, with the AOT cache off: cold" in output and "have filled: warm" in output
    assert "The cache is off" in (tmp_path / "cold").read_text()
    assert "Opened" in (tmp_path / "warm").read_text()


def test_dev_bench_prints_its_short_table() -> None:
    script = "import sys; from moka_compare.bench import main; main(sys.argv[1:])"
    arguments = ["--seconds", "0", "--peer", str(BUILD / "bin/moka"), "--peer-flag", "-XX:TieredStopAtLevel=1",
                 "Checksums", "--", "-Xmx256m"]
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=BUILD / "lib", text=True)
    heading, row, mean = output.splitlines()
    assert heading == "program, cold      steady  warm-up   memory allocation"
    assert row.split()[0] == "Checksums" and row.split()[1:] == mean.split()[2:]
