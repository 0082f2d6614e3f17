"""Compares the costliest line of --lines with that of Linux's perf, for real kernels on PoCL 7."""

import collections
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


def lines_at(library, offsets):
    """For each offset, the innermost line that is of the kernel's own source."""
    text = subprocess.run([f"llvm-addr2line-{harness.LLVM}", "-a", "-i", "-e", library], input="\n".join(offsets),
                          capture_output=True, text=True).stdout
    found = [re.search(r"\bkernel\.cl:(\d+)", part) for part in re.split(r"^0x\w+$", text, flags=re.M)[1:]]
    return {offset: int(line[1]) for offset, line in zip(offsets, found) if line}


class Library:
    """PoCL's libraries cannot be unwound, so a built-in function's samples go to its calls, by how often they run."""

    def __init__(self, path, runs):
        self.runs, self.function_at, self.calls = runs, {}, collections.defaultdict(list)
        for line in harness.run("objdump", "-d", "--no-show-raw-insn", path).stdout.splitlines():
            if start := re.match(r"0*(\w+) <.*>:", line):
                function = start[1]
            elif instruction := re.match(r" *(\w+):\t(?:(?:call|jmp) +(\w+) <[^+]*>)?", line):
                self.function_at[instruction[1]] = function
                self.calls[instruction[2]].append(instruction[1])
        self.lines = lines_at(path, list(self.function_at))

    def weights(self, offset):
        if offset in self.lines:
            return collections.Counter({self.lines[offset]: self.runs.get(self.lines[offset], 0)})
        function = self.function_at.get(offset, "")
        return sum((self.weights(call) for call in self.calls[function] if self.function_at[call] != function),
                   collections.Counter())


def sampled_lines(subject, source, folder, repeats, runs):
    """The samples of each line, and those of no line as 0. The original takes turns with it, and has no lines."""
    data = folder / "perf.data"
    harness.run("perf", "record", "-q", "-e", "cpu-clock", "-F", 3000, "--call-graph", "dwarf,512", "-o", data,
                harness.tool("clreplay"), subject.capture, "--launches", subject.launch, "--source", source,
                "--options=-g", "--repeat", repeats, env=harness.on(DRIVER), status=None, timeout=900)
    frames = collections.Counter(
        re.search(r"(\w+) \((\S*/pocl/\S*\.so)\)|$", sample).groups() for sample in
        harness.run("perf", "script", "-i", data, "-F", "ip,dso", "--no-inline").stdout.split("\n\n"))
    paths = collections.Counter(path for _, path in frames.elements() if path)
    libraries = {path: Library(path, runs) for path, _ in paths.most_common(2)}
    samples = collections.Counter()
    for (offset, path), count in frames.items():
        if path in libraries and libraries[path].lines:
            # A return address is given less one.
            start = next(f"{at:x}" for at in range(int(offset, 16), 0, -1) if f"{at:x}" in libraries[path].function_at)
            weights = +libraries[path].weights(start) or collections.Counter({0: 1})
            samples.update({line: count * weight / weights.total() for line, weight in weights.items()})
    return samples


def row_of(subject, folder):
    source = folder / "kernel.cl"
    source.write_text(subject.kernel.text)
    report = harness.replay(subject.capture, "--launches", subject.launch, "--source", source, "--lines", "--no-bench",
                            env=harness.on(DRIVER), status=None)
    rows = [row for row in report.get("lines", []) if row["version"] == "changed" and row["runs"]]
    # Any tool is right about a kernel of a few lines, and a short launch is mostly the driver's.
    if len(rows) < 8 or report["profiles"][-1]["time_ns"] < 15e3:
        return None
    repeats = int(min(max(2e8 / report["profiles"][-1]["time_ns"], 3), 5000))
    samples = sampled_lines(subject, source, folder, repeats, {row["line"]: row["runs"] for row in rows})
    unplaced = samples.pop(0, 0)
    if samples.total() < max(FEWEST_SAMPLES, unplaced):
        return None
    (line, most), = samples.most_common(1)
    named = rows[0]["line"]
    # Two lines that do the same differ by chance.
    verdict = "yes" if named == line else "tie" if samples[named] >= 0.85 * most else "no"
    return [subject.name, str(len(rows)), f"{named} ({rows[0]['share']:.0%})", f"{line} ({most / samples.total():.0%})",
            f"{samples[named] / samples.total():.0%}", verdict]


def compare_with_perf(subjects, folder, wanted):
    rows = []
    for subject in subjects:
        rows += filter(None, [len(rows) < wanted and row_of(subject, folder)])
    verdicts = collections.Counter(row[-1] for row in rows)
    print_table(f"The costliest line is first for {verdicts['yes']} of {len(rows)} kernels, and {verdicts['tie']} tie",
                ["kernel", "lines", "--lines", "perf", "perf for the named line", "same"], rows)


def costly_lines(_):
    with tempfile.TemporaryDirectory() as scratch:
        compare_with_perf(real_subjects(), pathlib.Path(scratch), 40)
