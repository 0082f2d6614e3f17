"""Measures how often the comparison is wrong. docs/reference/measurements.md explains the method."""

import collections
import concurrent.futures
import dataclasses
import itertools
import json
import os
import pathlib
import random
import sys
import tempfile

import harness
from judge_fields import measure_fields
from large_applications import capture_darktable, capture_openmm
from measure import print_table
from mutations import Kernel

WANTED = {True: 100, False: 50}  # faults, and edits of rounding
# Its result has no fixed order, so a dump cannot show whether an edit changed it.
LEFT_OUT = {"findBlocksWithInteractions"}


@dataclasses.dataclass
class Subject:
    capture: pathlib.Path
    name: str
    launch: int
    kernel: Kernel = None
    dump: dict = None

    def replay(self, source):
        """The result, with no flag that bears on the verdict, and the memory after it."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = pathlib.Path(scratch)
            (folder / "edit.cl").write_text(source)
            done = harness.run(harness.tool("clreplay"), self.capture, "--json", "--no-bench",
                               "--launches", self.launch, "--timeout", 10, "--source", folder / "edit.cl",
                               "--dump", folder, env=harness.on("intel"), status=None)
            (result,) = json.loads(done.stdout)["results"]
            return result, {file.name: file.read_bytes() for file in folder.glob("*/arg*.bin")}


def prepared(subject):
    """None unless the kernel is exact before any edit."""
    (program,) = harness.inspect("source", subject.capture, subject.name, "--launch", subject.launch)["programs"]
    source = harness.run(harness.tool("clinspect"), "source", subject.capture, subject.name, "--launch", subject.launch,
                         "--headers").stdout
    subject.kernel = Kernel(subject.name, source, program["options"])
    result, subject.dump = subject.replay(subject.kernel.text)
    return subject if result["status"] == "exact" else None


def subjects_in(capture):
    """Each kernel's last snapshot."""
    launches = [each for each in harness.inspect("launches", capture)["launches"] if each["snapshot"]]
    last = {(each["kernel"], each["program"]): each["launch"] for each in launches if each["kernel"] not in LEFT_OUT}
    return [Subject(capture, name, launch) for (name, _), launch in last.items()]


def candidates(subjects, is_fault):
    """Kernels take turns, and so do the kinds of edit within each."""
    def in_turns(lists):
        return [item for turn in itertools.zip_longest(*lists) for item in turn if item]

    def of(subject):
        by_kind = collections.defaultdict(list)
        for edit in subject.kernel.edits():
            if edit.is_fault == is_fault:
                by_kind[edit.kind].append((subject, edit))
        kinds = shuffle.sample(list(by_kind.values()), len(by_kind))
        return in_turns(shuffle.sample(edits, len(edits)) for edits in kinds)
    shuffle = random.Random(1)
    return in_turns(map(of, subjects))


def tried(candidate):
    """None unless the edit runs, and changes some byte."""
    subject, edit = candidate
    result, dump = subject.replay(subject.kernel.edited(edit))
    return (subject, edit, result) if dump and dump != subject.dump else None


def trials(pool, subjects, is_fault):
    waiting = candidates(subjects, is_fault)
    found = []
    while waiting and len(found) < WANTED[is_fault]:
        batch = min(20, WANTED[is_fault] - len(found) + 1)
        found += filter(None, pool.map(tried, waiting[:batch]))
        del waiting[:batch]
        print(f"{len(found)} of {WANTED[is_fault]}", file=sys.stderr, flush=True)
    return found[:WANTED[is_fault]]


def is_misjudged(edit, result):
    return (result["status"] in ("exact", "close")) == edit.is_fault


def report(found):
    by_kind = collections.defaultdict(list)
    for subject, edit, result in found:
        by_kind[edit.is_fault, edit.kind].append((subject.name, is_misjudged(edit, result)))
    print_table(f"The judge, on {len({subject.name for subject, _, _ in found})} kernels",
                ["edit", "truth", "edits", "kernels", "misjudged"],
                ([kind, "fault" if is_fault else "rounding", str(len(rows)), str(len(dict(rows))),
                  str(sum(wrong for _, wrong in rows))] for (is_fault, kind), rows in sorted(by_kind.items())[::-1]))
    for subject, edit, result in found:
        if is_misjudged(edit, result):
            was = " ".join(subject.kernel.text[edit.begin:edit.end].split())
            print(f"\n- {subject.name}, {edit.kind}: `{was}` as `{' '.join(edit.text.split())}`: {result['reason']}")


def measure_captures(captures):
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        every = [each for capture in captures for each in subjects_in(capture)]
        subjects = list(filter(None, pool.map(prepared, every)))
        report(trials(pool, subjects, False) + trials(pool, subjects, True))


def judge(_):
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        measure_fields(pool)
    with tempfile.TemporaryDirectory() as scratch:
        water, picture = pathlib.Path(scratch, "water"), pathlib.Path(scratch, "picture")
        capture_openmm(water, driver="intel")
        capture_darktable(picture)
        measure_captures([water, picture])
