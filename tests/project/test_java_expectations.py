"""The `// Expect` lines of the Java tests fail when an optimisation did not happen."""
import json
import subprocess
import sys
from pathlib import Path

import pytest

JAVA_TESTS = Path(__file__).resolve().parents[1] / "java"
EVENTS = [{"event": "compilation", "method": "A::f", "level": 4, "outcome": "installed"},
          {"event": "compilation", "method": "A::g", "level": 3, "outcome": "installed"},
          {"event": "compilation", "method": "A::g", "level": 4, "outcome": "refused"}]


@pytest.mark.parametrize("line, complaint", [
    ("// Expect: compilation level=4 method=*::f", ""),
    ("// Expect: compilation method=A::{f,g}", ""),
    ("// Expect: compilation level=4 method=A::{f,g}", "no such event: compilation level=4 method=A::g"),
    ("// Expect: trap method=A::f", "no such event: trap method=A::f"),
    ("// Expect: compilation levle=4", "no such event: compilation levle=4"),
    ("// Expect if no_such_feature: trap", ""),
    ("// Expect if fpu: trap", "no such event: trap"),
    ("// Expect output: lshr", ""),
    ("// Expect output: ashr", "the output lacks: ashr"),
    ("// Expect trap", "cannot read: // Expect trap"),
])
def test_only_an_unmet_expectation_fails(tmp_path: Path, line: str, complaint: str) -> None:
    files = {"A.java": line + "\n", "events": "\n".join(map(json.dumps, EVENTS)), "output": "%1 = lshr i64 5, %0\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    done = subprocess.run([sys.executable, JAVA_TESTS / "check_expectations.py", *files], cwd=tmp_path,
                          capture_output=True, encoding="utf-8", check=False)
    assert done.stderr.removeprefix("A.java: ").strip() == complaint
    assert done.returncode == (1 if complaint else 0)


def test_each_test_of_the_compilers_expects_something() -> None:
    programs = [*JAVA_TESTS.glob("Jit*.java"), *JAVA_TESTS.glob("Escape*.java")]
    assert programs
    assert [program.name for program in programs if "// Expect" not in program.read_text(encoding="utf-8")] == []
