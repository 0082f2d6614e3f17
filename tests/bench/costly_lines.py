"""Holds the costliest line of --lines against that of Linux's perf, for real kernels on PoCL 7."""

import collections
import functools
import pathlib
import re
import subprocess
import tempfile

import harness
from measure import print_table
from planted_faults import real_subjects

FEWEST_SAMPLES = 150
# PoCL 3 loses the lines of the code that it runs.
DRIVER = "pocl7"


@functools.cache
def lines_at(library, offsets):
    """For each offset, the innermost line that is of the kernel's own source."""
    text = subprocess.run([f"llvm-addr2line-{harness.LLVM}", "-a", "-i", "-e", library], input="\n".join(offsets),
                          capture_output=True, text=True).stdout
    found = [re.search(r"\bkernel\.cl:([1-9]\d*)", part) for part in re.split(r"^0x\w+$", text, flags=re.M)[1:]]
    return {offset: int(line[1]) for offset, line in zip(offsets, found) if line}


def sampled_lines(subject, source, folder, repeats):
    """The original takes turns with it, but has no debug information."""
    data = folder / "perf.data"
    harness.run("perf", "record", "-q", "-e", "cpu-clock", "-F", 2000, "--call-graph", "dwarf,2048", "-o", data,
                harness.tool("clreplay"), subject.capture, "--launches", subject.launch, "--source", source,
                "--options=-g", "--repeat", repeats, env=harness.on(DRIVER), status=None, timeout=900)
    stacks = [re.findall(r"(\w+) \((\S*/pocl/\S*\.so)\)", sample) for sample in
              harness.run("perf", "script", "-i", data, "-F", "ip,dso", "--no-inline").stdout.split("\n\n")]
    offsets = collections.defaultdict(set)
    for offset, library in (frame for stack in stacks for frame in stack):
        offsets[library].add(offset)
    lines = {library: lines_at(library, tuple(each)) for library, each in offsets.items()}
    firsts = (next((lines[library][offset] for offset, library in stack if offset in lines[library]), None)
              for stack in stacks)
    return collections.Counter(filter(None, firsts))


def row_of(subject, folder):
    source = folder / "kernel.cl"
    source.write_text(subject.kernel.text)
    report = harness.replay(subject.capture, "--launches", subject.launch, "--source", source, "--lines", "--no-bench",
                            env=harness.on(DRIVER), status=None)
    rows = [row for row in report.get("lines", []) if row["version"] == "changed" and row["runs"]]
    # Any tool is right about a kernel of a few lines, and a short launch is mostly the driver's.
    if len(rows) < 8 or report["profiles"][-1]["time_ns"] < 50e3:
        return None
    samples = sampled_lines(subject, source, folder, int(min(max(2.5e8 / report["profiles"][-1]["time_ns"], 3), 2000)))
    if samples.total() < FEWEST_SAMPLES:
        return None
    (line, most), = samples.most_common(1)
    named = rows[0]["line"]
    return [subject.name, str(len(rows)), f"{named} ({rows[0]['share']:.0%})", f"{line} ({most / samples.total():.0%})",
            f"{samples[named] / samples.total():.0%}", "yes" if named == line else "no"]


def compare_with_perf(subjects, folder, wanted):
    rows = []
    for subject in subjects:
        rows += filter(None, [len(rows) < wanted and row_of(subject, folder)])
    print_table(f"The costliest line is named first for {sum(row[-1] == 'yes' for row in rows)} of {len(rows)} kernels",
                ["kernel", "lines", "--lines", "perf", "perf for the named line", "same"], rows)


def costly_lines(_):
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        compare_with_perf(real_subjects(folder), folder, 40)
