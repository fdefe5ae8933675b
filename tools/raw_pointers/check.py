"""Finds each raw pointer to a Java object that the VM's C++ holds across a possible safepoint, where objects move.

A call may reach a safepoint if it leads to possibleSafepoint() or pollSafepoint() through the given sources, or if its
target is unknown and it passes a Thread. The pointers that are followed are the parameters, local variables and
temporaries of type Object* or Object&, and the addresses that are computed from them. One that is kept in a struct, a
container or a lambda's capture is not followed: a NoSafepointScope must guard that.
"""
import argparse
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gimple import Block, Function, Statement, read_functions

SAFEPOINTS = {"_ZN4moka17possibleSafepointEv", "_ZN4moka13pollSafepointERNS_6ThreadE"}
UNKNOWN_WITH_THREAD = "an unknown function that takes a Thread"
OBJECT_POINTER = re.compile(r"(const )?struct Object [*&]( const)?")
THREAD = re.compile(r"struct Thread [*&]( const)?")
# Object::address(), Object::at() and Object::elements() give an address inside the object.
INTERIOR_ADDRESS = re.compile(r"_ZNK?4moka6Object(7address|2at|8elements)")


@dataclass(frozen=True, order=True)
class HeldPointer:
    """A raw pointer that is used after a call. It is a fault if that call may reach a safepoint."""
    place: str
    value: str
    callee: str


@dataclass
class Summary:
    calls: set[tuple[str, str]] = field(default_factory=set)  # Caller and callee.
    held: set[HeldPointer] = field(default_factory=set)


def raw_values(function: Function) -> set[str]:
    """The values that point at an object or into one."""
    statements = [statement for block in function.blocks.values() for statement in block.statements]
    phis = [phi for block in function.blocks.values() for phi in block.phis.items()]
    values = {value for statement in statements for value in (statement.result, *statement.operands)}
    values |= {value for result, inputs in phis for value in (result, *inputs.values())}
    raw = {value for value in values if OBJECT_POINTER.fullmatch(function.type_of(value))}
    raw |= {statement.result for statement in statements if INTERIOR_ADDRESS.match(statement.callee)}
    known = 0
    while known != len(raw):
        known = len(raw)
        raw |= {statement.result for statement in statements if derives_address(function, statement, raw)}
        raw |= {result for result, inputs in phis if not raw.isdisjoint(inputs.values())}
    return raw - {""}


def derives_address(function: Function, statement: Statement, raw: set[str]) -> bool:
    """Whether it makes a pointer from a raw one by a copy, a cast or an offset, rather than by reading memory."""
    makes_pointer = function.type_of(statement.result).endswith(("*", "&"))
    if statement.callee or raw.isdisjoint(statement.operands) or not makes_pointer:
        return False
    if statement.expression.startswith("&"):
        return "->" in statement.expression
    return re.search(r"^\*|->|MEM", statement.expression) is None


def live_at_end(function: Function, number: int, live_at_start: dict[int, set[str]], raw: set[str]) -> set[str]:
    live: set[str] = set()
    for successor in function.blocks[number].successors:
        phis = function.blocks[successor].phis
        live |= live_at_start[successor] - phis.keys()
        live |= {inputs.get(number, "") for result, inputs in phis.items() if result in live_at_start[successor]} & raw
    return live


def walk_backwards(block: Block, live: set[str], raw: set[str], calls: list[tuple[Statement, str]]) -> set[str]:
    """Returns what is live at the block's start, and lists each call with each value that is live across it."""
    for statement in reversed(block.statements):
        live.discard(statement.result)
        if statement.callee:
            calls += [(statement, value) for value in live]
        live |= raw.intersection(statement.operands)
    return live


def live_across_calls(function: Function) -> list[tuple[Statement, str]]:
    raw = raw_values(function)
    live_at_start: dict[int, set[str]] = defaultdict(set)
    while True:
        before = dict(live_at_start)
        calls: list[tuple[Statement, str]] = []
        for number, block in reversed(function.blocks.items()):
            live_at_start[number] = walk_backwards(block, live_at_end(function, number, live_at_start, raw), raw, calls)
        if live_at_start == before:
            return calls


def summarize(compiler: list[str], source: Path) -> Summary:
    def unique(symbol: str) -> str:
        if "_GLOBAL__N_" in symbol or symbol.startswith("_ZL"):
            symbol += f" in {source}"  # Another file may have a private function of the same name.
        return re.sub(r"([CD])1([EI])", r"\g<1>2\2", symbol)  # A constructor or a destructor has two symbols.

    def target_of(function: Function, call: Statement) -> str:
        is_indirect = call.callee.startswith("OBJ_TYPE_REF") or function.type_of(call.callee) != ""
        if is_indirect and any(THREAD.fullmatch(function.type_of(value)) for value in call.operands):
            return UNKNOWN_WITH_THREAD
        return unique(call.callee)

    summary = Summary()
    for function in read_functions(compiler, source):
        calls = [each for block in function.blocks.values() for each in block.statements if each.callee]
        summary.calls |= {(unique(function.symbol), target_of(function, call)) for call in calls}
        for call, value in live_across_calls(function):
            name = re.sub(r"(_\d+|D\.\d+)$", "", value)
            summary.held.add(HeldPointer(call.place, f"`{name}`" if name else "a temporary", target_of(function, call)))
    return summary


def ways_to_safepoint(summaries: list[Summary]) -> dict[str, str]:
    """For each function that may reach a safepoint, the next call on a shortest way there, or "" at the end."""
    callers = defaultdict(set)
    for summary in summaries:
        for caller, callee in summary.calls:
            callers[callee].add(caller)
    ways = dict.fromkeys(sorted({*SAFEPOINTS, UNKNOWN_WITH_THREAD}), "")
    pending = list(ways)
    for callee in pending:
        for caller in sorted(callers[callee] - ways.keys()):
            ways[caller] = callee
            pending.append(caller)
    return ways


def describe(fault: HeldPointer, ways: dict[str, str]) -> str:
    lines = [f"{fault.place}: {fault.value} points into the heap, and is used after a call that may move objects:"]
    callee = fault.callee
    while callee:
        lines.append("    " + callee)
        callee = ways[callee]
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", type=shlex.split, required=True, help="GCC's command, with its flags")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        summaries = list(pool.map(partial(summarize, options.compiler), options.sources))
    ways = ways_to_safepoint(summaries)
    faults = sorted({held for summary in summaries for held in summary.held if held.callee in ways})
    report = "".join(describe(fault, ways) for fault in faults)
    subprocess.run(["c++filt", "--no-params"], input=report, text=True, check=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
