"""Writes a tool's manual page."""

from help_text import Command, Entry

TOOLS = ("clcapture", "clinspect", "clreplay")


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return "\n".join(r"\&" + line if line.startswith(".") else line or ".PP" for line in text.splitlines())


def entry_lines(entry: Entry) -> list[str]:
    term = ", ".join(rf"\fB{roff(name)}\fR" for name in entry.names)
    if entry.value and entry.names[0].startswith("-"):
        term += rf" \fI{roff(entry.value)}\fR"
    return [".TP", term, roff(entry.description)]


def tool_lines(tool: Command) -> list[str]:
    lines = [".SH OPTIONS"]
    for title, entries in tool.sections.items():
        if title not in ("Positionals", "Options"):
            lines.append(f'.SS "{roff(title)}"')
        lines += [line for entry in entries for line in entry_lines(entry)]
    return lines + ([".SH NOTES", roff(tool.footer)] if tool.footer else [])


def subcommand_lines(command: Command) -> list[str]:
    lines = [f'.SS "{roff(command.usage)}"', roff(command.summary.rstrip(".") + ".")]
    lines += [line for entries in command.sections.values() for entry in entries
              if "--help" not in entry.names for line in entry_lines(entry)]
    return lines + ([".PP", roff(command.footer)] if command.footer else [])


def man_page(tool: Command, version: str) -> str:
    lines = [f'.TH {tool.name.upper()} 1 "" "clcapture {version}" "User Commands"', ".nh", ".ad l",
             ".SH NAME", rf"{tool.name} \- {roff(tool.summary.rstrip('.'))}",
             ".SH SYNOPSIS", "\n.br\n".join(roff(command.usage) for command in tool.subcommands or [tool])]
    if tool.subcommands:
        lines += [".SH COMMANDS"] + [line for each in tool.subcommands for line in subcommand_lines(each)]
    lines += tool_lines(tool)
    lines += [".SH SEE ALSO", ", ".join(rf"\fB{name}\fR(1)" for name in TOOLS if name != tool.name), ".PP",
              r"The full manual is in \fIshare/doc/clcapture\fR, under the prefix that holds this page."]
    return "\n".join(lines) + "\n"
