"""Checks that the optimisations which a Java test is about really happened.

Usage: check_expectations.py PROGRAM.java EVENT_LOG OUTPUT

A test of an optimisation usually gives the right answers without it too. So the program says in comments what the
compilers must do in the mode `eager`, and `run` has this script check that:

  // Expect: trap level=4 method=Sums::{add,scale} reason=BoundsCheck
  // Expect if aes: inlining level=4 callee=*AESCrypt::implEncryptBlock reason=intrinsic
  // Expect output: lshr i64

The first word is a kind of event in -XX:EventLog, and the others are its fields: see docs/workbench.md. A value may
have the wildcard *. A list in braces asks for one event for each of its items. A `compilation` counts only if its code
was installed. `if` names a feature from /proc/cpuinfo without which the line does not apply. `output` looks for the
text in what the VM printed.
"""
import itertools
import json
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

Event = dict[str, object]


def alternatives(word: str) -> list[str]:
    """Expands the braces in a word, as a shell does."""
    match = re.fullmatch(r"(.*?)\{(.*?)\}(.*)", word)
    if match is None:
        return [word]
    return [match[1] + item + rest for item in match[2].split(",") for rest in alternatives(match[3])]


def matches(event: Event, kind: str, fields: tuple[str, ...]) -> bool:
    if event["event"] != kind or event.get("outcome", "installed") != "installed":
        return False
    patterns = (field.split("=", 1) for field in fields)
    return all(name in event and fnmatchcase(str(event[name]), pattern) for name, pattern in patterns)


def unmet(source: str, events: list[Event], output: str, features: set[str]) -> Iterator[str]:
    """Yields a message for each expectation in the source that does not hold."""
    for line in re.findall(r"^// Expect\b.*", source, re.MULTILINE):
        match = re.fullmatch(r"// Expect(?: if (\w+))?( output)?: (\S.*?)\s*", line)
        if match is None:
            yield f"cannot read: {line}"
            continue
        feature, is_output, wanted = match.groups()
        if feature and feature not in features:
            continue
        if is_output:
            if wanted not in output:
                yield f"the output lacks: {wanted}"
            continue
        kind, *words = wanted.split()
        for fields in itertools.product(*map(alternatives, words)):
            if not any(matches(event, kind, fields) for event in events):
                yield f"no such event: {kind} {' '.join(fields)}"


def main(program: str, log: str, output: str) -> int:
    def read(path: str) -> str:
        return Path(path).read_text(encoding="utf-8", errors="replace")

    events = [json.loads(line) for line in read(log).splitlines()]
    messages = list(unmet(read(program), events, read(output), set(read("/proc/cpuinfo").split())))
    for message in messages:
        print(f"{program}: {message}", file=sys.stderr)
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
