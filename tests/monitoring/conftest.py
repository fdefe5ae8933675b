"""Starts Monitored.java, and talks to it as the JDK's tools do. CTest names the build folder in MOKA_BUILD."""
import os
import pwd
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

BUILD = Path(os.environ["MOKA_BUILD"])
MOKA = BUILD / "bin/moka"
CLASSES = BUILD / "tests/classes"
JDK = Path(re.search(r"^MOKA_JDK:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text("utf-8"), re.MULTILINE)[1])


def wait_until(condition):
    """CTest's time limit ends a wait that would never end."""
    while not condition():
        time.sleep(0.01)


class Vm:
    def __init__(self, folder, flags, prefix):
        self.folder = folder
        command = [*prefix, MOKA, "-XX:+VerifyRules", *flags, "-cp", CLASSES, "Monitored", "hello"]
        self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, encoding="utf-8")
        self.pid = self.process.pid
        self.socket = Path(f"/tmp/.java_pid{self.pid}")
        self.counters = Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}/{self.pid}")

    def read_until(self, last_line):
        lines = []
        while not lines or not lines[-1].startswith(last_line):
            lines.append(self.process.stdout.readline())
            assert lines[-1], "".join(lines)
        return "".join(lines)

    def do(self, line):
        """Has the program do something, and returns what it printed meanwhile."""
        print(line, file=self.process.stdin, flush=True)
        return self.read_until("done")

    def finish(self, line=None):
        return self.process.communicate(line and line + "\n")[0]

    def signal_to_attach(self):
        trigger = self.folder / f".attach_pid{self.pid}"
        trigger.touch()
        self.process.send_signal(signal.SIGQUIT)
        return trigger

    def attach(self):
        if not self.socket.is_socket():
            trigger = self.signal_to_attach()
            wait_until(self.socket.is_socket)
            trigger.unlink()

    def send(self, request):
        """Returns the status and the text of the reply."""
        self.attach()
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.socket))
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            reply = connection.makefile("rb")
            return int(reply.readline()), reply.read().decode()

    def request(self, *words):
        return self.send("".join(f"{word}\0" for word in ["1", *words, "", "", ""][:5]).encode())

    def ask(self, *words):
        status, text = self.request(*words)
        assert status == 0, text
        return text

    def refusal(self, *words):
        status, text = self.request(*words)
        assert status != 0, text
        return text


@pytest.fixture
def start(tmp_path):
    started = []

    def start_vm(*flags, prefix=()):
        started.append(Vm(tmp_path, flags, prefix))
        started[-1].read_until("done")
        return started[-1]

    yield start_vm
    for vm in started:
        vm.process.terminate()
        vm.process.wait()


@pytest.fixture
def vm(start):
    return start("-Xmx64m")


@pytest.fixture(scope="session", params=["moka", "hotspot"])
def tool(request):
    """Runs one of the JDK's tools, on each VM in turn."""
    home = Path(subprocess.check_output([MOKA, "--print-home"], text=True).strip()) if request.param == "moka" else JDK

    def run_tool(name, *arguments, prefix=()):
        return subprocess.check_output([*prefix, home / "bin" / name, *map(str, arguments)], text=True)

    return run_tool
