"""Every pass has a file in tests/ir, with cases in which it must act and cases in which it must not."""
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PASSES = re.findall(r'X\("([a-z-]+)"', (ROOT / "jit/opt/pass_table.h").read_text(encoding="utf-8"))


def test_the_table_was_read():
    assert {"parse", "lower", "final"} <= set(PASSES)


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_has_cases_of_both_kinds(name):
    lines = (ROOT / "tests/ir" / f"{name}.ir").read_text(encoding="utf-8").splitlines()
    assert "; expect" in lines
    assert "; expect no change" in lines
