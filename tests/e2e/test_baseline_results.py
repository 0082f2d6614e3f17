"""A baseline says what a new build should compute, as well as how fast."""

import json

import pytest

import harness
from judges import capture_script
from replay_support import clreplay

SOURCE = """
kernel void first(global const float* x, global float* y) { int i = get_global_id(0); y[i] = x[i] * 3 + 1; }
kernel void second(global const float* y, global float* z) { int i = get_global_id(0); z[i] = sqrt(y[i]); }
"""
# The outputs are larger than what is written, and hold something else in each run, as fresh memory may.
SCRIPT = """
x = upload(numpy.random.default_rng(int(sys.argv[2])).random(64, "float32"))
y, z = (cl.Buffer(context, 0, 512) for _ in range(2))
if sys.argv[3:]:
    cl.enqueue_copy(queue, z, numpy.full(128, float(sys.argv[3]), "float32"))
cl.enqueue_fill_buffer(queue, y, numpy.float32(0), 0, 512)
cl.Kernel(program, "first")(queue, (64,), (16,), x, y)
cl.Kernel(program, "second")(queue, (64,), (16,), y, z)
"""
ROUNDING = "x[i] * 3 + 1", "3 * (x[i] + 1 / 3.f)"
NANS = "sqrt(y[i])", "sqrt(y[i] - 9)"
FEW = "--repeat", 1


@pytest.fixture(scope="module", name="build")
def build_fixture(tmp_path_factory):
    made = {}

    def build(mode, *edits, arguments=(1,)):
        source = SOURCE
        for old, new in edits:
            source = source.replace(old, new)
        key = mode, source, arguments
        if key not in made:
            made[key] = capture_script(tmp_path_factory.mktemp("build") / "capture", source, SCRIPT, *arguments,
                                       flags=["--snapshot", mode])
        return made[key]
    return build


def results(capture, baseline, status):
    return harness.replay(capture, "--baseline", baseline, *FEW, status=status)["results"]


def as_report(capture):
    report = capture.with_suffix(".json")
    report.write_text(clreplay(capture, "--json", *FEW).stdout)
    return report


@pytest.mark.parametrize("mode", ["all", "chain"])
@pytest.mark.parametrize("kept_as", [lambda capture: capture, as_report], ids=["capture", "report"])
def test_new_nans_fail_and_other_rounding_passes(build, mode, kept_as):
    baseline = kept_as(build(mode))
    wrong = results(build(mode, NANS), baseline, 1)[-1]
    assert wrong["status"] == "mismatch" and "baseline" in wrong["reason"] and "nan" in wrong["reason"].lower()
    assert results(build(mode, ROUNDING), baseline, 0)[0]["compared_with_baseline"]


def test_neither_rounding_upstream_nor_what_an_output_held_hides_a_fault(build):
    wrong = build("all", ROUNDING, ("sqrt(y[i])", "sqrt(y[i]) * 1.01f"), arguments=(1, 9))
    first, second = results(wrong, build("all"), 1)
    assert (first["status"], second["status"]) == ("exact", "mismatch")
    (difference,) = second["differences"]
    assert float(difference["actual"]) == pytest.approx(1.01 * float(difference["expected"]))
    assert difference["differing"] == 64
    assert "wrong result" in clreplay(wrong, "--baseline", build("all"), *FEW, status=1).stdout
    # A report cannot measure rounding.
    slight = build("all", ("x[i] * 3", "x[i] * 3.01f"))
    assert results(slight, as_report(build("all")), 3)[0]["status"] == "unverified"


def test_other_inputs_fail_nothing_and_are_counted(build):
    other = build("all", ("x[i] * 3", "x[i] * 4"), arguments=(2,))
    assert "1 of 2 results compared" in clreplay(other, "--baseline", build("all"), *FEW).stdout


def test_a_slowdown_that_the_machine_may_explain_is_unverified(build, tmp_path):
    report = harness.replay(build("all"), "--kernel", "first", "--repeat", 6)
    (row,) = report["benchmarks"]

    def gate(kernel_share, machine_share, status):
        earlier = {**row, "yardstick_ns": row["yardstick_ns"] * machine_share, "load": 0,
                   **{key: max(1, int(row[key] * kernel_share)) for key in ("median_ns", "ci_low_ns", "ci_high_ns")}}
        (tmp_path / "earlier.json").write_text(json.dumps({**report, "benchmarks": [earlier]}))
        return harness.replay(build("all"), "--kernel", "first", "--repeat", 6, "--baseline", tmp_path / "earlier.json",
                              "--max-slowdown", 10, status=status)

    assert gate(1e-3, 1, 1)["benchmarks"][0]["too_slow"]
    undecided = gate(1e-3, 1e-6, 3)
    assert undecided["results"][0]["status"] == "unverified" and "too_slow" not in undecided["benchmarks"][0]
