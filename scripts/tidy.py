"""Runs clang-tidy on each translation unit of build/lint, but for those that .ci/tidied lists as they are now.

The list holds digests of contents and not a commit, so it needs no history, and a wrong entry matches nothing.
"""

import argparse
import concurrent.futures
import functools
import hashlib
import json
import os
import pathlib
import re
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/lint"
RECORD = ROOT / ".ci/tidied"
TIDY = ["clang-tidy", "-quiet", "-p", str(BUILD), "-extra-arg=-Wno-unknown-warning-option",
        "-extra-arg=-Qunused-arguments"]


@functools.cache
def included_by(file: pathlib.Path) -> list[pathlib.Path]:
    """Whatever of the project's an #include may mean, under any #if."""
    names = re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', file.read_text(errors="replace"), re.MULTILINE)
    places = [folder / name for name in names for folder in (file.parent, ROOT, BUILD / "generated")]
    return [place.resolve() for place in places if place.is_file()]


def inputs_of(source: pathlib.Path) -> list[pathlib.Path]:
    found = [source]
    for file in found:
        found += [each for each in dict.fromkeys(included_by(file)) if each not in found]
    folders = {folder for file in found for folder in file.parents if folder.is_relative_to(ROOT)}
    return found + sorted(file for folder in folders if (file := folder / ".clang-tidy").exists())


def digest_of(source: pathlib.Path, command: str, version: str) -> str:
    texts = [version, command, *(f"{file}\0{file.read_text(errors='surrogateescape')}"
                                 for file in [pathlib.Path(__file__).resolve(), *inputs_of(source)])]
    whole = "\0".join(texts).replace(f"-I{ROOT} ", "").replace(f"{ROOT}/", "")
    return hashlib.sha256(whole.encode(errors="surrogateescape")).hexdigest()[:32]


def name_of(source: pathlib.Path) -> str:
    return str(source.relative_to(BUILD if source.is_relative_to(BUILD) else ROOT))


def passes(source: pathlib.Path) -> bool:
    done = subprocess.run([*TIDY, source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode != 0:
        print(f"lint: {name_of(source)} fails\n{done.stdout}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("--all", action="store_true", help="also check what .ci/tidied lists")
    parser.add_argument("--record", action="store_true", help="write what has passed to .ci/tidied")
    parser.add_argument("folders", nargs="*", default=["."])
    options = parser.parse_args()

    version = re.findall(r"version \S+", subprocess.check_output(["clang-tidy", "--version"], text=True))[0]
    commands = {pathlib.Path(unit["file"]): unit["command"]
                for unit in json.loads((BUILD / "compile_commands.json").read_text())}
    digests = {source: digest_of(source, command, version) for source, command in commands.items()}
    recorded = RECORD.read_text().split() if RECORD.exists() else []
    clean = {source for source, digest in digests.items() if digest in recorded}
    folders = [(ROOT / folder).resolve() for folder in options.folders]
    due = [source for source in digests if (options.all or source not in clean)
           and any((ROOT / name_of(source)).is_relative_to(folder) for folder in folders)]
    print(f"lint: clang-tidy, on {len(due)} of {len(digests)} translation units", flush=True)
    due.sort(key=lambda source: -len(inputs_of(source)))
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = {source for source, has_passed in zip(due, pool.map(passes, due)) if not has_passed}
    if options.record:
        RECORD.write_text("".join(f"{digests[source]} {name_of(source)}\n"
                                  for source in sorted(clean.union(due) - failed)))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
