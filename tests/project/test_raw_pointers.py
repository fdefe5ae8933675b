"""The check for raw pointers across safepoints finds each kind of fault, and nothing else."""
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = "tests/project/raw_pointer_cases.cpp"
COMPILER = "g++ -std=c++20 -I."


def test_reports_exactly_the_faulty_lines():
    check = subprocess.run([sys.executable, "-B", "tools/raw_pointers/check.py", "--compiler", COMPILER, CASES],
                           cwd=ROOT, capture_output=True, text=True)
    lines = (ROOT / CASES).read_text().splitlines()
    faulty = {number for number, line in enumerate(lines, 1) if line.endswith("// Fault.")}
    assert len(faulty) == 7
    assert {int(number) for number in re.findall(rf"(?m)^{CASES}:(\d+): ", check.stdout)} == faulty, check.stderr
    assert "`object` points into the heap" in check.stdout
    assert re.search(r"blockIndirectly.*\n.*block.*\n.*SafeScope.*\n.*Safepoint", check.stdout)
    assert check.returncode == 1
