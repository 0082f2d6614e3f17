"""Plants faults in real kernels, and counts those that Oclgrind confirms and the sanitizer finds."""

import atexit
import collections
import functools
import itertools
import json
import pathlib
import random
import shutil
import sys
import tempfile

import harness
from large_applications import capture_darktable, capture_openmm
from measure import print_table
from mutations import Edit, Kernel, bare, is_operation, nodes_in, span_of

SECONDS_FOR_OCLGRIND = 3


def is_written_out(node):
    return "range" in node and node["range"]["begin"] and span_of(node)


def callee_of(node):
    return bare(node["inner"][0]).get("referencedDecl", {}).get("name") if node["kind"] == "CallExpr" else None


def plants_in_values(kernel, node):
    """The kind, the node to replace, and its new text."""
    parts = node.get("inner", [])
    if not all(map(is_written_out, parts)):
        return
    if node["kind"] == "ArraySubscriptExpr":
        for kind, index in ("an index off by one", "{} + 1"), ("an index off by one", "{} - 1"), \
                           ("an index that two share", "{} / 2"):
            yield kind, parts[1], index.format(kernel.of(parts[1]))
    if is_operation(node, "<", ">="):
        yield "a bound off by one", node, f"({kernel.of(parts[0])} {'<=' if node['opcode'] == '<' else '>'} " \
                                          f"{kernel.of(parts[1])})"
    if node["kind"] == "VarDecl" and node.get("init") and "const" not in node["type"]["qualType"]:
        yield "a dropped initial value", node, kernel.of(node)[1:].split("=")[0]


def plants_in_barriers(kernel, node):
    if callee_of(node) == "barrier":
        yield "a dropped barrier", node, "(void)0"
        yield "a barrier without its fence", node, "barrier(0)"
        yield "a barrier that some skip", node, f"(get_local_id(0) & 1 ? {kernel.of(node)} : (void)0)"


def plants_in(kernel, plants_at):
    by_kind = collections.defaultdict(list)
    for node in (node for function in kernel.reached for node in nodes_in(function)):
        if is_written_out(node):
            for kind, place, text in plants_at(kernel, node):
                by_kind[kind].append(Edit(kind, True, *span_of(place), text))
    generator = random.Random(kernel.text)
    for edits in by_kind.values():
        generator.shuffle(edits)
    return in_turns(by_kind.values())


def in_turns(lists):
    return [item for turn in itertools.zip_longest(*lists) for item in turn if item]


class Subject:
    def __init__(self, capture, name, launch):
        self.capture, self.name, self.launch = capture, name, launch
        (program,) = harness.inspect("source", capture, name, "--launch", launch)["programs"]
        source = harness.run(harness.tool("clinspect"), "source", capture, name, "--launch", launch, "--headers").stdout
        self.kernel = Kernel(name, source, program["options"])

    def replay(self, source, *flags, **variables):
        with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
            file.write(source)
            file.flush()
            return json.loads(harness.run(
                harness.tool("clreplay"), self.capture, "--json", "--no-bench", "--launches", self.launch, "--source",
                file.name, *flags, env={**harness.on("intel"), **variables}, status=None).stdout)

    def on_oclgrind(self, source, with_values):
        """Its complaint; "" if it has none; or None if it cannot run the launch."""
        (result,) = self.replay(source, "--device", "oclgrind", "--timeout", SECONDS_FOR_OCLGRIND,
                                OCLGRIND_DATA_RACES="1", OCLGRIND_BUILD_OPTIONS="-cl-opt-disable",
                                OCLGRIND_UNINITIALIZED=str(int(with_values)))["results"]
        if result["reason"].startswith("Oclgrind: "):
            return result["reason"]
        return "" if result["status"] in ("exact", "close", "mismatch", "unverified") else None

    def findings(self, source):
        return self.replay(source, "--sanitize", "--timeout", 5)["findings"]

    def plants(self, plants_at):
        """None where either tool has something to say of the original."""
        edits = plants_in(self.kernel, plants_at)
        if not edits or self.on_oclgrind(self.kernel.text, False) != "" or self.findings(self.kernel.text):
            return []
        has_clean_values = plants_at is plants_in_values and self.on_oclgrind(self.kernel.text, True) == ""
        return [(self, edit) for edit in edits if has_clean_values or "initial" not in edit.kind]


def subjects_in(capture):
    """Each kernel's last snapshot."""
    launches = [each for each in harness.inspect("launches", capture)["launches"] if each["snapshot"]]
    last = {each["kernel"]: each["launch"] for each in launches}
    return [Subject(capture, name, launch) for name, launch in last.items()]


def count_planted(subjects, plants_at, wanted):
    counts = collections.defaultdict(collections.Counter)
    kernels = set()
    for subject, edit in in_turns([subject.plants(plants_at) for subject in subjects]):
        source = subject.kernel.edited(edit)
        complaint = subject.on_oclgrind(source, "initial" in edit.kind)
        counts[edit.kind]["planted"] += 1
        if not complaint:
            continue
        is_found = bool(subject.findings(source))
        counts[edit.kind].update(confirmed=1, found=is_found)
        kernels.add(subject.name)
        if not is_found:
            print(f"missed in {subject.name}, launch {subject.launch}: {edit.kind}, {edit.text}; {complaint}",
                  file=sys.stderr, flush=True)
        if sum(count["confirmed"] for count in counts.values()) == wanted:
            break
    counts["all"] = sum(counts.values(), collections.Counter())
    print_table(f"Faults planted in {len(kernels)} kernels, on Intel's CPU driver",
                ["fault", "planted", "confirmed by Oclgrind", "of those, found"],
                [[kind, *(str(count[key]) for key in ("planted", "confirmed", "found"))]
                 for kind, count in counts.items()])


@functools.cache
def real_subjects():
    folder = pathlib.Path(tempfile.mkdtemp(prefix="clcapture-bench-"))
    atexit.register(shutil.rmtree, folder)
    capture_openmm(folder / "openmm")
    capture_darktable(folder / "darktable-run")
    harness.capture(folder / "opencv", "env", "OPENCV_OPENCL_DEVICE=:CPU:", harness.PYTHON, "-B",
                    harness.ROOT / "tests/apps/opencv_filters.py", flags=["--reject-binaries"])
    routines = ["xdot", "xnrm2", "xamax", "xgemv", "xger", "xtrsv"]
    for routine in routines:
        harness.capture(folder / routine, f"clblast_test_{routine}", "-q", flags=[], timeout=1800)
    return [each for name in ["openmm", "darktable-run", "opencv", *routines] for each in subjects_in(folder / name)]


def planted(_):
    count_planted(real_subjects(), plants_in_values, 200)
    count_planted(real_subjects(), plants_in_barriers, 30)
