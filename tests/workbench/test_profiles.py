"""-XX:SaveProfile and -XX:LoadProfile."""
import json
import random
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import CLASSES, EAGER, run_shapes, run_tool

WATCHED = ["-Xbatch", "-XX:TieredStopAtLevel=3", "-XX:+PrintCompilation", "-XX:+PrintInlining",
           "-XX:+PrintDeoptimization", "-XX:PrintFilter=Shapes::measure", "-XX:CompileCommand=dontinline,*::measure"]
HEADER = '{"format":"moka-profile","version":1}\n'


@pytest.fixture(scope="module")
def profile(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("profile") / "saved"
    run_shapes(*WATCHED, f"-XX:SaveProfile={path}", calls=12_000)
    assert list(path.parent.iterdir()) == [path]
    return path


def levels(output: str) -> list[str]:
    return re.findall(r" b +(\d) +Shapes::measure", output)


def test_hot_methods_skip_profiling_and_repeat_no_trap(profile: Path) -> None:
    cold = run_shapes(*WATCHED).stdout
    assert levels(cold)[0] == "2" and "trap Unreached" in cold
    warm = run_shapes(*WATCHED, f"-XX:LoadProfile={profile}").stdout
    assert levels(warm) == ["3"] and "trap" not in warm
    for callee in ["Shapes$Square::area", "Shapes$Strip::area", "Shapes::lambda$main$0"]:
        assert re.search(re.escape(callee) + r" \(\d+ bytes\) +inlined", warm)
    assert levels(run_shapes(*WATCHED, f"-XX:LoadProfile={profile}", calls=150).stdout) == ["3"]


def test_a_changed_class_starts_afresh(profile: Path, tmp_path: Path) -> None:
    classes = Path(shutil.copytree(CLASSES, tmp_path / "classes"))
    changed = classes / "Shapes.class"
    changed.write_bytes(changed.read_bytes().replace(b"\x11\x23\x28", b"\x11\x23\x29"))  # sipush 9000
    done = run_shapes(*WATCHED, f"-XX:LoadProfile={profile}", classes=classes)
    assert levels(done.stdout)[0] == "2" and done.stderr == ""


def test_a_file_works_however_it_was_saved(profile: Path, tmp_path: Path) -> None:
    (tmp_path / "copy").write_bytes(b"\xef\xbb\xbf" + profile.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    done = run_shapes(*WATCHED, f"-XX:LoadProfile={tmp_path}/copy")
    assert levels(done.stdout) == ["3"] and done.stderr == ""


@pytest.mark.parametrize("damage, cause", [
    (lambda text: "", "it is not a profile"),
    (lambda text: "\0\1\2" * 1000, "it is not a profile"),
    (lambda text: text[:-9], "is damaged"),
    (lambda text: text[:text.rindex("\n", 0, -1)], "checksum does not match"),
    (lambda text: text.replace('"level":3', '"level":2'), "checksum does not match"),
    (lambda text: text.replace('"version":1', '"version":2'), "it has version 2"),
    (lambda text: HEADER + '{"class":"A","fingerprint":"","methods":[{"method":"m","level":-1}]}', "line 2 is damaged"),
    (lambda text: HEADER + "[" * 1_000_000, "line 2 is damaged"),
    (lambda text: '{"format":' + "[" * 500_000 + "]" * 500_000 + ',"version":1}', "it is not a profile"),
])
def test_a_damaged_file_gives_one_warning(profile: Path, tmp_path: Path, answer: str, damage: Callable[[str], str],
                                          cause: str) -> None:
    (tmp_path / "bad").write_text(damage(profile.read_text(encoding="utf-8")), encoding="utf-8")
    done = run_shapes(f"-XX:LoadProfile={tmp_path}/bad")
    assert done.stdout == answer
    assert len(done.stderr.splitlines()) == 1 and cause in done.stderr


def test_one_file_serves_from_the_first_run_on(tmp_path: Path) -> None:
    both = [f"-XX:LoadProfile={tmp_path}/p", f"-XX:SaveProfile={tmp_path}/p", *WATCHED]
    assert "No such file" in run_tool("moka", *both, "-cp", CLASSES, "Shapes", 10_000, "exit").stderr
    for _ in range(2):
        assert levels(run_shapes(*both).stdout)[0] == "3"


def test_a_replaced_file_keeps_its_permissions(tmp_path: Path) -> None:
    (tmp_path / "p").touch(0o600)
    run_shapes(f"-XX:SaveProfile={tmp_path}/p", calls=1)
    assert (tmp_path / "p").stat().st_size > 0 and (tmp_path / "p").stat().st_mode & 0o777 == 0o600


def test_a_check_keeps_its_message_until_it_is_frequent_in_this_run(tmp_path: Path) -> None:
    def message(flag: str, throws: int) -> str:
        return run_tool("moka", "-Xbatch", "-XX:TieredStopAtLevel=3", "-XX:CompileCommand=quiet", flag,
                        "-XX:CompileCommand=dontinline,Throws::*", "-cp", CLASSES, "Throws", throws).stdout

    assert message(f"-XX:SaveProfile={tmp_path}/p", 50_000) == "null\n"
    assert message(f"-XX:LoadProfile={tmp_path}/p", 100) == "Index 7 out of bounds for length 0\n"


@pytest.mark.parametrize("seed", range(3))
def test_no_profile_changes_a_result(profile: Path, tmp_path: Path, answer: str, seed: int) -> None:
    classes = [json.loads(line) for line in profile.read_text(encoding="utf-8").splitlines()[1:]]
    names = [saved["class"] for saved in classes if "Shapes" in saved["class"]] + ["Shapes$Shape", "java/lang/String"]
    chance = random.Random(seed)

    def count() -> int:
        return chance.choice([0, 0, 1, 5000, 2**32 - 1])

    def falsify(method: dict[str, Any]) -> None:
        method.update(level=3, uses=10**6, work=count(), calls=count(), size=count(), linked=[count()],
                      failures=[[count(), "NullCheck"]])
        method["branches"] = [[bci, [count() for _ in range(width)]] for bci in range(120) for width in (2, 3, 4)]
        method["types"] = [[bci, 0, count(), *(it for name in chance.sample(names, chance.randrange(4))
                                               for it in (name, count()))] for bci in range(120)]

    for saved in classes:
        for method in saved["methods"]:
            falsify(method)
    (tmp_path / "lies").write_text(HEADER + "\n".join(map(json.dumps, classes)), encoding="utf-8")
    done = run_shapes(*EAGER, "-XX:+VerifyIR", "-XX:+AbortOnBailout", f"-XX:LoadProfile={tmp_path}/lies")
    assert (done.stdout, done.stderr) == (answer, "")
