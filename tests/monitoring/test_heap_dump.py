"""Heap dumps hold what the program does, whoever asks for them."""
import re

import pytest
from hprof import Dump

COLLECTORS = ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseMarkSweepGC", "-XX:+UseConcurrentGC"]


def dump_of(vm, *options):
    assert "Heap dump file created" in vm.ask("jcmd", " ".join(["GC.heap_dump -overwrite dump.hprof", *options]))
    return Dump(vm.folder / "dump.hprof")


def check_samples(dump):
    samples = dump.instances("Monitored$Sample")
    assert len(samples) == 100
    assert dump.statics("Monitored$Sample")["SHARE"] == 0.25
    address = dump.statics("Monitored$Sample")["latest"]
    assert ("monitor", address) in dump.roots
    for number in reversed(range(100)):
        values = dict(samples[address])
        address = values.pop("next")
        assert values == dict(flag=True, small=-2, letter=0x20AC, medium=-300, fraction=1.5, number=number,
                              inherited=-5)
    assert address == 0


@pytest.mark.parametrize("flag", ["-XX:+UseCompressedOops", "-XX:-UseCompressedOops"])
def test_values(start, flag):
    vm = start(flag)
    vm.do("arrays")
    dump = dump_of(vm)
    check_samples(dump)
    status = (vm.folder / "dump.hprof").stat()
    assert status.st_blocks * 512 < status.st_size + 100_000, "no reserved space is left over"
    arrays = {(found.type, len(found.values)): (address, found.values) for address, found in dump.objects.items()}
    longs, values = arrays["[q", 300_001]
    assert values == tuple(range(0, -300_001, -1))
    assert arrays["[b", 2_500_003][1] == tuple(i % 101 for i in range(2_500_003))
    assert arrays["[Ljava/lang/Object;", 200_003][1] == (0,) * 200_002 + (longs,)
    assert {("[H", (97, 0x20AC, 122)), ("[i", (1, -2, 3, -4, 0x01020304))} <= {
        found for found in dump.objects.values() if found.type in ("[H", "[i")}


def test_the_roots_reach_every_live_object(vm):
    dump = dump_of(vm)
    assert len(dump.instances("Monitored$InClassValue")) == 1
    assert [dump.objects[address].type for address in dump.objects.keys() - dump.reachable()] == []


@pytest.mark.parametrize("collector", COLLECTORS)
def test_all_includes_garbage(start, collector):
    vm = start(collector, "-XX:ParallelGCThreads=3", "-Xmx64m", "-Xmn2m", "-Xint")
    vm.do("churn")
    vm.attach()
    vm.do("garbage")
    dump = dump_of(vm, "-all")
    check_samples(dump)
    if not dump.instances("Monitored$Garbage"):  # A young collection came just then, so another one cannot come now.
        vm.do("garbage")
        assert dump_of(vm, "-all").instances("Monitored$Garbage")
    assert not dump_of(vm).instances("Monitored$Garbage")


def test_buffers_that_a_recording_has_shortened(start):
    vm = start("-XX:StartFlightRecording=settings=profile", "-Xmx64m", "-Xmn16m")
    for _ in range(5):
        vm.do("churn")
        assert "Monitored$Sample" in vm.ask("jcmd", "GC.class_histogram -all")
    check_samples(dump_of(vm, "-all"))


def test_a_class_that_was_refused_is_a_plain_object(vm):
    before = len(dump_of(vm).instances("java/lang/Class"))
    vm.do("duplicate")
    assert len(dump_of(vm).instances("java/lang/Class")) > before


def test_objects_on_an_object_stack(start):
    vm = start("-Xbatch", "-XX:TieredStopAtLevel=3", "-XX:CompileCommand=dontinline,Monitored::*")
    vm.do("stack")
    dump = dump_of(vm)
    (holder, values), = dump.instances("Monitored$OnStack").items()
    assert holder > max(dump.instances("java/lang/String")) + (1 << 20), "the stacks lie beyond the heap"
    assert dump.objects[values["payload"]].type == "Monitored$Payload"
    assert "waitIf" in {dump.traces[root[2]][root[3]] for root in dump.roots if root[:2] == ("frame", holder)}
    assert re.search(r" 1 +\d+  Monitored\$Payload", vm.ask("inspectheap", "-live"))


@pytest.mark.parametrize("collector", COLLECTORS)
def test_out_of_memory(start, collector):
    vm = start(collector, "-Xmx8m", "-XX:+ExitOnOutOfMemoryError")
    vm.ask("setflag", "HeapDumpOnOutOfMemoryError", "1")
    output = vm.finish("exhaust")
    assert f"java.lang.OutOfMemoryError: Java heap space\nDumping heap to java_pid{vm.pid}.hprof ...\n" in output
    assert vm.process.returncode == 3
    dump = Dump(vm.folder / f"java_pid{vm.pid}.hprof")
    check_samples(dump)
    assert ["<init>", "obey", "main"] in dump.traces.values()


def test_a_tool_attaches_to_a_full_heap(start):
    vm = start("-Xmx8m", "-Xint")
    vm.do("fill")
    vm.do("")
    check_samples(dump_of(vm))
    assert "Monitored.waitWithFullHeap" in vm.ask("threaddump")
    assert "which was full" in vm.refusal("properties")
    vm.do("")
    assert "java.home=" in vm.ask("properties")


def test_around_full_collections(start, tmp_path):
    (tmp_path / "dumps").mkdir()
    vm = start("-XX:+HeapDumpBeforeFullGC", "-XX:+HeapDumpAfterFullGC", "-XX:HeapDumpPath=dumps", "-Xint",
               "-XX:HeapDumpGzipLevel=1")
    vm.do("garbage")
    vm.do("gc")
    before, after = (tmp_path / f"dumps/java_pid{vm.pid}.hprof.gz{suffix}" for suffix in ("", ".1"))
    assert before.read_bytes().startswith(b"\x1f\x8b")
    assert [len(Dump(path).instances("Monitored$Garbage")) for path in (before, after)] == [50, 0]


def test_after_a_failed_promotion(start, tmp_path):
    vm = start("-XX:StressGC=256k", "-XX:+HeapDumpBeforeFullGC", "-Xlog:gc*")  # Every 100th collection fails so.
    output = vm.finish("churn")
    check_samples(Dump(tmp_path / re.search(r"Promotion failed.*?Dumping heap to (\S+)", output, re.DOTALL)[1]))


def test_compression(vm):
    vm.do("arrays")
    check_samples(dump_of(vm, "-gz=1"))
    assert (vm.folder / "dump.hprof").stat().st_size < 3_000_000
    assert "out of range (1-9): 10" in vm.ask("jcmd", "GC.heap_dump -gz=10 other.hprof")


def test_files_are_private_and_kept(vm):
    old, link = vm.folder / "old file", vm.folder / "link"
    old.write_text("precious")
    old.chmod(0o644)
    link.symlink_to(old)
    assert "File exists" in vm.ask("dumpheap", old, "-live")
    assert "File exists" in vm.ask("jcmd", "GC.heap_dump link")
    assert "not a regular file" in vm.ask("jcmd", "GC.heap_dump -overwrite link")
    assert "No such file" in vm.ask("jcmd", "GC.heap_dump missing/dump")
    assert old.read_text() == "precious"
    vm.ask("jcmd", 'GC.heap_dump -overwrite "old file"')
    assert old.stat().st_mode & 0o777 == 0o600
    check_samples(Dump(old))


def test_a_failed_write_is_reported(start):
    vm = start(prefix=["prlimit", "--fsize=100000"])
    assert "is incomplete: File too large" in vm.ask("jcmd", "GC.heap_dump dump.hprof")
    vm.do("gc")
