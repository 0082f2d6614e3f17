"""The sanitizer finds each fault of faults.py at its line, and nothing in correct kernels."""

import pytest

import faults
import harness

MENDED = [f"{case}_mended" for case in faults.CASES]
# What a CPU's compiler makes of barriers differs most between drivers, and PoCL's builds are slow.
ON_POCL_TOO = ["no_barrier", "barrier_in_a_branch", "early_return", "uneven_loop", "uneven_loop_mended"]


def capture(folder, cases):
    runtime = harness.require(harness.DRIVERS_FOLDER / "intel-opencl-rt/lib/libstdc++.so.6")
    harness.capture(folder, "env", f"LD_PRELOAD={runtime}", harness.PYTHON, "-B", faults.__file__, *cases,
                    env={**harness.on("intel"), "PYOPENCL_CTX": "0"})
    return folder


def findings_by_case(report):
    found = {row["kernel"].removeprefix("k_"): [] for row in report["results"]}
    for each in report["findings"]:
        found[each["kernel"].removeprefix("k_")].append(each)
    return found


def as_expected(finding):
    return (finding["kind"], finding.get("variable"), finding["line"],
            finding["other_line"] if finding["kind"] == "race" else None)


def assert_right(folder, driver):
    report = harness.replay(folder, "--sanitize", env=harness.on(driver), status=None, timeout=1800)
    assert report["unchecked"] == []
    found = findings_by_case(report)
    assert {case: [as_expected(each) for each in findings] for case, findings in found.items()} == {
        case: faults.expected_in(case) for case in found}
    return report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return assert_right(capture(tmp_path_factory.mktemp("faults") / "capture", faults.CASES), "intel")


@pytest.mark.parametrize("case, count, work_items, words", [
    ("past_the_end", 1, [63], "read of in[64], past the end of its 64 elements"),
    ("before_the_start", 1, [0], "in[-1], before the start"),
    ("in_a_macro", 32, range(32, 64), "past the end"),
    ("local_row", 12, range(64), "tile[][4], outside its 4 elements"),
    ("misaligned", 64, range(64), "at byte 4, through a pointer that must be aligned to 8 bytes"),
    ("read_only", 64, range(64), "CL_MEM_READ_ONLY"),
    ("write_only", 64, range(64), "CL_MEM_WRITE_ONLY"),
    ("vstore", 1, [21], "out[63] (12 bytes at once)"),
    ("pixel_write", 1, [7], "x = 8, outside its width of 8"),
    ("wrong_fence", 64, range(64), "lacks CLK_GLOBAL_MEM_FENCE"),
    ("between_groups", 64, range(64), "in different work-groups"),
    ("lanes_of_a_vector", 1, [0], "by work-item 0 and read at line 5 by work-item 1"),
    ("early_return", None, range(48, 60), "reaches this barrier once"),
    ("one_path", 4, [0, 16, 32, 48], "x is read before anything wrote it"),
    ("element", 16, range(3, 64, 4), "own[3] is read before anything wrote it, and is used as a condition"),
    ("long_sum", 40, range(64), "9223372036854775802 + 6 does not fit in long"),
    ("remainder", 1, [0], "64 % 0 divides by zero")])
def test_a_finding_says_what_happened(report, case, count, work_items, words):
    [finding] = findings_by_case(report)[case]
    assert words in finding["message"]
    assert finding["work_item"][0] in work_items
    assert count in (None, finding["count"])
    assert (finding["severity"], report["exit_status"]) == ("fault", 1)
    with open(finding["file"]) as file:
        assert file.readlines()[finding["line"] - 1].strip() == finding["source"]


@pytest.mark.parametrize("cases", [faults.CORRECT, MENDED], ids=["written", "mended"])
def test_correct_kernels_have_no_finding(tmp_path, cases):
    report = assert_right(capture(tmp_path / "capture", cases), "intel")
    assert len(report["results"]) == len(cases)


def test_barriers_on_pocl(tmp_path):
    assert_right(capture(tmp_path / "capture", ON_POCL_TOO), "pocl")


@harness.full_only
@pytest.mark.parametrize("driver", ["pocl", "pocl7"])
def test_every_case_on_another_driver(tmp_path, driver):
    assert_right(capture(tmp_path / "capture", [*faults.CASES, *faults.CORRECT, *MENDED]), driver)
