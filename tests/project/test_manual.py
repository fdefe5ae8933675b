"""The manual's examples print what it says, its links lead somewhere, and its flags are the VM's."""
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ["MOKA_BUILD"]) / "bin"
EXAMPLES = ROOT / "docs/examples"
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
SESSIONS = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", (EXAMPLES / "README.md").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_an_example_prints_what_is_shown(command, shown):
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    run = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=EXAMPLES, env=environment, text=True,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=100)
    assert run.returncode == 0, run.stdout
    assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), run.stdout, re.DOTALL), run.stdout


def test_every_example_is_shown():
    commands = " ".join(command for command, _ in SESSIONS)
    assert [file.name for file in EXAMPLES.glob("*.java") if file.name not in commands] == []


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_flag_reference_is_current():
    reference = (ROOT / "docs/flags.md").read_text("utf-8")
    assert subprocess.check_output([BIN / "flag_reference"], encoding="utf-8") == reference, "run `tools/dev flags`"
    listed = subprocess.check_output([BIN / "moka", "-XX:+PrintFlagsFinal", "-version"], encoding="utf-8")
    assert set(re.findall(r"-XX:±?(\w+)[=`][^|\n]*\|", reference)) == set(re.findall(r"^ *\w+ (\w+) +=", listed, re.M))


def test_the_table_of_passes_is_current():
    rows = re.findall(r"^\| `(.*?)` \| (.*) \|$", (ROOT / "docs/passes.md").read_text("utf-8"), re.MULTILINE)
    listed = subprocess.check_output([BIN / "moka-opt", "--list"], encoding="utf-8")
    assert rows == [tuple(line.split(maxsplit=1)) for line in listed.splitlines()], "run `tools/dev passes`"
