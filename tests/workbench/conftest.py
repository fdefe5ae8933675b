"""Runs the built tools on Shapes.java. CTest names the build folder in MOKA_BUILD."""
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["MOKA_BUILD"])
CLASSES = BUILD / "tests/workbench"
# Every level is reached, at the same moment in every run.
EAGER = ["-Xbatch", "-XX:CompileThresholdScaling=0.1", "-XX:CompileCommand=quiet",
         "-XX:CompileCommand=dontinline,Shapes::measure"]
ODD_NAME = "<img src=x onerror=hacked=1><!--<script>\"'::a &lt\\\u00e9\U0001f600\0"

Finished = subprocess.CompletedProcess[str]


def run_tool(name: str, *arguments: object, status: int = 0, text: str = "") -> Finished:
    done = subprocess.run([BUILD / "bin" / name, *map(str, arguments)], input=text, capture_output=True,
                          encoding="utf-8", errors="replace", check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_shapes(*flags: object, calls: int = 10_000, classes: Path = CLASSES, status: int = 0) -> Finished:
    return run_tool("moka", *flags, "-cp", classes, "Shapes", calls, status=status)


@pytest.fixture(scope="session")
def answer() -> str:
    return run_shapes("-Xint").stdout
