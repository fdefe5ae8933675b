"""Reads the functions of a C++ file as GCC compiles them: basic blocks of simple statements in SSA form.

GCC is asked, rather than a parser of the source, because only it knows in which order it evaluates an expression.
"""
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

LOCATION = re.compile(r"\[(?:\./)?([^\]\s]+:\d+):\d+\] ")
UID = re.compile(r"D\.\d+$")
# A value is an SSA name, such as `_7` or `object_12`, or a variable that stays in memory, such as `objectD.4711`.
VALUE = re.compile(r"(?<![\w.>])(?:[\w.]*_\d+|[\w.]*D\.\d+)(?![\w.])")
CALL = re.compile(r"^(\S+|OBJ_TYPE_REF\(.*?\)) \((.*)\);")
DECLARATION = re.compile(r"^(.*?) ?([\w.]+)(?:\(D\))?$")


@dataclass
class Statement:
    place: str  # FILE:LINE
    result: str  # The value that it sets, or "".
    operands: list[str]  # The values that it reads.
    callee: str  # A symbol, or the value that holds the callee's address, or "" if it is no call.
    expression: str


@dataclass
class Block:
    statements: list[Statement] = field(default_factory=list)
    successors: list[int] = field(default_factory=list)
    phis: dict[str, dict[int, str]] = field(default_factory=dict)  # For each result, its input by predecessor.


@dataclass
class Function:
    symbol: str
    types: dict[str, str]
    blocks: dict[int, Block]

    def type_of(self, value: str) -> str:
        """Such as "struct Object *", or "" for what is no local value."""
        return self.types.get(value, self.types.get(re.sub(r"_\d+$", "", value), ""))


def read_functions(compiler: list[str], source: Path) -> list[Function]:
    """`compiler` is the command with its flags. Inline functions and templates that the file uses are included."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as dump:
        flags = ["-O0", "-g0", "-w", "-S", "-o", "/dev/null", f"-fdump-tree-ssa-lineno-asmname-uid-blocks={dump.name}"]
        subprocess.run([*compiler, *flags, str(source)], check=True)
        return [parse_function(text) for text in dump.read().split("\n;; Function ")[1:]]


def parse_function(text: str) -> Function:
    head, *blocks = text.split("\n;;   basic block ")
    symbol = re.findall(r"\((\S+), funcdef_no", head)[0]
    signature, _, variables = head.rpartition("\n{")
    parameters = signature[signature.rindex("\n"):].partition(" (")[2].removesuffix(")").split(", ")
    types = {}
    for declaration in parameters + variables.split(";\n"):
        if match := DECLARATION.match(declaration.strip()):
            types[match[2]] = types[UID.sub("", match[2])] = re.sub(r"D\.\d+", "", match[1])
    return Function(symbol, types, {int(block.partition(",")[0]): parse_block(block) for block in blocks})


def parse_block(text: str) -> Block:
    body, _, successors = text.partition(";;    succ:")
    block = Block(successors=[int(number) for number in re.findall(r"(?m)^(?:;;)? +(\d+)", successors)])
    for line in body.split("\n"):
        if not line.startswith("  ") or "CLOBBER" in line:
            continue
        place = match[1] if (match := LOCATION.search(line)) else ""
        line = re.sub(r'"(?:[^"\\]|\\.)*"|\(D\)|\(ab\)', "", LOCATION.sub("", line)).strip()
        target, equals, expression = line.partition(" = ")
        if target.startswith("# "):
            inputs = re.findall(r"([\w.]+)\((\d+)\)", expression)
            block.phis[target[2:]] = {int(predecessor): value for value, predecessor in inputs}
            continue
        result = target if equals and VALUE.fullmatch(target) else ""
        call = CALL.match(expression if equals else line)
        callee = UID.sub("", call[1]) if call and call[1] not in ("if", "switch") else ""
        operands = VALUE.findall(expression if result else line)
        block.statements.append(Statement(place, result, operands, callee, expression))
    return block
