"""The JDK's tools that attach, running on Moka and on HotSpot."""
import subprocess

import pytest
from conftest import CLASSES
from hprof import Dump


def test_command_line_tools(vm, tool):
    assert "Monitored$Sample" in tool("jcmd", vm.pid, "GC.class_histogram")
    assert "at Monitored.main(" in tool("jstack", "-l", vm.pid)
    assert "java_command: Monitored hello" in tool("jinfo", vm.pid)
    tool("jmap", f"-dump:live,gz=1,file={vm.folder}/dump", vm.pid)
    assert len(Dump(vm.folder / "dump").instances("Monitored$Sample")) == 100


def test_what_jconsole_does(start, tool):
    """The JDK's agent listens on every interface, so both ends get a network that has only the loopback."""
    script = 'PATH=$PATH:/sbin ip link set lo up && exec "$@"'
    isolate = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "-"]
    if subprocess.run([*isolate, "true"], check=False).returncode != 0:
        pytest.skip("it cannot have a network of its own here")
    vm = start("-Djava.rmi.server.hostname=127.0.0.1", prefix=isolate)
    join = ["nsenter", f"--target={vm.pid}", "--user", "--net", "--preserve-credentials"]
    assert tool("java", "-cp", CLASSES, "JmxClient", vm.pid, prefix=join) == f"{vm.pid}\n"
    assert "Connection Type: local" in vm.ask("jcmd", "ManagementAgent.status")
