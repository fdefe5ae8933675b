"""The counter file, and how it and the socket leave with the process."""
import re
import signal
import struct
import subprocess

import pytest
from conftest import BUILD, CLASSES, MOKA, wait_until


def read_counters(path):
    """Returns nothing until the file is ready."""
    data = path.read_bytes() if path.exists() else b""
    if not data.startswith(b"\xca\xfe\xc0\xc0\1\2\0\1"):
        return {}
    counters = {}
    at, count = struct.unpack_from("<ii", data, 24)
    for _ in range(count):
        size, name, length, _, value = struct.unpack_from("<iiiii", data, at)
        name, text = (data[at + offset:data.index(0, at + offset)].decode(errors="replace") for offset in (name, value))
        counters[name] = text if length else struct.unpack_from("<q", data, at + value)[0]
        at += size
    return counters


def test_counters_follow_the_program(vm):
    vm.do("arrays")
    vm.do("gc")
    wait_until(lambda: read_counters(vm.counters).get("sun.gc.collector.1.invocations"))
    counters = read_counters(vm.counters)
    assert vm.counters.stat().st_mode & 0o777 == 0o600
    assert counters["sun.rt.javaCommand"] == "Monitored hello"
    assert counters["sun.rt.jvmCapabilities"].startswith("1")
    assert (counters["sun.gc.lastCause"], counters["sun.gc.cause"]) == ("System.gc()", "No GC")
    assert counters["sun.gc.generation.1.space.0.used"] > 5_000_000
    assert counters["java.threads.live"] == counters["java.threads.daemon"] + 1
    wait_until(lambda: read_counters(vm.counters)["sun.os.hrt.ticks"] > counters["sun.os.hrt.ticks"])


@pytest.mark.parametrize("flag", ["-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"])
def test_the_file_can_be_turned_off(start, flag):
    hidden, listed = start(flag), start("-XX:+DisableAttachMechanism")
    wait_until(lambda: read_counters(listed.counters))
    assert read_counters(listed.counters)["sun.rt.jvmCapabilities"].startswith("0")
    assert not hidden.counters.exists()


@pytest.mark.parametrize("ending", [None, "exit", "halt", "exhaust", signal.SIGTERM, signal.SIGABRT])
def test_nothing_is_left_behind(start, ending):
    vm = start("-Xmx8m", "-XX:+ExitOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash")
    vm.attach()
    wait_until(vm.counters.exists)
    if isinstance(ending, signal.Signals):
        vm.process.send_signal(ending)
        vm.process.wait()
    else:
        vm.finish(ending)
    assert not vm.counters.exists() and not vm.socket.exists()


def run_with_own_tmp(script):
    """Runs a script that has a /tmp and process ids of its own. `monitored` there starts a VM, and waits for it."""
    isolate = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "bash", "-euc"]
    if BUILD.is_relative_to("/tmp") or subprocess.run([*isolate, "true"], check=False).returncode != 0:
        pytest.skip("it cannot have a /tmp of its own here")
    start = f"""mount -t tmpfs none /tmp; cd /tmp; mkfifo input
                monitored() {{
                  "{MOKA}" -cp "{CLASSES}" Monitored <input >output & exec 3>input
                  until grep -q done output; do sleep 0.01; done
                }}
                naps() {{ awk '/^voluntary/ {{ print $2 }}' $(grep -l 'Counter Sampler' /proc/$!/task/*/status); }}
                await_sampler() {{
                  until grep -qs 'Counter Sampler' /proc/$!/task/*/comm; do sleep 0.01; done
                  enough=$(($(naps) + 5))
                  until (($(naps) >= enough)) && grep -q nanosleep /proc/$!/task/*/wchan; do sleep 0.01; done
                }}
             """
    return subprocess.check_output([*isolate, start + script], text=True)


def test_stale_files_are_removed_unless_locked():
    listing = run_with_own_tmp("""mkdir -m 755 hsperfdata_root; touch hsperfdata_root/{30000,30001,1,notes}
                                  exec 4<hsperfdata_root/30001; flock 4
                                  monitored; await_sampler; ls hsperfdata_root | sed "s/^$!$/own/" """)
    assert set(listing.split()) == {"30001", "1", "notes", "own"}


def test_the_next_vm_removes_what_a_signal_left_behind():
    listing = run_with_own_tmp("""JAVA_TOOL_OPTIONS=-Xrs monitored; await_sampler; dead=$!; kill $dead; wait || true
                                  test -S .java_pid$dead; test -f hsperfdata_root/$dead; : >output
                                  touch hsperfdata_root/30000 .java_pid30000
                                  monitored; await_sampler; ls -d .java_pid* hsperfdata_root/* | sed "s/$!$/own/" """)
    assert set(listing.split()) == {".java_pid30000", "hsperfdata_root/own"}, "only a socket is taken for one"


def test_there_is_no_file_until_tools_can_read_it():
    stuck = f'mkfifo agent.so; "{MOKA}" -agentpath:/tmp/agent.so Main &>output &'  # Nobody writes to that pipe.
    assert run_with_own_tmp(f"{stuck} await_sampler; find . -path './hsperfdata_*/*'") == ""


@pytest.mark.parametrize("folder", ["ln -s elsewhere hsperfdata_root", "mkdir -m 777 hsperfdata_root"])
def test_an_unsafe_folder_is_not_used(folder):
    script = f"mkdir -m 755 elsewhere; {folder}; monitored; await_sampler; ls hsperfdata_root/"
    assert run_with_own_tmp(script) == ""


def test_jps_and_jstat(vm, tool):
    vm.do("gc")
    wait_until(lambda: read_counters(vm.counters).get("sun.gc.collector.1.invocations"))
    assert re.search(rf"^{vm.pid} Monitored hello .*-Xmx64m", tool("jps", "-mv"), re.MULTILINE)
    row = dict(zip(*map(str.split, tool("jstat", "-J-Duser.language=en", "-gc", vm.pid).splitlines())))
    assert float(row["EC"]) > 0 and 0 < float(row["OU"]) <= float(row["OC"]) and row["FGC"] == "1"
