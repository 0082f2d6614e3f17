"""Runs commands in turns and reports medians of paired ratios, as Markdown."""

import dataclasses
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import tempfile
import time

from harness import tool

MIB = 1 << 20


@dataclasses.dataclass
class Sample:
    wall: float  # the whole command, so work put off until exit counts
    peak: float  # MiB resident, of the largest process
    size: int  # bytes written to the scratch folder
    output: str

    @property
    def processor(self):
        return sum(map(float, re.search(r"processor_s=([\d.]+)\+([\d.]+)", self.output).groups()))

    @property
    def loop(self):
        return float(re.search(r"loop_s=([\d.]+)", self.output).group(1))


def measure(command, env, must_succeed=True):
    """Runs `command` in a scratch folder, which "{}" in a word or variable stands for."""
    scratch = pathlib.Path(tempfile.mkdtemp(prefix="clcapture-bench-"))
    words = [str(word).replace("{}", str(scratch)) for word in command]
    variables = {name: value.replace("{}", str(scratch)) for name, value in env.items()}
    try:
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            # GNU time, because a child of this process would start with Python's own peak.
            done = subprocess.run(["/usr/bin/time", "-f", "peak_kib=%M processor_s=%U+%S", *words], stdout=output,
                                  stderr=output, env={**os.environ, **variables}, cwd=scratch)
            wall = time.perf_counter() - start
            output.seek(0)
            text = output.read()
        if must_succeed and done.returncode != 0:
            raise SystemExit(f"{' '.join(words)} exited with {done.returncode}:\n{text[-2000:]}")
        size = sum(path.stat().st_size for path in scratch.rglob("*") if path.is_file())
        return Sample(wall, int(re.search(r"peak_kib=(\d+)", text).group(1)) / 1024, size, text)
    finally:
        shutil.rmtree(scratch)


def captured(*command, flags=(), folder="{}/capture"):
    return [tool("clcapture"), "run", "-o", folder, *flags, "--", *command]


def everything(*command, folder="{}/capture"):
    return captured(*command, flags=["--snapshot", "all", "--max-size", "64G"], folder=folder)


def in_turns(contenders, rounds):
    """The samples of each (command, env), by name. The order flips each round, so drift favours none."""
    samples = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[::-1 if turn % 2 else 1]:
            samples[name].append(measure(*contenders[name]))
    checksums = {match for runs in samples.values() for run in runs
                 for match in re.findall(r"checksum=\w+", run.output)}
    if len(checksums) > 1:
        raise SystemExit(f"the results differ: {checksums}")
    return samples


def median(samples, field):
    return statistics.median(getattr(sample, field) for sample in samples)


def ratio(numerators, denominators, field):
    return statistics.median(getattr(a, field) / getattr(b, field) for a, b in zip(numerators, denominators))


def print_table(title, headings, rows):
    print(f"\n### {title}\n\n| " + " | ".join(headings) + " |\n|" + " --- |" * len(headings), flush=True)
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
