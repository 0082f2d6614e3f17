"""How close the time of a replayed chain comes to the application's own."""

import pathlib
import shlex
import statistics
import tempfile

import harness
from large_applications import SLOWEST_SECONDS, capture_openmm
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
