"""What is to be compared: configurations of a JVM, and the programs that each runs."""
import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent.parent
MOKA = str(BUILD / "bin/moka")
SUITE = BUILD / "bench/suite"
SUITE_JARS = [f"/usr/share/java/{name}.jar" for name in ("h2", "hsqldb", "Saxon-HE")]

MODES: dict[str, list[str]] = {
    "moka": [],
    "mixed": [],
    "cold": [],
    "warm": [],
    "int": ["-Xint"],
    "comp": ["-Xcomp"],
    **{f"level{level}": [f"-XX:TieredStopAtLevel={level}"] for level in range(1, 5)},
}
CLASS_PATH_OPTIONS = {"-cp", "-classpath", "--class-path"}
OPTIONS_WITH_A_VALUE = {
    "-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules", "--add-opens", "--add-exports",
    "--add-reads", "--patch-module", "--enable-native-access",
}


class UsageError(Exception):
    """The message says what to change in the command line."""


@dataclass(frozen=True)
class Configuration:
    label: str
    command: tuple[str, ...]  # The launcher and its flags.
    cache: str = ""  # "cold" or "warm" if the state of Moka's AOT cache is controlled.

    @staticmethod
    def of(label: str, command: tuple[str, ...], is_warm: bool = False) -> "Configuration":
        """Moka runs cold, unless it is to be warm or its flags choose a cache."""
        is_moka = os.path.realpath(command[0]) == os.path.realpath(MOKA)
        is_controlled = is_moka and not any(word.startswith("-XX:AOT") for word in command)
        return Configuration(label, command, "" if not is_controlled else "warm" if is_warm else "cold")


@dataclass(frozen=True)
class Program:
    name: str
    options: tuple[str, ...]  # For the launcher. Without `looped`, these are the whole command.
    looped: tuple[str, ...] = ()  # The class or jar that Timed calls, and its arguments.


def find_launcher(name: str) -> str:
    path = shutil.which(os.path.expanduser(name))
    if path is None:
        raise UsageError(f"'{name}' is neither a program that can be run nor one of: {', '.join(MODES)}")
    return path


def parse_configuration(text: str) -> Configuration:
    """Parses `[LABEL=][VM] [FLAGS]`."""
    labelled = re.fullmatch(r"(?!-)([^=\s]+)=(.*)", text, re.DOTALL)
    try:
        words = shlex.split(labelled[2] if labelled else text)
    except ValueError as error:
        raise UsageError(f"cannot read the configuration {text!r}: {error}") from error
    if not words or words[0].startswith("-"):
        words.insert(0, "moka")
    launcher: list[str] = [MOKA, *MODES[words[0]]] if words[0] in MODES else [find_launcher(words[0])]
    return Configuration.of(labelled[1] if labelled else " ".join(words), (*launcher, *words[1:]), words[0] == "warm")


def parse_configurations(texts: list[str]) -> list[Configuration]:
    """Parses all configurations. A repeated label gets a number, so that the labels are unique."""
    configurations: dict[str, Configuration] = {}
    for configuration in map(parse_configuration, texts):
        label = configuration.label
        while label in configurations:
            label += f" ({len(configurations) + 1})"
        configurations[label] = replace(configuration, label=label)
    if len(configurations) < 2:
        raise UsageError("give at least two configurations; the first is the baseline")
    return list(configurations.values())


def timing_classes() -> str:
    """The folder that holds the class Timed, which calls a program in a loop."""
    if not (SUITE / "Timed.class").exists():
        raise UsageError(f"{SUITE} is not built: run `tools/dev build suite`")
    return str(SUITE)


def suite_programs(names: list[str], flags: list[str]) -> list[Program]:
    class_path = ":".join([timing_classes(), *SUITE_JARS])
    known = sorted((SUITE.parent / "programs.txt").read_text(encoding="utf-8").split())
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"the suite has no {unknown[0]}; its programs are: {', '.join(known)}")
    options = (*flags, "-cp", class_path)
    return [Program(name, options, (name,)) for name in dict.fromkeys(names or known)]


def command_program(arguments: list[str], loops: bool) -> Program:
    """Makes a Program from the arguments of `java`. For a loop, it separates the VM's options from the main class and
    its arguments, so that Timed can be put between them."""
    options: list[str] = []
    class_path = os.environ.get("CLASSPATH", ".")
    rest = list(arguments)
    while rest and rest[0].startswith(("-", "@")):
        option = rest.pop(0)
        if option == "-jar" and rest:
            class_path = rest[0]
        elif option in CLASS_PATH_OPTIONS and rest:
            class_path = rest.pop(0)
        elif option.startswith("--class-path="):
            class_path = option.partition("=")[2]
        else:
            options += [option, rest.pop(0)] if option in OPTIONS_WITH_A_VALUE and rest else [option]
    name = Path(rest[0]).name if rest else " ".join(arguments)
    if not loops:
        return Program(name, tuple(arguments))
    if not rest or rest[0].endswith(".java") or {"-m", "--module"} & set(options):
        raise UsageError("--loop needs a class on the class path, or -jar")
    return Program(name, (*options, "-cp", f"{class_path}:{timing_classes()}"), tuple(rest))
