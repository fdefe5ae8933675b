"""Runs the built tools on Shapes.java. CTest names the build folder in MOKA_BUILD."""
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

BUILD = Path(os.environ["MOKA_BUILD"])
ROOT = Path(__file__).resolve().parents[2]
CLASSES = BUILD / "tests/workbench"
LLVM = next(version for version in ("22", "19") if shutil.which(f"llvm-config-{version}"))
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


def run_javac(folder: Path, *flags: object) -> Finished:
    """A real application: the JDK's compiler, on the manual's examples."""
    sources = sorted((ROOT / "docs/examples").glob("*.java"))
    return run_tool("moka", *flags, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-nowarn", "-d", folder, *sources)


def read_events(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def answer() -> str:
    return run_shapes("-Xint").stdout
