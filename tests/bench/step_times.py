"""The time of an application's step: as a replayed chain, and with a changed kernel."""

import pathlib
import shlex
import statistics
import tempfile

import harness
from large_applications import SLOWEST_SECONDS, capture_openmm, spread_without_atomics
from measure import print_table


def capture_clblast(folder, *flags):
    harness.capture(folder, harness.PYTHON, "-B", harness.ROOT / "tests/apps/clblast_steps.py", flags=flags,
                    timeout=SLOWEST_SECONDS)


def step_row(name, capture, rounds):
    with tempfile.TemporaryDirectory() as scratch:
        folders = (pathlib.Path(scratch) / str(number) for number in range(1000))
        capture(plain := next(folders), "--snapshot", "none")
        step = harness.inspect("summary", plain)["step"]
        chains = []
        for _ in range(rounds):
            capture(folder := next(folders), *shlex.split(step["flags"]), "--snapshot", "chain")
            (result,) = harness.replay(folder, status=None, timeout=SLOWEST_SECONDS)["results"]
            chains.append(result["chain"])
    ratios = [chain["time"]["median_ns"] / chain["captured_ns"] for chain in chains]
    return [name, str(step["launches"]), f"{step['median_ns'] / 1e6:.1f} ms",
            f"{statistics.median(chain['captured_ns'] for chain in chains) / 1e6:.1f} ms",
            f"{statistics.median(chain['time']['median_ns'] for chain in chains) / 1e6:.1f} ms",
            f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]


def steps(options):
    print_table("One step as a chain, on PoCL 3.1",
                ["application", "launches", "a step, only timed", "captured, less the host", "replayed", "ratio"],
                (step_row(name, capture, options.rounds)
                 for name, capture in [("OpenMM", capture_openmm), ("CLBlast", capture_clblast)]))


def change(options):
    with tempfile.TemporaryDirectory() as scratch:
        folders = (pathlib.Path(scratch) / str(number) for number in range(1000))
        capture_openmm(first := next(folders))
        edit = spread_without_atomics(first, pathlib.Path(scratch) / "spread.cl")
        flags = {"before": [], "after": ["--replace", f"gridSpreadCharge={edit}", "--global", "gridSpreadCharge=1",
                                         "--local", "gridSpreadCharge=1"]}
        times = {(what, side): [] for what in ("`gridSpreadCharge`", "a step") for side in flags}
        for turn in range(options.rounds):
            for side in list(flags)[::-1 if turn % 2 else 1]:
                capture_openmm(folder := next(folders), "--snapshot", "none", *flags[side], arguments=["long"])
                summary = harness.inspect("summary", folder)
                times["a step", side].append(summary["step"]["median_ns"])
                times["`gridSpreadCharge`", side] += [kernel["median_ns"] for kernel in summary["kernels"]
                                                      if kernel["name"] == "gridSpreadCharge"]

    def row(what):
        ratios = [after / before for before, after in zip(times[what, "before"], times[what, "after"])]
        return [what, *(f"{statistics.median(times[what, side]) / 1e6:.2f} ms" for side in flags),
                f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]
    print_table("An edit inside OpenMM, on PoCL 3.1", ["", "before", "after", "ratio"],
                map(row, ["`gridSpreadCharge`", "a step"]))
