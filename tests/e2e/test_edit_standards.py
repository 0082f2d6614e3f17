"""An edit that gives the expected result can still be wrong: by what its outputs held, or on both devices alike."""

import pytest

import harness
from judges import capture_script
from replay_support import edited, only_result

# Every output starts as zeros. `sums` is added to, `taken` is read and then cleared, and the lower half of `both` is
# an input.
OUTPUTS = """typedef struct { float total; int last; } Tally;
kernel void k(global const float* x, global float* y, global int* flags, global float* sums, global int* taken,
              global float* both, global Tally* tally, global float* low) {
  int i = get_global_id(0);
  y[i] = 1e9f * x[i] * taken[i];
  flags[i] = x[i] > 0.5f;
  sums[i] += x[i];
  taken[i] = 0;
  both[64 + i] = both[i] * 2;
  tally[i].total += x[i];
  tally[i].last = i;
  low[i] = -x[i];
}"""
OUTPUTS_SCRIPT = """
x = random.random(64, "float32")
zeros = [upload(bytes(size)) for size in (256, 256, 256, 512, 256)]
kernel(queue, (64,), (16,), upload(x), *zeros[:3], upload(numpy.full(64, 3, "int32")),
       upload(numpy.concatenate([x, 0 * x])), *zeros[3:])
"""


@pytest.fixture(scope="module", name="outputs")
def outputs_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("outputs") / "capture", OUTPUTS, OUTPUTS_SCRIPT)


@pytest.mark.parametrize("argument, old, new", [
    ("y", "y[i] =", "y[i] +="),
    ("flags", "flags[i] = x[i] > 0.5f;", "if (x[i] > 0.5f) flags[i] = 1;"),
    ("both", "both[64 + i] =", "both[64 + i] +="),
    ("tally", "last = i", "last |= i"),
    ("low", "low[i] = -x[i]", "low[i] = fmin(low[i], -x[i])"),
    ("low", "low[i] = -x[i]", "low[i] = low[i] * (i >> 9) - x[i]")])
def test_an_edit_may_not_rely_on_what_the_original_overwrites(outputs, tmp_path, argument, old, new):
    result = only_result(outputs, *edited(tmp_path, old, new, OUTPUTS), "--explain", status=1)
    assert result["status"] == "mismatch" and f"what argument '{argument}' held before" in result["reason"]
    assert result["cause"] == "uninitialized" and not any("rule" in each for each in result["differences"])


def test_an_edit_may_rely_on_what_the_original_reads(outputs, tmp_path):
    # Right for all counts up to 255, which is what `taken` holds.
    edit = edited(tmp_path, "* taken[i];", "* (uchar)taken[i];", OUTPUTS)
    assert only_result(outputs, *edit)["status"] == "exact"


@pytest.mark.parametrize("mode", ["all", "chain"])
def test_a_kernel_that_stores_what_was_there_can_be_edited(tmp_path, mode):
    source = "kernel void k(global int* y) { y[get_global_id(0)] = 0; }"
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (64,), (16,), y := upload(bytes(256)))",
                             flags=["--snapshot", mode])
    assert only_result(capture, *edited(tmp_path, "= 0", "= 1 - 1", source))["status"] == "exact"
    dropped = only_result(capture, *edited(tmp_path, "y[get", "if (get_global_id(0) < 63) y[get", source), status=1)
    assert "what argument 'y' held" in dropped["reason"] and "first at [63]" in dropped["reason"]


def test_an_edit_may_not_store_where_the_original_does_not(tmp_path):
    source = "kernel void k(global int* y) { int i = get_global_id(0); if (i < 50) y[i] = i; }"
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (64,), (16,), y := upload(bytes(256)))")
    assert only_result(capture, *edited(tmp_path, "if (i < 50) y[i] = i", "y[i] = i < 50 ? i : y[i]", source))[
        "status"] == "exact"
    assert "first at [50]" in only_result(capture, *edited(tmp_path, "if (i < 50) y[i] = i", "y[i] = i * (i < 50)",
                                                           source), status=1)["reason"]


def test_an_original_that_dies_of_other_contents_fails_no_edit(tmp_path):
    source = """kernel void k(global long* step, global int* y) {
      y[get_global_id(0) + (step[0] - 5) * (1L << 44)] = 7; }"""
    script = 'kernel(queue, (64,), (16,), upload(numpy.int64([5])), y := upload(bytes(256)))'
    capture = capture_script(tmp_path / "c", source, script)
    assert only_result(capture, *edited(tmp_path, "= 7", "= 3 + 4", source))["status"] == "exact"
    result = only_result(capture, *edited(tmp_path, "= 7", "+= 7", source), status=1)
    assert "what argument 'y' held" in result["reason"]


def test_tuning_rejects_a_value_that_relies_on_old_contents(tmp_path):
    source = """#define SKIP 0
    kernel void k(global int* y) { int i = get_global_id(0); if (!SKIP || i % 2) y[i] = i % 2; }"""
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (64,), (16,), y := upload(bytes(256)))")
    (tuning,) = harness.replay(capture, "--tune", "SKIP=0,1", "--repeat", 6)["tuning"]
    assert {(each["options"], each["status"]) for each in tuning["trials"]} == {("-DSKIP=0", "exact"),
                                                                                ("-DSKIP=1", "mismatch")}


RACY = """kernel void shift(global int* x) {
  local int shared[16];
  int i = get_local_id(0);
  shared[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[i] = i + 1; /* GAP */
  x[get_global_id(0)] += shared[(i + 1) % 16];
}
kernel void add(global int* x) { x[get_global_id(0)] += 100; }"""
RACY_SCRIPT = """
x = upload(bytes(128))
for name in "shift", "add":
    cl.Kernel(program, name)(queue, (32,), (16,), x)
"""
BARRIER = "/* GAP */", "barrier(CLK_LOCAL_MEM_FENCE);"


@pytest.fixture(scope="module", name="racy", params=["all", "chain"])
def racy_fixture(request, tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("racy") / "capture", RACY, RACY_SCRIPT,
                          flags=["--snapshot", request.param])


def reasons_by_reference(capture, folder, source, status):
    (folder / "edit.cl").write_text(source)
    report = harness.replay(capture, "--no-bench", "--source", folder / "edit.cl", "--device", "faulty", "--reference",
                            "pthread", env=harness.on("pocl", "faulty"), status=status)
    return " ".join(each["reason"] for each in report["results"])


@harness.needs_oclgrind
def test_a_reference_passes_an_edit_that_mends_a_race(racy, tmp_path):
    assert "it fixes a fault" in reasons_by_reference(racy, tmp_path, RACY.replace(*BARRIER), 0)


@harness.needs_oclgrind
def test_a_reference_does_not_pass_an_edit_that_is_wrong_on_both_devices(racy, tmp_path):
    beside_the_cure = RACY.replace(*BARRIER).replace("+= 100", "-= 100")
    assert "no fault of the original" in reasons_by_reference(racy, tmp_path, beside_the_cure, 3)
    in_the_cured_kernel = RACY.replace(*BARRIER).replace("+= shared", "+= 9 * shared")
    assert "without its change of line 7" in reasons_by_reference(racy, tmp_path, in_the_cured_kernel, 3)
    with_the_race = RACY.replace("+= shared", "-= shared")
    assert "not free of faults either" in reasons_by_reference(racy, tmp_path, with_the_race, 3)
