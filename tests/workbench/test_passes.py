"""-XX:Passes, -XX:LLVMPipeline and moka-opt."""
import re
from pathlib import Path

import pytest
from conftest import EAGER, run_shapes, run_tool

WATCHED = [*EAGER, "-XX:PrintFilter=Shapes::measure", "-XX:+VerifyIR", "-XX:+AbortOnBailout"]
GRAPH = "b0:\n  v0 = Parameter i32 #0\n  v1 = Mul i32 v0 i32:9\n  Return v1\n"


def passes_of_level_3(flag: str, answer: str) -> list[str]:
    output = run_shapes(*WATCHED, "-XX:TieredStopAtLevel=3", "-XX:PrintIR=all", flag).stdout
    assert output.endswith(answer)
    passes = re.findall(r"at level 3 after (\S+)", output)
    return passes[:passes.index("final") + 1]


def test_the_chosen_passes_run_with_those_that_are_needed(answer: str) -> None:
    usual = passes_of_level_3("-Xmixed", answer)
    lower = usual.index("lower")
    assert passes_of_level_3("-XX:Passes=default", answer) == usual
    assert passes_of_level_3("-XX:Passes=default,shift-multiplies", answer) == [
        *usual[:lower], "shift-multiplies", *usual[lower:]]
    assert passes_of_level_3("-XX:Passes=escape,lower,addresses", answer) == [
        "parse", "escape", "lower", "addresses", "simplify", "dead-code", "final"]


@pytest.mark.parametrize("flag, message", [
    ("Passes=simplify,unrol", "names 'unrol', which is not one of: default,parse,simplify"),
    ("Passes=hoist,escape", "the valid order is 'escape,hoist'"),
    ("Passes=lower,escape", "runs 'escape' after 'lower'; the passes that can run after it are: simplify"),
    ("Passes=addresses", "runs 'addresses' before 'lower'"),
    ("Passes=default,escape", "'escape', which can run once"),
    ("Passes=lower,final,simplify", "'final' last"),
    ("LLVMPipeline=function(gvm)", "Function passes: "),
])
def test_a_wrong_pipeline_is_refused(flag: str, message: str) -> None:
    done = run_shapes(f"-XX:{flag}", status=1)
    assert message in done.stdout + done.stderr


def test_llvm_runs_the_chosen_pipeline(answer: str) -> None:
    output = run_shapes(*WATCHED, "-XX:+PrintLLVM", "-XX:LLVMPipeline=function(verify)").stdout
    assert output.endswith(answer)
    blocks = len(re.findall(r"^\d+:", output, re.MULTILINE))
    assert blocks > len(re.findall(r"^\d+:", run_shapes(*WATCHED, "-XX:+PrintLLVM").stdout, re.MULTILINE))


def test_moka_opt_reads_what_the_vm_prints() -> None:
    printed = run_shapes(*EAGER, "-XX:TieredStopAtLevel=3", "-XX:PrintFilter=Shapes::measure", "-XX:PrintIR=all").stdout
    graphs = printed[:printed.rindex("\n\n")]

    def nodes(text: str) -> list[str]:
        return [line.split(" -> ")[0] for line in text.splitlines() if line.startswith("  ")]

    assert len(nodes(run_tool("moka-opt", text=graphs).stdout)) == len(nodes(graphs))
    parsed = next(graph for graph in graphs.split("\n\n") if "at level 3 after parse" in graph)
    explained = run_tool("moka-opt", "--passes=default", "--explain", text=parsed).stdout
    assert "scalar  Shapes$Square" in explained
    assert "heap    Shapes$Strip" in explained


def test_moka_opt_updates_expectations_but_not_those_of_no_change(tmp_path: Path) -> None:
    file = tmp_path / "cases.ir"
    case = "; passes: shift-multiplies\n" + GRAPH
    file.write_text(f"{case}; expect\nb0:\n  Return i32:0\n\n{case}\n; The end.\n")
    run_tool("moka-opt", "--update", str(file))
    run_tool("moka-opt", "--check", str(file))
    assert file.read_text().count("Shl") == 2 and file.read_text().endswith("\n; The end.\n")

    file.write_text(case + "; expect no change\n")
    assert "but got" in run_tool("moka-opt", "--update", str(file), status=1).stderr
    assert file.read_text() == case + "; expect no change\n"


def test_moka_opt_takes_text_from_any_editor() -> None:
    text = "\ufeff" + GRAPH.replace("\n", " \r\n").replace("  ", "\t")
    assert "Shl i32 v0 i32:3" in run_tool("moka-opt", "--passes=shift-multiplies", text=text).stdout


@pytest.mark.parametrize("option, text, message", [
    ("--passes=unrol", GRAPH, "which is not one of"),
    ("--update", GRAPH, "--update needs a file"),
    ("--passes=simplify", "; level: 7\n" + GRAPH, "the level is '7'"),
    ("--check", GRAPH + "; expect\nb0:\n  Return i32:0\n", "but got"),
    ("--passes=simplify", "", "there is no block"),
    ("--passes=simplify", GRAPH.replace("Mul", "Mull"), "line 3: cannot read 'Mull'"),
    ("--passes=simplify", GRAPH.replace("#0", "#-1"), "line 2: cannot read '#-1'"),
    ("--passes=simplify", GRAPH.replace("#0", "#0 class=;A"), "line 2: cannot read 'class=;A'"),
    ("--passes=simplify", GRAPH.replace("#0", "#0 class="), "line 2: cannot read 'class='"),
    ("--passes=simplify", GRAPH.replace("Parameter i32", "Parameter"), "uses a value that is not available"),
    ("--passes=simplify", "class A size=4294967295\n" + GRAPH, "line 1: cannot read 'size=4294967295'"),
    ("--passes=simplify", GRAPH.replace("Return v1", "Return v7"), "v7 is not defined"),
    ("--passes=simplify", GRAPH.replace("Return v1", "Jump -> b4"), "b4 is not defined"),
    ("--passes=simplify", GRAPH.replace("Return v1", "Jump -> b0"), "the first block has a predecessor"),
    ("--passes=simplify", GRAPH.replace("Return v1", "Trap [ m@1 v0"), "line 4: ends too soon"),
    ("--passes=simplify", GRAPH.replace("i32:9", "i64:9"), "has the wrong types"),
])
def test_moka_opt_says_what_is_wrong(option: str, text: str, message: str) -> None:
    assert message in run_tool("moka-opt", option, text=text, status=1).stderr
