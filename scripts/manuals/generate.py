"""Makes a tool's manual page and shell completion from its --help, so that they cannot go stale.

usage: generate.py PROGRAM FOLDER
"""

import pathlib
import sys

from completion import bash_completion, zsh_completion
from help_text import output_of, read_command
from man_page import man_page


def main(program: pathlib.Path, folder: pathlib.Path) -> None:
    tool = read_command(program)
    version = output_of(program, "--version").split()[-1]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{tool.name}.1").write_text(man_page(tool, version))
    (folder / f"{tool.name}.bash").write_text(bash_completion(tool))
    (folder / f"_{tool.name}").write_text(zsh_completion(tool))


if __name__ == "__main__":
    main(*map(pathlib.Path, sys.argv[1:]))
