"""Includes between folders point one way only."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each layer of the runtime may include those before it.
LAYERS = [f"runtime/{name}" for name in
          "base bytecode object classfile thread heap code link x86 exec library service".split()]
VM = set(LAYERS[:LAYERS.index("runtime/library")])

# What each part may include, beside itself. A file belongs to the longest entry that holds it.
BELOW = {layer: set(LAYERS[:index]) for index, layer in enumerate(LAYERS)} | {
    "gc": VM,
    "interp": VM,
    "jit/ir": VM,
    "jit/base": VM,
    "jit/opt": VM | {"jit/base", "jit/ir"},
    "jit/baseline": VM | {"jit/ir"},
    "jit/llvm": VM | {"jit/ir"},
    "jit/leaves": VM,
    "jit/frontend": VM | {"runtime/library", "jit/ir", "jit/opt", "jit/leaves"},
    "jit/aot": VM | {"jit/ir", "jit/frontend"},
    "jit/policy": VM | {"runtime/library", "jit/base", "jit/ir", "jit/opt", "jit/frontend", "jit/aot"},
    "jit/deopt": VM | {"jit/policy"},
    "jit/replay": VM | {"jit/ir"},
    "jit/workbench": VM | {"runtime/service", "jit/base", "jit/ir", "jit/policy", "jit/replay"},
    "launcher": {"runtime/base"},
    "libjvm": {*LAYERS, "gc", "interp", "jit/policy", "jit/deopt", "jit/workbench", "launcher"},
    "tools": VM | {"jit/base", "jit/ir", "jit/opt", "jit/policy", "jit/replay"},
}


def part_of(path):
    return max((part for part in BELOW if path.startswith(part + "/")), key=len)


def test_includes_point_one_way():
    tops = {part.split("/")[0] for part in BELOW}
    files = [file for top in tops for file in (ROOT / top).rglob("*") if file.suffix in (".h", ".cpp")]
    assert files
    wrong = []
    for file in files:
        name = str(file.relative_to(ROOT))
        for included in re.findall(r'^#include "(.*)"', file.read_text(encoding="utf-8"), re.MULTILINE):
            if part_of(included) not in BELOW[part_of(name)] | {part_of(name)}:
                wrong.append(f"{name} includes {included}")
    assert wrong == []


def test_x86_code_is_only_in_x86_folders():
    marks = re.compile(r"\basm\b|__builtin_ia32|__builtin_cpu|intrin\.h|asmjit/x86|\bREG_R|gnu::target")
    files = [file for part in BELOW for file in (ROOT / part).rglob("*") if file.suffix in (".h", ".cpp")]
    found = {file for file in files if marks.search(file.read_text(encoding="utf-8"))}
    assert found
    assert [str(file) for file in found if "x86" not in file.relative_to(ROOT).parts] == []


def test_the_table_has_no_cycle():
    earlier = set()
    for part, below in BELOW.items():
        assert below <= earlier, part
        earlier.add(part)
