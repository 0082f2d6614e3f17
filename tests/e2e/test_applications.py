"""Real applications give their native output under capture, and their snapshots verify.

With pytest's -rP, the tests print the figures of docs/reference/measurements.md.
"""

import collections
import dataclasses
import os
import pathlib
import re

import pytest

import harness

SCRIPTS = harness.ROOT / "tests/apps"
PIGLIT = pathlib.Path("/usr/lib/x86_64-linux-gnu/piglit")
SLOWEST_RUN_SECONDS = 1800


@dataclasses.dataclass
class Application:
    command: list
    launches: int
    variables: dict = dataclasses.field(default_factory=dict)
    caches_binaries: bool = False
    snapshots: str = "all"
    varying: str = ""  # a pattern for what differs from one native run to the next


APPLICATIONS = {
    "clpeak": Application(["clpeak", "--kernel-latency"], 20002, snapshots="auto", varying=r"[\d.]+ us"),
    "clblast": Application(["clblast_test_xdot", "-q"], 144),
    "pyopencl": Application([harness.PYTHON, "-B", SCRIPTS / "pyopencl_arrays.py"], 11, {"PYOPENCL_CTX": "0"},
                            caches_binaries=True),
    "opencv": Application([harness.PYTHON, "-B", SCRIPTS / "opencv_filters.py"], 10,
                          {"OPENCV_OPENCL_DEVICE": ":CPU:"}, caches_binaries=True),
    "piglit": Application([PIGLIT / "bin/cl-program-tester", PIGLIT / "tests/cl/program/execute/sampler.cl"],
                          3),
    "ffmpeg": Application(
        "ffmpeg -nostdin -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc=s=320x240:r=5 "
        "-frames:v 2 -vf format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,transpose_opencl,hwdownload,"
        "format=yuv420p -f framemd5 -".split(), 24),
    "hashcat": Application(
        "hashcat -m 0 -a 3 -D 1 --force -O --potfile-disable --restore-disable --logfile-disable --quiet "
        "-n 1 -u 1 8743b52063cd84097a65d1633f5c74f5 hashca?l".split(), 28, caches_binaries=True),
}


class User:
    """Runs an application from a home folder of its own, which starts with no caches."""

    def __init__(self, application, home, cold_driver=False):
        self.application = application
        self.home = home
        home.mkdir()
        self.env = {**harness.on("pocl"), **application.variables, "HOME": str(home),
                    "XDG_CACHE_HOME": str(home), "XDG_DATA_HOME": str(home),
                    "POCL_CACHE_DIR": str(home / "pocl" if cold_driver else usual_pocl_cache())}

    def steady_output(self, done):
        return re.sub(self.application.varying, "", done.stdout)

    def run(self):
        return self.steady_output(harness.run(*self.application.command, env=self.env, cwd=self.home,
                                              timeout=SLOWEST_RUN_SECONDS))

    def capture(self, folder, *flags):
        return self.steady_output(harness.capture(
            folder, *self.application.command, flags=["--snapshot", self.application.snapshots, *flags],
            env=self.env, cwd=self.home, timeout=SLOWEST_RUN_SECONDS))


def usual_pocl_cache():
    caches = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache"))
    return os.environ.get("POCL_CACHE_DIR", caches / "pocl/kcache")


def program_kinds(folder):
    return {program["kind"] for program in harness.inspect("summary", folder)["programs"]}


def assert_verifies(folder, driver, statuses=("exact", "close")):
    results = harness.replay(folder, "--no-bench", env=harness.on(driver), status=None,
                             timeout=SLOWEST_RUN_SECONDS)["results"]
    print(folder.name, "on", driver, dict(collections.Counter(result["status"] for result in results)))
    assert len(results) == harness.inspect("summary", folder)["snapshots"]
    assert [result for result in results if result["status"] not in statuses] == []


def test_clblast_passes_and_replays_exactly(tmp_path):
    user = User(APPLICATIONS["clblast"], tmp_path / "home")
    assert user.capture(tmp_path / "capture") == user.run()
    assert harness.statuses(tmp_path / "capture") == ["exact"] * 144


def test_clpeak_fits_100_bytes_a_launch_and_verifies(tmp_path):
    folder = tmp_path / "capture"
    assert "Kernel launch latency" in harness.capture(folder, "clpeak", "--kernel-latency", flags=()).stdout
    assert harness.inspect("summary", folder)["launches"] == 20002
    [journal] = folder.glob("processes/*/journal")
    print("journal bytes a launch:", journal.stat().st_size / 20002)
    assert journal.stat().st_size <= 100 * 20002
    assert_verifies(folder, "pocl")


@pytest.mark.parametrize("door", ["layer", "icd"])
@pytest.mark.parametrize("sample, launches", [("vector_add", 1), ("matrix_multiply", 1), ("reduction", 7)])
def test_sample_verifies_on_other_drivers_after_a_move(tmp_path, sample, launches, door):
    harness.capture(tmp_path / "capture", harness.tool(sample), env=harness.on("pocl", door=door))
    moved = (tmp_path / "capture").rename(tmp_path / "somewhere else")
    for driver in ("oclgrind", "intel"):
        assert harness.statuses(moved, env=harness.on(driver)) == ["exact"] * launches


@pytest.mark.parametrize("name", ["opencv", pytest.param("pyopencl", marks=harness.full_only),
                                  pytest.param("hashcat", marks=harness.full_only)])
def test_rejecting_binaries_builds_from_source_and_leaves_the_cache_sound(tmp_path, name):
    user = User(APPLICATIONS[name], tmp_path / "home")
    native = user.run()
    assert user.capture(tmp_path / "rejecting", "--reject-binaries") == native
    assert "binary" not in program_kinds(tmp_path / "rejecting")
    assert_verifies(tmp_path / "rejecting", "intel")

    assert user.capture(tmp_path / "afterwards") == native
    assert "binary" in program_kinds(tmp_path / "afterwards"), "the application no longer uses its cache"
    assert_verifies(tmp_path / "afterwards", "pocl", ["exact"])


@harness.full_only
@pytest.mark.parametrize("name", APPLICATIONS)
def test_application_on_a_cold_and_a_warm_cache(tmp_path, name):
    application = APPLICATIONS[name]
    native = User(application, tmp_path / "native home").run()
    user = User(application, tmp_path / "home", cold_driver=True)
    for folder in (tmp_path / "cold", tmp_path / "warm"):
        assert user.capture(folder) == native
        assert harness.inspect("summary", folder)["launches"] == application.launches
        assert_verifies(folder, "pocl", ["exact"])
    assert ("binary" in program_kinds(tmp_path / "warm")) == application.caches_binaries
    assert_verifies(tmp_path / "cold", "intel")
