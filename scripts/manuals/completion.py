"""Writes a tool's completion for bash and for zsh."""

import re
import shlex

from help_text import Command, Entry


def bash_cases(command: Command, word: str) -> tuple[list[str], str]:
    """The cases for an option's value, and the case for an option's name."""
    values = []
    for option in command.options():
        if option.value:
            action = "return" if option.takes_path() else f"words='{' '.join(option.choices())}'"
            values.append(f"    {' | '.join(f'{word}:{name}' for name in option.names)}) {action} ;;")
    names = " ".join(name for option in command.options() for name in option.names)
    return values, f"        {word or chr(39) * 2}) words='{names}' ;;"


def bash_completion(tool: Command) -> str:
    cases = [bash_cases(tool, "")] + [bash_cases(each, each.name) for each in tool.subcommands]
    values = "\n".join(line for lines, _ in cases for line in lines)
    options = "\n".join(line for _, line in cases)
    subcommands = " ".join(each.name for each in tool.subcommands)
    return f"""\
# Made from {tool.name} --help. An empty answer lets bash complete a file name.
_{tool.name}() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local subcommands='{subcommands}' subcommand='' words=''
  COMPREPLY=()
  if [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
    [[ $previous != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return
  fi
  if ((COMP_CWORD > 1)) && [[ -n $subcommands ]]; then
    subcommand=${{COMP_WORDS[1]}}
    [[ " $subcommands " == *" $subcommand "* ]] || subcommand='{default_subcommand(tool)}'
  fi
  # bash splits --name=value into three words.
  [[ $current != = ]] || current=''
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $subcommand:$previous in
{values}
    *)
      [[ $current == -* ]] && case $subcommand in
{options}
      esac
      [[ $COMP_CWORD != 1 || -n $words ]] || words=$subcommands
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -o bashdefault -F _{tool.name} {tool.name}
"""


def default_subcommand(tool: Command) -> str:
    return next((each.name for each in tool.subcommands if "the default command" in each.summary), "")


def zsh_escaped(text: str) -> str:
    return re.sub(r"([][:\\])", r"\\\1", text)


def zsh_option(option: Entry, name: str) -> str:
    spec = f"{'*' if option.repeats else ''}{name}"
    if not option.value:
        return f"{spec}[{zsh_escaped(option.description)}]"
    choices = " ".join(option.choices())
    action = "_files" if option.takes_path() else f"({choices})" if choices else " "
    return (f"{spec}{'=' if name.startswith('--') else '+'}[{zsh_escaped(option.description)}]"
            f":{zsh_escaped(option.value)}:{action}")


def zsh_arguments(command: Command, rest: str = "*:path:_files") -> str:
    if "APP" in command.usage:
        rest = "*::application:_normal"
    specs = [zsh_option(option, name) for option in command.options() for name in option.names] + [rest]
    return " \\\n      ".join(["_arguments -S", *map(shlex.quote, specs)])


def zsh_completion(tool: Command) -> str:
    head = f"#compdef {tool.name}\n# Made from {tool.name} --help.\n"
    if not tool.subcommands:
        return f"{head}{zsh_arguments(tool)}\n"
    listed = " ".join(shlex.quote(f"{each.name}:{each.summary}") for each in tool.subcommands)
    default = default_subcommand(tool)
    cases = "\n".join(f"  {each.name})\n    {zsh_arguments(each)} ;;" for each in tool.subcommands)
    return f"""{head}\
local -a subcommands=({listed})
if (( CURRENT == 2 )); then
  if [[ $PREFIX == -* ]]; then
    {zsh_arguments(tool)}
  else
    _describe command subcommands{"; _files -/" if default else ""}
  fi
  return
fi
local subcommand='{default}'
if (( ${{subcommands[(I)${{(b)words[2]}}:*]}} )); then
  subcommand=$words[2]
  shift words
  (( CURRENT-- ))
fi
case $subcommand in
{cases}
esac
"""
