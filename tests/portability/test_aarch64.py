"""Cross-built, it captures and replays under qemu-user on Debian's arm64 PoCL, and trades captures with x86-64."""

import os
import shutil

import pytest

import fidelity
import harness
from systems import LONGEST_SECONDS, System, statuses_in

UNIT_TESTS = ["common_test", "format_test", "launch_test"]
CASES = ["memory.sub_buffer_and_parent", "argument.typedefs_and_structs", "program.headers_by_search_path", "image.2d",
         "svm.list_named_by_exec_info"]
CLCAPTURE, CLREPLAY, CLINSPECT = (f"/shared/build/bin/{name}" for name in ("clcapture", "clreplay", "clinspect"))


@pytest.fixture(scope="module")
def arm():
    system = System("arm64", harness.BUILD / "aarch64")
    build = system.shared / "build"
    harness.run("cmake", "--preset", "default", "-B", build, "--toolchain", harness.ROOT / "cmake/aarch64.cmake",
                f"-DCMAKE_SYSROOT={system.root}", cwd=harness.ROOT)
    harness.run("cmake", "--build", build, "--parallel", os.cpu_count(), "--target", "clcapture", "clreplay",
                "clinspect", "fidelity", *UNIT_TESTS, timeout=LONGEST_SECONDS)
    shutil.rmtree(system.shared / "work", ignore_errors=True)
    return system


def work_folder(arm, name):
    """As this machine sees it, and as the other does."""
    (arm.shared / "work" / name).mkdir(parents=True)
    return arm.shared / "work" / name, f"/shared/work/{name}"


@pytest.mark.parametrize("program", UNIT_TESTS)
def test_unit_tests(arm, program):
    assert "[  PASSED  ]" in arm.run(f"build/tests/{program}").stdout


def test_doctor(arm):
    assert arm.run("uname", "-m").stdout == "aarch64\n"
    lines = arm.run(CLCAPTURE, "doctor").stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("--via") and "works" in line] == ["layer", "preload"]


@pytest.mark.parametrize("case", CASES)
def test_its_capture_replays_there_and_on_x86_64(arm, case):
    here, there = work_folder(arm, f"from-{case}")
    arm.run("env", "-C", there, CLCAPTURE, "run", "--snapshot", "all", "/shared/build/tests/fidelity", case)
    assert statuses_in(arm.json(CLREPLAY, f"{there}/capture", "--no-bench")) == {"exact"}
    fidelity.verify(fidelity.Recording(here / "capture", here / "expected", ""), "pocl")


@pytest.mark.parametrize("case", CASES)
def test_a_capture_from_x86_64_replays_there(arm, case):
    here, there = work_folder(arm, f"to-{case}")
    recording = fidelity.record_case(here, case, "pocl")
    folder = f"{there}/{recording.capture.name}"
    assert statuses_in(arm.json(CLREPLAY, folder, "--no-bench", "--dump", f"{there}/dump")) == {"exact"}
    for launch, expectation in recording.expectations().items():
        assert expectation.arguments.items() <= fidelity.read_arguments(here / "dump" / str(launch)).items()
    assert arm.json(CLINSPECT, "launches", folder) == harness.inspect("launches", recording.capture)
