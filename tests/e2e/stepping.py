"""Captures the scenes of tests/apps/steps.py."""

import re

import numpy

import harness

SCRIPT = harness.ROOT / "tests/apps/steps.py"
SOURCE, DIFFUSE = (re.search(f'{name} = """(.*?)"""', SCRIPT.read_text(), re.DOTALL)[1]
                   for name in ("SOURCE", "DIFFUSE"))
CHAIN = ["--snapshot", "chain"]
ALL = ["--snapshot", "all"]


def command(scene, *words):
    return [harness.PYTHON, "-B", SCRIPT, scene, *words]


def on(driver="pocl"):
    # PyOpenCL loads the system's C++ library, which is too old for conda-forge's drivers.
    newer = harness.DRIVERS_FOLDER / "intel-opencl-rt/lib/libstdc++.so.6"
    return {**harness.on(driver), "LD_PRELOAD": "" if driver == "pocl" else str(newer), "PYOPENCL_NO_CACHE": "1"}


def capture(folder, flags, scene="simulate", *words, driver="pocl"):
    """Returns the summary at exit."""
    return harness.capture(folder, *command(scene, *words), flags=flags, env=on(driver)).stderr


def model(steps):
    """The state after each launch of wrap, as the scene "simulate" checks it."""
    state, pushes = numpy.arange(256, dtype="int32") + 2, numpy.zeros(256, "int32")
    for step in range(steps):
        pushes[16:48] = step + 1
        state[:-8] = (state + pushes + 7)[8:]
        yield state % 1000


def launches_of(*steps):
    return [2 + 3 * step + part for step in steps for part in range(3)]


def snapshotted(folder, *flags):
    return [each["launch"] for each in harness.replay(folder, "--no-bench", *flags)["results"]]


def only_chain(folder, *flags, **options):
    (result,) = harness.replay(folder, "--chain", "--no-bench", *flags, **options)["results"]
    return result
