"""Measures what watching the host's calls costs. docs/reference/measurements.md explains the method."""

import pathlib
import tempfile

from harness import BUILD, ROOT, app, on, require, tool
from large_applications import OPENMM
from measure import in_turns, measure, median, print_table, ratio


def watching(folder="{}/capture"):
    """The variables of --sanitize, without snapshots or the check at the end."""
    return {"OPENCL_LAYERS": str(BUILD / "lib/libclcapture.so"), "CLCAPTURE_OUTPUT": str(folder),
            "CLCAPTURE_SANITIZE": "1", "CLCAPTURE_SNAPSHOT": "none"}


def cost_row(name, command, driver, rounds):
    env = on(driver)
    measure(command, {**env, **watching()})
    samples = in_turns({"native": (command, env), "watched": (command, {**env, **watching()})}, rounds)
    return [name, driver, f"{median(samples['native'], 'wall'):.2f} s",
            f"{ratio(samples['watched'], samples['native'], 'wall'):.2f}x"]


def growth_row(shape, rounds):
    with tempfile.TemporaryDirectory() as scratch:
        folders = {count: pathlib.Path(scratch, str(count)) for count in (100_000, 1_000_000)}
        for count, folder in folders.items():
            measure([app("host_calls"), shape, count, 1000], {**on("pocl"), **watching(folder)})
        few, many = in_turns({count: ([tool("clinspect"), folder], {}) for count, folder in folders.items()},
                             rounds).values()
    return [shape, f"{median(many, 'wall'):.1f} s, {median(many, 'peak'):.0f} MiB", f"{ratio(many, few, 'wall'):.1f}x",
            f"{ratio(many, few, 'peak'):.1f}x"]


def host(options):
    openmm = [require(OPENMM / "bin/python"), "-B", ROOT / "tests/apps/water_box.py", "long"]
    runs = [("`tiny`", [app("workloads"), "tiny"], driver)
            for driver in ("pocl", "intel")] + [("OpenMM", openmm, "pocl")]
    print_table("Watching the host's calls", ["application", "driver", "native", "watched"],
                (cost_row(*run, options.rounds) for run in runs))
    print_table("`clinspect` on a million commands in 1,000 queues",
                ["shape", "it takes", "time, against 100,000", "memory"],
                (growth_row(shape, options.rounds) for shape in ("ring", "pieces", "fan")))
