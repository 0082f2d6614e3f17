"""Measures what the sanitizer costs, beside Oclgrind. docs/reference/measurements.md explains the method."""

import pathlib
import tempfile

import harness
from large_applications import capture_openmm
from measure import print_table

APPS = harness.ROOT / "tests/apps"
# Shorter launches are mostly the driver's own time.
LEAST_NS = 50_000
WITH_RACES = {"OCLGRIND_DATA_RACES": "1"}


def real_set(folder):
    commands = {"matrix_multiply": [harness.tool("matrix_multiply"), 128],
                "reduction": [harness.tool("reduction"), 250_000],
                "opencv": ["env", "OPENCV_OPENCL_DEVICE=:CPU:", harness.PYTHON, "-B", APPS / "opencv_filters.py"]}
    for name, command in commands.items():
        harness.capture(folder / name, *command, flags=["--reject-binaries"])
    capture_openmm(folder / "openmm")
    return [folder / name for name in [*commands, "openmm"]]


def longest_launches(capture):
    """Of each kernel that takes long enough."""
    rows = sorted(harness.replay(capture, "--repeat", 5, status=None, timeout=1800)["benchmarks"],
                  key=lambda row: row["min_ns"])
    return {row["kernel"]: row["launch"] for row in rows if row["min_ns"] >= LEAST_NS}.values()


def row_of(capture, launch, rounds):
    def replay(*flags, **options):
        return harness.replay(capture, "--launches", launch, *flags, status=None, timeout=1800, **options)

    plain = replay("--repeat", 25)["benchmarks"][0]
    # A change of an argument, though to the value that it has, has its bounds checked alone first.
    same = [f"--arg={each['name']}={each['value']}" for each in harness.inspect("show", capture, launch)["args"]
            if each["type"] in ("int", "uint")][:1]
    runs = [replay("--sanitize", *same)["results"][0]["sanitizer"] for _ in range(rounds)]
    checks, bounds = (min(run.get(key, 0) for run in runs) for key in ("kernel_ns", "bounds_ns"))
    simulated = replay("--device", "oclgrind", "--repeat", 1, env={**harness.on("pocl"), **WITH_RACES})["benchmarks"]
    return [plain["kernel"], f"{plain['min_ns'] / 1e6:.2f} ms", f"{checks / plain['min_ns']:.1f}x",
            f"{bounds / plain['min_ns']:.1f}x" if bounds else "-",
            f"{simulated[0]['min_ns'] / checks:,.0f}x" if simulated else "it stops",
            f"{runs[0]['shadow_bytes'] / runs[0]['reachable_bytes']:.1f}x"]


def sanitizer(options):
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row_of(capture, launch, options.rounds)
                for capture in real_set(pathlib.Path(scratch)) for launch in longest_launches(capture)]
    print_table("The sanitizer on PoCL 3.1, against the plain kernel",
                ["kernel", "plain", "all checks", "bounds alone", "faster than Oclgrind", "shadow"], rows)
