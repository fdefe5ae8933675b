"""Runs the commands of docs/experiments.md, and checks the output that it shows."""
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, LLVM, ROOT, run_shapes

SETUP, *SECTIONS = re.split(r"^## ", (ROOT / "docs/experiments.md").read_text("utf-8"), flags=re.MULTILINE)


def blocks(text: str, language: str) -> list[str]:
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [body for kind, body in found if kind == language]


@pytest.mark.parametrize("section", SECTIONS, ids=[section.split("\n")[0] for section in SECTIONS])
def test_an_experiment_works(section: str, tmp_path: Path) -> None:
    (tmp_path / "build").mkdir()
    for name, target in [("build/bin", BUILD / "bin"), ("docs", ROOT / "docs"), ("tests", ROOT / "tests")]:
        (tmp_path / name).symlink_to(target)
    # tools/dev would build and install.
    script = re.sub(r"^tools/dev .*", "", "".join(blocks(SETUP + section, "sh")), flags=re.MULTILINE)
    done = subprocess.run(["bash", "-e", "-c", re.sub(r"(llvm-config|opt)-22", rf"\1-{LLVM}", script)], cwd=tmp_path,
                          env=os.environ, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    assert done.returncode == 0, done.stdout
    for shown in blocks(section, ""):
        assert re.search(".*".join(map(re.escape, shown.split("…"))), done.stdout), done.stdout


def test_a_wrong_plugin_is_refused() -> None:
    for path, cause in [("/no/such.so", "No such file"), (BUILD / "lib/libmoka-llvm.so", "llvmGetPassPluginInfo")]:
        refused = run_shapes(f"-XX:LLVMPlugin={path}", status=1)
        said = refused.stdout + refused.stderr
        assert "-XX:LLVMPlugin cannot be loaded" in said and cause in said
