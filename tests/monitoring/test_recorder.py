"""Recordings, as the JDK's own parser reads them."""
import bisect
import json
import re
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from conftest import CLASSES, JDK, MOKA, wait_until


def record(folder, what, *flags, options=""):
    command = [MOKA, "-XX:+VerifyRules", f"-XX:StartFlightRecording=filename=r.jfr{options}", *flags]
    subprocess.run([*command, "-cp", CLASSES, "Recorded", what], cwd=folder, check=True)
    return folder / "r.jfr"


def jfr(*arguments):
    return subprocess.check_output([JDK / "bin/jfr", "-J-XX:TieredStopAtLevel=1", *arguments], encoding="utf-8")


def events(file, names):
    """The values of those events, by the name of their type."""
    found = {name: [] for name in names.split(",")}
    printed = jfr("print", "--json", "--stack-depth", "64", "--events", names, file)
    for event in json.loads(printed)["recording"]["events"]:
        found[event["type"].removeprefix("jdk.")].append(event["values"])
    return found


def counts(file):
    rows = re.findall(r"^ jdk\.(\w+) +(\d+)", jfr("summary", file), re.MULTILINE)
    return {name: int(count) for name, count in rows if name.lower() not in ("checkpoint", "metadata")}


def time_of(event):
    return datetime.fromisoformat(event["startTime"])


def methods(event):
    return [frame["method"]["name"] for frame in event["stackTrace"]["frames"]] if event["stackTrace"] else []


def test_a_busy_program_that_unloads_classes(tmp_path):
    file = record(tmp_path, "work", "-Xmx32m", options=",settings=profile")
    found = events(file, "ExecutionSample,ObjectAllocationSample,Deoptimization")
    working = [sample for sample in found["ExecutionSample"] if "round" in methods(sample)]
    assert all(methods(sample)[-3:] == ["round", "work", "main"] for sample in working)
    assert {sample["sampledThread"]["javaName"] for sample in working} == {"main"}
    inlined = [sample for sample in working if sample["stackTrace"]["frames"][0]["type"] == "Inlined"]
    assert ["scramble", "crunch"] in [methods(sample)[:2] for sample in inlined]

    arrays = [sample for sample in found["ObjectAllocationSample"] if methods(sample)[:2] == ["allocate", "round"]]
    assert "[B" in {sample["objectClass"]["name"] for sample in arrays}
    assert sum(sample["weight"] for sample in found["ObjectAllocationSample"]) > 50_000 * 50 * 200 / 2
    assert "usePlugin" in {trap["method"]["name"] for trap in found["Deoptimization"]}

    compiled = jfr("print", "--events", "Compilation", file)
    assert compiled.count("method = Workload$Plugin.applyAsInt(int)") > 1


def test_samples_have_the_lines_of_the_version_that_ran(tmp_path):
    with zipfile.ZipFile(tmp_path / "agent.jar", "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: TestAgent\nCan-Retransform-Classes: true\n")
    file = record(tmp_path, "redefine", "-javaagent:agent.jar",
                  "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED", options=",settings=profile")
    found = events(file, "ExecutionSample,GarbageCollection")
    collections = [event for event in found["GarbageCollection"] if event["cause"] == "System.gc()"]
    starts = [time_of(collection) for collection in collections]
    versions = set()
    for sample in found["ExecutionSample"]:
        for frame in sample["stackTrace"]["frames"]:
            if frame["method"]["type"]["name"] == "Workload":
                assert frame["method"]["name"] == "<clinit>" or "round" in methods(sample)
                assert frame["lineNumber"] // 1000 == bisect.bisect(starts, time_of(sample))
                versions.add(frame["lineNumber"] // 1000)
    assert len(starts) == 20 and len(versions) > 5


def test_collections_and_deep_stacks(tmp_path):
    found = events(record(tmp_path, "deep", "-Xmx32m", "-XX:+UseSerialGC"),
                   "GarbageCollection,GCHeapSummary,ObjectAllocationSample,JVMInformation")
    collections = found["GarbageCollection"]
    assert [collection["gcId"] for collection in collections] == list(range(len(collections)))
    assert (collections[0]["name"], collections[0]["cause"]) == ("DefNew", "Allocation Failure")
    assert (collections[-1]["name"], collections[-1]["cause"]) == ("SerialOld", "System.gc()")
    before, after = found["GCHeapSummary"][:2]
    assert (before["when"], after["when"]) == ("Before GC", "After GC")
    assert before["heapSpace"]["committedSize"] >= before["heapUsed"] > after["heapUsed"] > 0
    deep = next(sample for sample in found["ObjectAllocationSample"] if methods(sample)[:1] == ["allocate"])
    assert methods(deep) == ["allocate"] + ["collectAtDepth"] * 63 and deep["stackTrace"]["truncated"]
    assert deep["stackTrace"]["frames"][0]["method"]["type"]["classLoader"]["name"] == "app"
    assert found["JVMInformation"][0]["javaArguments"] == "Recorded deep"


def test_blocking(tmp_path):
    found = events(record(tmp_path, "block"),
                   "JavaMonitorEnter,JavaMonitorWait,ThreadPark,ThreadSleep,ThreadStart,ThreadEnd")
    [enter] = [event for event in found["JavaMonitorEnter"] if event["monitorClass"]["name"] == "Recorded$Door"]
    [wait] = [event for event in found["JavaMonitorWait"] if event["monitorClass"]["name"] == "Recorded$Door"]
    [park], [sleep] = found["ThreadPark"], found["ThreadSleep"]
    assert (methods(enter)[0], enter["previousOwner"]["javaName"]) == ("passThrough", "main")
    assert enter["previousOwner"]["group"]["parent"]["name"] == "system"
    assert (wait["timeout"], wait["timedOut"]) == ("PT0.04S", True)
    assert (park["timeout"], park["parkedClass"]["name"]) == ("PT0.03S", "Recorded$Door")
    assert (sleep["time"], methods(sleep)[:2]) == ("PT0.05S", ["sleep", "block"])
    assert enter["address"] == wait["address"] == park["address"]
    assert enter["eventThread"]["javaName"] == "visitor \u20ac\U0001f600"
    for name in "ThreadStart", "ThreadEnd":
        assert enter["eventThread"] in [event["thread"] for event in found[name]]


def test_maxsize_drops_the_oldest_events(tmp_path):
    file = record(tmp_path, "collect", "-Xmn512k", "-XX:+UseSerialGC", options=",maxsize=256k")
    assert 0 < file.stat().st_size <= 256 << 10
    ids = [int(number) for number in re.findall(r"gcId = (\d+)", jfr("print", "--events", "GarbageCollection", file))]
    assert ids[0] > 0 and ids == list(range(ids[0], ids[-1] + 1))


@pytest.mark.parametrize("how", ["exit", "halt", "terminate"])
def test_the_file_is_written_at_exit(start, how):
    vm = start("-XX:StartFlightRecording:filename=exit-%p.jfr")
    vm.do("gc")
    if how == "terminate":
        vm.process.terminate()
        vm.process.wait()
    else:
        vm.finish(how)
    assert counts(vm.folder / f"exit-{vm.pid}.jfr")["GarbageCollection"] == 1


def test_commands(vm):
    def collections(name):
        return counts(vm.folder / name)["GarbageCollection"]

    assert "No available recordings" in vm.ask("jcmd", "JFR.check")
    assert "Started recording 1." in vm.ask("jcmd", "JFR.start name=first")
    vm.do("gc")
    assert "Started recording 2." in vm.ask("jcmd", "JFR.start settings=profile filename=second.jfr")
    assert "scheduled" in vm.ask("jcmd", "JFR.start delay=1h")
    vm.do("gc")
    listed = vm.ask("jcmd", "JFR.check")
    assert re.fullmatch(r".*1: name=first .*running\)\n.*2: name=2 .*running\)\n.*delayed\)\n", listed)
    assert str(vm.folder / "first.jfr") in vm.ask("jcmd", "JFR.dump name=first filename=first.jfr")
    assert "cannot write /missing/x.jfr" in vm.request("jcmd", "JFR.stop name=2 filename=/missing/x.jfr")[1]
    assert 'Stopped recording "2"' in vm.ask("jcmd", "JFR.stop name=2")
    assert (collections("first.jfr"), collections("second.jfr")) == (2, 1)
    for line, error in [("JFR.start name=first", "already named first"), ("JFR.dump name=2", "Could not find"),
                        ("JFR.dump name=3", "has not begun"), ("JFR.stop", "needs the name"),
                        ("JFR.dump filename=/dev/full", "cannot write /dev/full: No space left on device")]:
        assert error in vm.request("jcmd", line)[1]
    for name in "first", "3":
        assert vm.ask("jcmd", f"JFR.stop name={name}") == f'Stopped recording "{name}".\n'
    vm.do("gc")
    vm.ask("jcmd", "JFR.start name=again")
    vm.ask("jcmd", "JFR.stop name=again filename=again.jfr")
    assert collections("again.jfr") == 0


def test_events_wait_in_memory_while_the_disk_is_full(start, tmp_path):
    script = 'mount -t tmpfs -o size=1m none "$0" && fallocate -l 1m "$0/filler" && exec "$@"'
    (tmp_path / "disk").mkdir()
    isolate = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path / "disk"]
    if subprocess.run([*isolate, "true"], check=False).returncode != 0:
        pytest.skip("it cannot mount a disk of its own here")
    vm = start("-Djava.io.tmpdir=disk", "-XX:StartFlightRecording", prefix=isolate)
    vm.do("gc")
    assert "No space left on device" in vm.ask("jcmd", "JFR.dump filename=disk/none.jfr")
    assert "cannot keep a recording in disk: No space left on device" in vm.do("gc")
    vm.ask("jcmd", "JFR.dump filename=full.jfr")
    Path(f"/proc/{vm.pid}/cwd/disk/filler").unlink()
    vm.do("gc")
    vm.ask("jcmd", "JFR.dump filename=freed.jfr")
    assert [counts(tmp_path / name)["GarbageCollection"] for name in ("full.jfr", "freed.jfr")] == [2, 3]


def test_a_recording_with_a_duration_ends_by_itself(start):
    vm = start("-XX:StartFlightRecording=delay=10ms,duration=300ms")
    wait_until(lambda: "No available recordings" in vm.ask("jcmd", "JFR.check"))
    [file] = vm.folder.glob(f"moka-pid-{vm.pid}-id-1-*.jfr")
    assert counts(file)["JVMInformation"] == 1


@pytest.mark.parametrize("options, error", [
    ("maxage=1h", "Unknown argument 'maxage'"),
    ("settings=mine.jfc", "not 'mine.jfc'"),
    ("duration=5", "Invalid value '5' for duration"),
    ("maxsize=1k", "at least 256k"),
    ("name=7", "cannot be a number"),
    ("filename=/missing/x.jfr", "cannot write /missing/x.jfr: No such file or directory"),
])
def test_bad_options(options, error):
    run = subprocess.run([MOKA, f"-XX:StartFlightRecording={options}", "-version"], capture_output=True, text=True)
    assert run.returncode == 1 and error in run.stdout + run.stderr


def test_moka_reads_what_hotspot_has_recorded(tmp_path):
    file = tmp_path / "hotspot.jfr"
    subprocess.run([JDK / "bin/java", f"-XX:StartFlightRecording=filename={file}", "-cp", CLASSES, "Recorded", "block"],
                   check=True)
    home = subprocess.check_output([MOKA, "--print-home"], text=True).strip()
    for command in "summary", "print":
        printed = subprocess.check_output([f"{home}/bin/jfr", command, file], encoding="utf-8")
        assert sorted(printed.splitlines()) == sorted(jfr(command, file).splitlines())
    assert int(subprocess.check_output([MOKA, "-cp", CLASSES, "ReadRecording", file])) == sum(counts(file).values())
