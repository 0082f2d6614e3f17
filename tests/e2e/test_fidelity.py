"""Each case of tests/apps/fidelity runs unchanged under capture, and replays to what the host worked out."""

import re

import pytest

import fidelity
import harness

CASES = fidelity.case_names()

# What runs by default: all on PoCL 3.1, and elsewhere what it lacks and a few more. --full runs the rest.
EVERYWHERE = ["memory.sub_buffer_and_parent", "event.gate_opened_by_same_thread", "invisible.queues"]
USUAL = {
    "pocl": ["*"],
    "pocl7": [*EVERYWHERE, "spirv.extension", "usm.list_named*", "command_buffer.[kg]*", "program.vendor*",
              "vendor.device_address*"],
    "intel": [*EVERYWHERE, "spirv.*", "usm.*", "svm.system*", "command_buffer.*", "honest.*",
              "image.2d_over*", "image.over_image", "event.callback*", "invisible.gated_event", "vendor.variable*",
              "callback.context*", "preprocessor.escaped*"],
    "gpu_like": [*EVERYWHERE, "vendor.[hilnpu]*", "unknown.*", "callback.due*", "event.gate_in*", "between.*map*"],
    "gpu_like_intel": ["image.2d_over*"],
    "oclgrind": [*EVERYWHERE, "image.2d"],
    "rusticl": [*EVERYWHERE, "image.2d"],
}
USUAL_THROUGH_ICD = {
    "pocl": [*EVERYWHERE, "command_buffer.kernels*", "*.platforms", "lifetime.static*"],
    "pocl7": ["invisible.queues"],
    "intel": ["invisible.queues", "usm.device_interior", "spirv.extension"],
    "oclgrind": ["invisible.queues"],
    "rusticl": ["invisible.queues"],
    "gpu_like": ["unknown.setter", "callback.due*"],
}
USUAL_PRELOADED = {driver: USUAL_THROUGH_ICD[driver] for driver in ("pocl", "intel")}
USUAL_ELSEWHERE = {
    ("pocl", "intel"): ["memory.overlapping*", "image.3d", "image.samplers", "svm.list*", "*search_path",
                        "program.link*", "binary.built_here", "argument.values*", "command_buffer.kernels*",
                        "*escaped_or_not"],
    ("pocl", "oclgrind"): ["memory.overlapping*", "image.1d_over_buffer", "program.header_path*"],
    ("pocl7", "pocl"): ["program.vendor_option", "vendor.device_address*"],
    ("intel", "pocl7"): ["spirv.specialization_constants", "usm.list_by_indirect_access", "preprocessor.esc*"],
}

# On another driver, these are skipped with a reason that matches. All else must replay as it does at home.
CANNOT_TRAVEL = {
    "pocl": {"spirv.*": "SPIR-V", "usm.*": "USM|unified"},
    "pocl7": {"image.2d_over_buffer": "image", "image.over_image": "image", "vendor.variable*": "OpenCL C 2.0"},
    "intel": {},
    "oclgrind": {"svm.*": "SVM"},
}
# These are tied to their driver. The tests further down cover what they give elsewhere.
STAYS_HOME = ["binary.from_cache", "honest.*", "image.every_*"]


def usual_or_full(case, usual, *more):
    return pytest.param(case, *more, marks=[] if fidelity.matches(case, usual) else harness.full_only)


def matrix(usual):
    return [usual_or_full(case, patterns, driver) for driver, patterns in usual.items() for case in CASES]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Captures a case on a driver, once for all the tests here."""
    recordings = {}

    def get(case, driver="pocl"):
        if (case, driver) not in recordings:
            recordings[case, driver] = fidelity.record_case(tmp_path_factory.mktemp(driver), case, driver)
        return recordings[case, driver]
    return get


def assert_all_skipped(recording, driver, reason):
    for result in fidelity.replay(recording, driver).values():
        assert result["status"] == "skipped", fidelity.describe(result)
        assert re.search(reason, result["reason"])


@pytest.mark.parametrize("case, driver", matrix(USUAL))
def test_case(recorded, case, driver):
    fidelity.verify(recorded(case, driver), driver)


@pytest.mark.parametrize("case, driver", matrix(USUAL_THROUGH_ICD))
def test_case_through_the_icd_door(tmp_path, case, driver):
    fidelity.verify(fidelity.record_case(tmp_path, case, driver, door="icd"), driver)


@pytest.mark.parametrize("case, driver", matrix(USUAL_PRELOADED))
def test_case_through_the_preload_door(tmp_path, case, driver):
    fidelity.verify(fidelity.record_case(tmp_path, case, driver, door="preload"), driver)


@pytest.mark.parametrize("case, source, target", [
    usual_or_full(case, patterns, *pair)
    for pair, patterns in USUAL_ELSEWHERE.items()
    for case in CASES if not fidelity.matches(case, STAYS_HOME)])
def test_case_on_another_driver(recorded, case, source, target):
    recording = recorded(case, source)
    reasons = [why for pattern, why in CANNOT_TRAVEL[target].items() if fidelity.matches(case, [pattern])]
    if not reasons:
        return fidelity.verify(recording, target)
    expectations = recording.expectations()
    for launch, result in fidelity.replay(recording, target).items():
        if result["status"] == "skipped":
            assert re.search(reasons[0], result["reason"]), fidelity.describe(result)
        else:
            fidelity.check_launch(launch, expectations[launch], result)


@pytest.mark.parametrize("case, source, target, feature", [
    ("argument.double_precision", "pocl", "rusticl", "fp64|double"),
    ("svm.list_in_one_allocation", "pocl", "oclgrind", "SVM"),
    ("spirv.core", "intel", "pocl", "SPIR-V"),
    ("binary.from_cache", "pocl", "intel", "--reject-binaries"),
])
def test_what_a_device_lacks_is_skipped_by_name(recorded, case, source, target, feature):
    assert_all_skipped(recorded(case, source), target, feature)


@pytest.mark.parametrize("case", ["program.source_in_pieces", "program.any_encoding"])
def test_source_is_kept_byte_for_byte(recorded, case):
    recording = recorded(case)
    kept = [file.read_bytes() for file in (recording.capture / "programs").glob("*.cl")]
    assert (recording.expected / "source.cl").read_bytes() in kept


def test_a_cached_binary_points_to_the_flag_that_makes_it_portable(recorded, tmp_path):
    assert "--reject-binaries" in recorded("binary.from_cache").stderr
    assert "--reject-binaries" not in recorded("binary.built_here").stderr
    from_source = fidelity.record_case(tmp_path, "binary.from_cache", "pocl", flags=["--reject-binaries"])
    fidelity.verify(from_source, "intel")


@pytest.mark.parametrize("source", ["oclgrind", "pocl7"])
def test_options_are_read_as_their_driver_did(recorded, source):
    fidelity.verify(recorded("preprocessor.escaped_or_not", source), "intel")


def test_a_vendor_option_is_dropped_with_a_note(recorded):
    capture = recorded("program.vendor_option", "pocl7").capture
    done = harness.run(harness.tool("clreplay"), capture, "--no-bench", env=harness.on("intel"))
    assert "-cl-intel-no-prera-scheduling" in done.stdout + done.stderr


@pytest.mark.parametrize("case, driver, word", [
    ("honest.pipe", "intel", "pipe"),
    ("honest.device_side_enqueue", "intel", "enqueue|device.* queue"),
    ("honest.program_scope_variable", "intel", "program-scope"),
    ("svm.system_pointer", "intel", "SVM"),
    ("honest.native_kernel", "pocl", "native"),
    ("honest.built_in_kernel", "pocl", "built-in"),
    ("honest.graphics_interop", "pocl", "graphics|GL"),
])
def test_what_cannot_be_made_whole_is_flagged_at_capture(recorded, case, driver, word):
    recording = recorded(case, driver)
    assert re.search(word, recording.stderr.replace(str(recording.capture.parent), "")), recording.stderr


@pytest.mark.parametrize("drift, status", [("FLOAT_DRIFT", "close"), ("INTEGER_DRIFT", "mismatch")])
def test_types_behind_typedefs_decide_the_comparison(recorded, drift, status):
    results = fidelity.replay(recorded("argument.typedefs_and_structs"), "pocl", f"--options=-D{drift}=1")
    assert results[0]["status"] == status, fidelity.describe(results[0])


def test_show_prints_struct_fields_by_name(recorded):
    capture = recorded("argument.typedefs_and_structs").capture
    shown = harness.run(harness.tool("clinspect"), "show", capture, 0).stdout
    assert re.search(r"mass\W+0\.5\b.*charge\W+17\b", shown), shown
