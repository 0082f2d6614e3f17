"""In real applications the sanitizer checks every launch, and finds their known faults and no other."""

import dataclasses

import pytest

import harness
from large_applications import APPS, SLOWEST_SECONDS, capture_darktable, capture_openmm, capture_sycl
from test_applications import APPLICATIONS, User

pytestmark = harness.full_only

# It would otherwise tune its matrix product first, for minutes.
LEELA_TUNING = harness.PYOPENCL + """
device = cl.get_platforms()[0].get_devices()[0]
print("1;XgemmBatched;8;25;8;36; -DKWG=16 -DKWI=2 -DMDIMA=8 -DMDIMC=8 -DMWG=16 -DNDIMB=8 -DNDIMC=8 -DNWG=16 -DSA=1 "
      "-DSB=1 -DSTRM=0 -DSTRN=0 -DVWM=2 -DVWN=2;"
      f"OpenCL: {device.vendor} {device.name} @ {device.max_clock_frequency}MHz")
"""


def faults_in(folder, driver="intel"):
    report = harness.replay(folder, "--sanitize", env=harness.on(driver), status=None, timeout=SLOWEST_SECONDS)
    assert report["unchecked"] == [] and report["results"]
    return {(each.get("kernel"), each["kind"], each.get("variable")) for each in report["findings"]
            if each["severity"] == "fault"}


@pytest.mark.parametrize("name, known", [
    ("clblast", set()), ("opencv", set()), ("ffmpeg", set()),
    # Its scan passes results through global memory, behind a barrier that fences only local memory.
    ("pyopencl", {("scan_lev1", "race", "psc_partial_scan_buffer")}),
    # It creates these with CL_MEM_READ_ONLY.
    ("hashcat", {("gpu_bzero", "bad_access", "buf"), ("r_markov", "bad_access", "pws_buf_r")})])
def test_application(tmp_path, name, known):
    User(APPLICATIONS[name], tmp_path / "home").capture(tmp_path / "c", "--reject-binaries")
    assert faults_in(tmp_path / "c") == known


def test_darktable(tmp_path):
    capture_darktable(tmp_path / "c")
    assert faults_in(tmp_path / "c") == set()


@pytest.mark.parametrize("snapshot", ["auto", "chain"])
def test_openmm_compares_its_first_positions_with_a_buffer_that_nothing_wrote(tmp_path, snapshot):
    capture_openmm(tmp_path / "c", "--snapshot", snapshot)
    assert faults_in(tmp_path / "c") == {("sortBoxData", "uninitialized", "oldPositions")}


def test_leela_zero_lacks_a_barrier(tmp_path):
    home = tmp_path / ".local/share/leela-zero"
    home.mkdir(parents=True)
    (home / "leelaz_opencl_tuning").write_text(harness.run(harness.PYTHON, "-c", LEELA_TUNING).stdout)
    harness.run(harness.PYTHON, "-B", APPS / "go_network.py", home / "best-network")
    harness.capture(tmp_path / "c", *"/usr/games/leelaz -g -v 1 -t 1 --gpu 0 --noponder --precision single".split(),
                    "--batchsize", 1, input="genmove b\nquit\n", env={**harness.on("pocl"), "HOME": str(tmp_path)})
    assert faults_in(tmp_path / "c") == {("convolve1", "race", "row_buff")}


@pytest.mark.parametrize("name", [*APPLICATIONS, "openmm", "darktable", "sycl"])
def test_the_hosts_calls_have_no_fault(tmp_path, name):
    if name in APPLICATIONS:
        User(dataclasses.replace(APPLICATIONS[name], snapshots="none"), tmp_path / "home").capture(tmp_path / "c",
                                                                                                   "--sanitize")
    else:
        capture = {"openmm": capture_openmm, "darktable": capture_darktable, "sycl": capture_sycl}[name]
        capture(tmp_path / "c", "--sanitize", "--snapshot", "none")
    report = harness.replay(tmp_path / "c", "--sanitize", env=harness.on("pocl"))
    assert report["host_commands"] > 10
    assert report["findings"] == []
