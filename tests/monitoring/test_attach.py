"""The attach listener: who may use it, its operations and commands, and its socket's life."""
import os
import re
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import BUILD, wait_until


def test_threads(vm):
    plain, full = vm.ask("threaddump"), vm.ask("threaddump", "-l -e")
    assert re.search(r"at Monitored.main\(.*\n\t- locked <0x\w+> \(a Monitored\$Sample\)", plain)
    assert "ReentrantLock$NonfairSync" not in plain and "allocated=" not in plain
    assert "ReentrantLock$NonfairSync" in full and "allocated=" in full
    vm.ask("datadump")
    vm.read_until("Full thread dump")


def test_names_are_written_in_standard_utf8(vm):
    vm.do("rename")
    name = '"\ud55c\U0001f600\u20ac\U0010ffff" #1 '
    assert name in vm.ask("threaddump") and name in vm.do("quit")


def test_histogram(start):
    vm = start("-Xint")
    vm.do("garbage")
    assert re.search(r" 50 +400  Monitored\$Garbage", vm.ask("inspectheap", "-all"))
    vm.ask("inspectheap", "-live", vm.folder / "histogram")
    live = (vm.folder / "histogram").read_text()
    assert re.search(r" 100 +\d+  Monitored\$Sample", live) and "Garbage" not in live


def test_flags(vm):
    assert vm.ask("printflag", "MaxHeapSize") == "-XX:MaxHeapSize=67108864\n"
    assert vm.ask("printflag", "Missing") == "no such flag 'Missing'\n"
    vm.ask("setflag", "PrintConcurrentLocks", "1")
    vm.ask("jcmd", "VM.set_flag HeapDumpPath 'a b=c'")
    assert "-XX:+PrintConcurrentLocks " in vm.ask("jcmd", "VM.flags")
    assert re.search(r"HeapDumpPath += a b=c +{manageable} {attach}", vm.ask("jcmd", "VM.flags -all"))
    assert "ReentrantLock$NonfairSync" in vm.ask("threaddump")


def test_commands(start):
    vm = start("-Dgreeting=good day", "-Xbatch", "-XX:+DisableExplicitGC", "-Xlog:gc")
    vm.do("churn")
    for command, pattern in {
        "help": r"\nGC.heap_dump\n",
        "help GC.heap_dump": r"Syntax : GC.heap_dump \[options\] <filename>\n(.*\n)*\t-all : .*\(BOOLEAN, false\)",
        "VM.version": r"^Moka .* version 17.*\nJDK 17[.\d]*\n",
        "VM.uptime -date=TRUE": r"^\d{4}-\d\d-\d\dT[\d:.]+[+-]\d{4}: \d+\.\d{3} s\n",
        "VM.command_line": r"-Dgreeting=good day .*\njava_command: Monitored hello\n",
        "VM.system_properties": r"\ngreeting=good day\n",
        "VM.dynlibs": r"libjvm.so\n",
        "VM.info": rf"^Process {vm.pid} (.*\n)* tenured generation",
        "VM.class_hierarchy Monitored$Base -s": r"^java.lang.Object/null\n\|--Monitored\$Base/0x\w+\n\|  \|--Monitored",
        "VM.class_hierarchy -i java.lang.Thread": r"implements java.lang.Runnable/null \(declared intf\)\n$",
        "VM.classloader_stats": r" \d+  jdk.internal.loader.ClassLoaders\$AppClassLoader\n",
        "GC.heap_info": r"eden space \d+K, +\d+% used",
        "GC.run_finalization\n# A comment\nGC.finalizer_info\nstop\nWrong": r"^No instances waiting",
        "Compiler.codecache": r"used=[1-9]\d*Kb",
        "Compiler.codelist": r"\d+ [1-4] [02] Monitored.lambda\$churn\$0\(\)V \[0x",
        "ManagementAgent.status": r"^Agent: disabled",
    }.items():
        assert re.search(pattern, vm.ask("jcmd", command)), command
    vm.ask("jcmd", "GC.run")
    assert "Pause Full (Diagnostic Command)" in vm.do("gc")


def test_the_report_and_the_profile_of_a_running_program(start):
    for flags, option in [([], "duration=300ms"), (["-XX:Report=/dev/null"], "")]:
        vm = start(*flags)
        vm.do("churn")
        page, profile = vm.folder / "now.html", vm.folder / "now.profile"
        for _ in range(2):
            assert vm.ask("jcmd", f"Compiler.report {page} {option}") == f"Wrote {page}\n"
            assert page.read_text().endswith("</html>\n")
            assert ("Monitored::lambda$churn$0" in page.read_text()) == bool(flags)
        assert vm.ask("jcmd", f"Compiler.save_profile {profile}") == f"Wrote {profile}\n"
        assert '"Monitored"' in profile.read_text()
    assert "No such file or directory" in vm.ask("jcmd", "Compiler.report /no/such/page")
    assert "at most 5m" in vm.ask("jcmd", f"Compiler.report {page} duration=2h")


def test_a_report_is_written_when_the_program_exits_first(vm):
    page = vm.folder / "cut.html"
    vm.attach()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(vm.socket))
        connection.sendall(f"1\0jcmd\0Compiler.report {page} duration=5m\0\0\0".encode())
        wait_until(lambda: any(name.read_text() == "Report\n" for name in Path(f"/proc/{vm.pid}/task").glob("*/comm")))
        vm.finish()
    assert page.read_text().endswith("</html>\n")


def test_loading_a_java_agent(start, tmp_path):
    jar = tmp_path / "agent.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Agent-Class: Monitored\n")
    vm = start()
    assert vm.ask("load", "instrument", "false", f"{jar}=first") == "return code: 0\n"
    assert vm.ask("jcmd", f"JVMTI.agent_load {jar} key=second") == "return code: 0\n"
    assert vm.do("gc") == "agent first\nagent key=second\ndone\n"
    assert vm.ask("load", "instrument", "false", "missing.jar") == "return code: 100\n"
    assert "missing.so" in vm.refusal("load", tmp_path / "missing.so", "true")
    assert "forbids" in start("-XX:-EnableDynamicAgentLoading").refusal("load", "instrument", "false", jar)


def test_loading_a_native_agent(start):
    library = BUILD / "tests/libattachedagent.so"
    vm = start()
    assert vm.ask("load", library, "true", "refuse") == "return code: 7\n"
    assert vm.ask("jcmd", f"JVMTI.agent_load {library} first") == "return code: 0\n"
    assert vm.do("gc") == "attached first live tags\ndone\n"
    assert vm.ask("jcmd", "JVMTI.data_dump") == ""
    assert vm.do("gc") == "dump\ndone\n"
    assert vm.finish().endswith("death\nunloaded\n")
    assert "Agent_OnAttach" in start().refusal("load", BUILD / "tests/libdebuggingagent.so", "true")


def test_bad_requests_get_an_error(vm):
    for words, reason in {
        ("explode",): "Operation explode not recognized",
        ("inspectheap", "-some"): "expected -live or -all",
        ("setflag", "Missing", "1"): "does not exist",
        ("setflag", "MaxHeapSize", "1"): "cannot be changed",
        ("setflag", "PrintConcurrentLocks", "7"): "expected a boolean",
        ("setflag", "HeapDumpGzipLevel", "10"): "it must be 0 to 9",
        ("jcmd", "Missing"): "IllegalArgumentException: Unknown diagnostic command: Missing",
        ("jcmd", "Thread.print -x"): "Unknown argument '-x'",
        ("jcmd", "Thread.print -l -l"): "'-l' is given twice",
        ("jcmd", "Thread.print -l=perhaps"): "expected true or false",
        ("jcmd", "GC.heap_dump"): "'filename' is mandatory",
        ("jcmd", "GC.heap_dump -gz x"): "'-gz' needs a value",
        ("jcmd", "GC.heap_dump 'x"): "quote is not closed",
        ("jcmd", "ManagementAgent.start jmxremote.port=none"): "NumberFormatException",
    }.items():
        assert reason in vm.refusal(*words)
    assert vm.send(b"2\0jcmd\0help\0\0\0")[0] == 101
    assert vm.send(b"1\0jcmd\0help") == (-1, "The request is incomplete\n")
    assert vm.send(b"1\0" + b"x" * 65535) == (-1, "The request is longer than 64 KB\n")
    assert "JDK 17" in vm.ask("jcmd", "VM.version")


def test_work_that_cannot_be_done_is_ordinary_output(vm):
    for words, reason in {
        ("dumpheap",): "its name is no path",
        ("inspectheap", "-all", "missing/histogram"): "Unable to write missing/histogram: No such file",
        ("jcmd", "VM.set_flag MaxHeapSize 1"): "cannot be changed",
        ("jcmd", "VM.class_hierarchy {}"): "No class named {} is loaded",
        ("jcmd", "help Missing\nVM.version"): "Unknown diagnostic command: Missing\nMoka",
    }.items():
        assert reason in vm.ask(*words)


def test_a_tool_that_stops_reading_delays_no_other(vm):
    vm.do("crowd")
    vm.attach()
    with socket.socket(socket.AF_UNIX) as paused:
        paused.connect(str(vm.socket))
        paused.sendall(b"1\0threaddump\0\0\0\0")
        assert "JDK 17" in vm.ask("jcmd", "VM.version")
        assert paused.makefile().read().count("at Monitored.parkAtDepth(") == 200 * 201


def test_a_late_signal_from_a_tool_prints_no_threads(start):
    vm = start("-XX:+StartAttachListener")
    trigger = vm.folder / f".attach_pid{vm.pid}"
    trigger.touch()  # As a tool does that looked for the socket just before it was made.
    assert "Full thread dump" not in vm.do("quit")
    os.utime(trigger, (0, 0))  # As if that tool had been killed long ago.
    assert "Full thread dump" in vm.do("quit")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_other_users_are_refused(vm):
    stranger = 54321
    trigger = vm.folder / f".attach_pid{vm.pid}"
    trigger.touch()
    os.chown(trigger, stranger, stranger)
    vm.process.send_signal(signal.SIGQUIT)
    vm.read_until("Full thread dump")
    assert not vm.socket.exists()
    trigger.unlink()

    vm.attach()
    vm.socket.chmod(0o666)
    client = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.makefile().read())"
    reply = subprocess.check_output([sys.executable, "-c", client, vm.socket], user=stranger, cwd="/", text=True)
    assert reply.startswith("-1\nOnly the VM's own user")


def test_a_link_is_replaced_and_a_lost_socket_is_made_again(vm):
    victim = vm.folder / "victim"
    victim.write_text("precious")
    vm.socket.symlink_to(victim)
    for _ in range(2):
        vm.ask("jcmd", "VM.uptime")
        assert vm.socket.lstat().st_mode & 0o777 == 0o600
        vm.socket.unlink()
    assert victim.read_text() == "precious"


@pytest.mark.parametrize("flag", ["-XX:+StartAttachListener", "-Xrs"])
def test_listening_from_the_start(start, flag):
    vm = start(flag)
    assert vm.socket.is_socket()
    assert "JDK 17" in vm.ask("jcmd", "VM.version")
    vm.finish()


def test_attaching_can_be_disabled(start):
    vm = start("-XX:+DisableAttachMechanism", "-XX:+StartAttachListener")
    vm.signal_to_attach()
    vm.read_until("Full thread dump")
    assert not vm.socket.exists()
