"""Reads a tool's commands and options from what its --help prints."""

import dataclasses
import pathlib
import re
import subprocess

# CLI11 starts each description in this column, or on the next line if the name reaches it.
DESCRIPTION_COLUMN = 30


@dataclasses.dataclass
class Entry:
    """An option, a positional argument or a subcommand."""

    names: list[str]
    value: str  # what an option takes, such as DIR or auto|all|none
    description: str
    repeats: bool

    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    def takes_path(self) -> bool:
        return self.value.startswith(("DIR", "FILE", "PATH"))


@dataclasses.dataclass
class Command:
    name: str
    summary: str
    usage: str
    sections: dict[str, list[Entry]]  # by title; the subcommands are not among them
    footer: str
    subcommands: list["Command"]

    def options(self) -> list[Entry]:
        return [entry for entries in self.sections.values() for entry in entries if entry.names[0][0] == "-"]


def output_of(*words: str | pathlib.Path) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def read_entry(text: str) -> Entry:
    first, *more = text.splitlines()
    if not more:
        first, more = first[:DESCRIPTION_COLUMN], [first[DESCRIPTION_COLUMN:]]
    names, *words = first.split()
    value = words[0] if words and words[0] not in ("REQUIRED", "Excludes:", "Needs:", "...") else ""
    if members := re.search(r"{(.*)}", value):
        value = members[1].replace(",", "|")
    return Entry(names.split(","), value, " ".join(line.strip() for line in more), "..." in words)


def read_command(program: pathlib.Path, *path: str) -> Command:
    summary, _, rest = output_of(program, *path, "--help").partition("\nUsage: ")
    usage, _, rest = rest.partition("\n")
    section = re.compile(r"^(\S.*):\n((?:  .*\n)+)", re.MULTILINE)
    sections = {title: [read_entry(text) for text in re.findall(r"^  \S.*\n(?:   .*\n)*", body, re.MULTILINE)]
                for title, body in section.findall(rest)}
    subcommands = [read_command(program, *path, entry.names[0]) for entry in sections.pop("Subcommands", [])]
    # A subcommand's usage line holds the program's path, as it was called.
    usage = usage.replace(str(program), program.name)
    name = path[-1] if path else program.name
    return Command(name, summary.strip(), usage, sections, section.sub("", rest).strip(), subcommands)
