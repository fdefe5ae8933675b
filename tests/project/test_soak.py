"""What tests/long/soak reports, in a tree whose checks are shell scripts."""
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CHECKERS = ["build/bin/moka", "tools/dev", "tests/java/run", "tests/fuzz/run", "tests/long/redeploy"]


@pytest.fixture
def start(tmp_path):
    def start_soak(checker_script, *arguments):
        for name in CHECKERS:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/bash\n{checker_script}\n")
            (tmp_path / name).chmod(0o755)
        (tmp_path / "tests/java/LitmusOne.java").touch()
        (tmp_path / "tests/java/RaceOne.java").touch()
        (tmp_path / "tests/long/soak").symlink_to(ROOT / "tests/long/soak")
        return subprocess.Popen([tmp_path / "tests/long/soak", *arguments], text=True, stdout=subprocess.PIPE)
    return start_soak


def end_of(soak):
    output = soak.communicate(timeout=100)[0]
    return soak.returncode, output


def test_every_check_runs_and_redeploy_only_once(start, tmp_path):
    status, output = end_of(start("true", "--minutes", "30", "--rounds", "2"))
    assert (status, output.splitlines()[-1]) == (0, "19 steps, 0 failed")
    assert [name for name in CHECKERS if name not in output] == []
    assert output.count("redeploy") == 1
    assert list((tmp_path / "build/soak").iterdir()) == []


def test_a_check_that_did_not_run_is_named(start):
    status, output = end_of(start("true", "--rounds", "1", "world", "redeploy"))
    assert (status, output.splitlines()[-2:]) == (0, ["There was no time for redeploy", "1 steps, 0 failed"])


def test_a_failure_leaves_its_seed_command_and_whole_output(start, tmp_path):
    checker = "seq 100; [[ $* != *Parallel*'GcModel 8 '* ]] || exit 5"
    status, output = end_of(start(checker, "--seed", "7", "--rounds", "3", "collectors"))
    summary = re.search(r"12 steps, 1 failed\nFailed, with seed 8: (.*)\n  status 5, output in (.*)\n\Z", output)
    assert status == 1 and summary, output
    repeated = subprocess.run(summary[1], shell=True, cwd=tmp_path, text=True, stdout=subprocess.PIPE)
    assert (repeated.returncode, repeated.stdout) == (5, (tmp_path / summary[2]).read_text())


def test_a_step_that_hangs_fails(start):
    status, output = end_of(start("sleep 1000", "--timeout", "1", "--rounds", "1", "world"))
    assert status == 1 and "1 steps, 1 failed" in output and "status 124" in output, output


def test_an_interrupt_ends_the_step_and_keeps_the_summary(start, tmp_path):
    os.mkfifo(tmp_path / "pid")
    soak = start("[[ $1 == *Parallel* ]] || exit 1; echo $$ >pid; exec sleep 1000", "--seed", "3", "collectors")
    step = os.pidfd_open(int((tmp_path / "pid").read_text()))
    soak.send_signal(signal.SIGTERM)
    status, output = end_of(soak)
    assert status == 1 and "1 steps, 1 failed\nFailed, with seed 3: build/bin/moka -XX:+UseSerialGC" in output, output
    assert select.select([step], [], [], 100)[0], "the step still runs"
