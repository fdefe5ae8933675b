"""Includes between folders point one way only."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# What each part may include, beside itself. A file belongs to the longest entry that holds it.
RUNTIME = {"runtime/base", "runtime", "runtime/library"}
BELOW = {
    "runtime/base": set(),
    "runtime": {"runtime/base"},
    "runtime/library": {"runtime/base", "runtime"},
    "gc": {"runtime/base", "runtime"},
    "interp": {"runtime/base", "runtime"},
    "jit/ir": {"runtime/base", "runtime"},
    "jit/base": {"runtime/base", "runtime"},
    "jit/opt": {"runtime/base", "runtime", "jit/base", "jit/ir"},
    "jit/baseline": {"runtime/base", "runtime", "jit/ir"},
    "jit/llvm": {"runtime/base", "runtime", "jit/ir"},
    "jit/leaves": {"runtime/base", "runtime"},
    "jit/frontend": RUNTIME | {"jit/ir", "jit/opt", "jit/leaves"},
    "jit/policy": RUNTIME | {"jit/base", "jit/ir", "jit/opt", "jit/frontend"},
    "jit/deopt": {"runtime/base", "runtime", "jit/policy"},
    "jit/workbench": {"runtime/base", "runtime", "jit/base", "jit/ir", "jit/policy"},
    "tools": RUNTIME | {"gc", "interp", "jit/ir", "jit/opt", "jit/policy", "jit/deopt", "jit/workbench"},
}


def part_of(path):
    return max((part for part in BELOW if path.startswith(part + "/")), key=len)


def test_includes_point_one_way():
    files = [file for top in ("runtime", "gc", "interp", "jit", "tools") for file in (ROOT / top).rglob("*")
             if file.suffix in (".h", ".cpp")]
    assert files
    wrong = []
    for file in files:
        name = str(file.relative_to(ROOT))
        for included in re.findall(r'^#include "(.*)"', file.read_text(encoding="utf-8"), re.MULTILINE):
            if part_of(included) not in BELOW[part_of(name)] | {part_of(name)}:
                wrong.append(f"{name} includes {included}")
    assert wrong == []


def test_the_table_has_no_cycle():
    earlier = set()
    for part, below in BELOW.items():
        assert below <= earlier, part
        earlier.add(part)
