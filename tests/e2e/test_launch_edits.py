"""clreplay changes a launch's sizes and arguments, tunes them, and trusts only what it has seen."""

import re
import shlex

import numpy
import pytest

import harness
from judges import capture_script
from replay_support import capture_kernels, clreplay, edited, only_result

VALUES = """kernel void k(global float* out, float scale, int2 pair, uchar small, int n, local int* tile) {
  tile[get_local_id(0)] = n;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scale * pair.x + pair.y + small + tile[0];
}"""
VALUES_SCRIPT = """
kernel(queue, (64,), (16,), upload(numpy.zeros(64, "float32")), numpy.float32(2), numpy.array([3, 4], "int32"),
       numpy.uint8(5), numpy.int32(6), cl.LocalMemory(256))
"""
# Launched on sys.argv[2] items, of which 100 have work; twice, so that the second finds its results in place.
GUARDED = """kernel void k(global TYPE* out, global const TYPE* in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] OPERATOR in[i] * 2;
}"""
GUARDED_SCRIPT = """
items, kind, filled = int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
numbers = numpy.zeros(100, kind)
numbers[:filled] = numpy.arange(filled) + 1
buffers = upload(0 * numbers), upload(numbers)
for _ in range(2):
    kernel(queue, (items,), (4,), *buffers, numpy.int32(100))
"""


@pytest.fixture(scope="module", name="values")
def values_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("values") / "capture", VALUES, VALUES_SCRIPT)


def capture_guarded(folder, items, kind="int", operator="=", filled=100, source=GUARDED):
    source = source.replace("TYPE", kind).replace("OPERATOR", operator)
    return capture_script(folder / "capture", source, GUARDED_SCRIPT, items, kind + "32", filled)


@pytest.mark.parametrize("edits, expected", [
    (["scale=0.5f"], 0.5 * 3 + 4 + 5 + 6), (["2=(10, -20)", "SMALL=0xff"], 2 * 10 - 20 + 255 + 6),
    (["pair=7", " n = -6 "], 2 * 7 + 7 + 5 - 6)])
def test_other_values_reach_the_kernel_and_leave_it_unverified(values, tmp_path, edits, expected):
    flags = [word for edit in edits for word in ("--arg", edit)]
    result = only_result(values, *flags, "--dump", tmp_path, status=3)
    assert result["status"] == "unverified" and "--reference" in result["reason"]
    assert set(numpy.fromfile(tmp_path / "0/arg0.bin", "float32")) == {expected}
    env = harness.on("pocl", "oclgrind")
    assert only_result(values, *flags, "--reference", "oclgrind", env=env)["status"] == "exact"


def test_a_local_size_is_verified_and_checked_for_bounds(values):
    assert only_result(values, "--arg", "tile=64", "--arg", "n=6")["status"] == "exact"
    result = only_result(values, "--arg", "tile=60", status=1)
    assert result["status"] == "fault" and "line 2: write to tile[15], past the end" in result["reason"]


def test_an_argument_follows_a_tuned_macro(values):
    (tuning,) = harness.replay(values, "--tune", "WORDS=15,16", "--arg", "tile=WORDS * 4")["tuning"]
    statuses = {each["options"]: each["status"] for each in tuning["trials"]}
    assert (statuses["-DWORDS=15"], statuses["-DWORDS=16"]) == ("fault", "exact")


@pytest.mark.parametrize("edit, says", [
    ("small=256", "does not fit uchar, which holds 0 to 255"), ("small=-1", "does not fit uchar"),
    ("n=2147483648", "-2147483648 to 2147483647"), ("n=1.5", "int takes a whole number"),
    ("scale=1e39", "out of the range of float"), ("scale=fast", "not a number"), ("pair=1,2,3", "takes 2 numbers"),
    ("pair=1,", "a number is missing"), ("out=1", "neither passed by value"), ("tile=0", "at least one byte"),
    ("6=1", "has out, scale, pair, small, n, tile"), ("n", "like n=512")])
def test_a_value_that_does_not_fit_is_one_line(values, edit, says):
    done = clreplay(values, "--arg", edit, status=2)
    assert says in done.stderr and len(done.stderr.splitlines()) == 1 and done.stdout == ""


@pytest.mark.parametrize("kind", ["int", "float"])
def test_a_smaller_global_size_passes_only_where_it_drops_no_work(tmp_path, kind):
    capture = capture_guarded(tmp_path, 256, kind)
    assert harness.statuses(capture, "--global", "100") == ["exact"] * 2
    first, second = harness.replay(capture, "--no-bench", "--global", "96", status=1)["results"]
    assert first["status"] == "mismatch"
    assert second["status"] == "unverified" and "first at [96]" in second["reason"]


@pytest.mark.parametrize("kind", ["int", "float"])
def test_dropped_work_that_only_added_zeros_is_not_trusted(tmp_path, kind):
    capture = capture_guarded(tmp_path, 100, kind, "+=", filled=40)
    assert harness.statuses(capture, "--global", "52", status=3) == ["unverified"] * 2
    (tuning,) = harness.replay(capture, "--tune-local")["tuning"]
    assert min(trial["global"][0] for trial in tuning["trials"] if trial["median_ns"]) == 100


def test_an_edit_may_do_the_work_of_several_items(tmp_path):
    capture = capture_guarded(tmp_path, 100)
    edit = edited(tmp_path, "if (i < n)", "for (; i < n; i += get_global_size(0))",
                  (tmp_path / "capture.cl").read_text())
    assert harness.statuses(capture, *edit, "--global", "8") == ["exact"] * 2


def test_a_larger_global_size_needs_a_guard(tmp_path):
    (tmp_path / "open").mkdir()
    assert harness.statuses(capture_guarded(tmp_path, 100), "--global", "128", "--local", "32") == ["exact"] * 2
    unguarded = capture_guarded(tmp_path / "open", 100, source=GUARDED.replace("if (i < n) ", ""))
    result = only_result(unguarded, "--launches", "0", "--global", "104", status=1)
    assert "read of in[100], past the end" in result["reason"]
    (tuning,) = harness.replay(unguarded, "--tune-local")["tuning"]
    assert {trial["global"][0] for trial in tuning["trials"] if trial["median_ns"]} == {100}


def test_tuning_rounds_the_global_size_along_with_the_local_one(tmp_path):
    (tuning,) = harness.replay(capture_guarded(tmp_path, 108), "--tune-local")["tuning"]
    passed = {(trial["global"][0], *(trial["local"] or [])) for trial in tuning["trials"] if trial["median_ns"]}
    assert {(128, 32), (128, 64), (128, 128)} <= passed


# One work-group sums a column of 24 pixels, and has a halo of 2 on each side.
COLUMNS = """kernel void k(global int* out, global const int* in, int height, local int* column) {
  int x = get_global_id(0), y = get_global_id(1), l = get_local_id(1);
  column[l + 2] = y < height ? in[y * 64 + x] : 0;
  if (l < 2) column[l] = column[get_local_size(1) + 2 + l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (y < height) out[y * 64 + x] = column[l] + column[l + 2] + column[l + 4];
}"""
COLUMNS_SCRIPT = """
numbers = random.integers(1, 99, 24 * 64, "int32")
out, items = upload(0 * numbers), int(sys.argv[2])
kernel(queue, (64, items), (1, items), out, upload(numbers), numpy.int32(24), cl.LocalMemory(4 * (items + 4)))
cl.enqueue_copy(queue, numbers, out)
print(numbers.sum())
"""


@harness.full_only
def test_tuning_shrinks_a_launch_with_its_local_memory_and_the_command_carries_it_over(tmp_path):
    capture = capture_script(tmp_path / "my capture", COLUMNS, COLUMNS_SCRIPT, 4096)
    report = harness.replay(capture, "--tune-local")
    passed = {trial["flags"] for trial in report["tuning"][0]["trials"] if trial["median_ns"]}
    assert "--local 1x32 --global 64x32 --arg column=144" in passed and not any("64x16" in each for each in passed)
    winner = report["tuning"][0]["winner"]
    assert winner["global"][1] <= 512

    (carry_over,) = report["carry_over"]
    harness.run(harness.tool("clcapture"), *shlex.split(carry_over["command"])[1:])
    (launch,) = harness.inspect("launches", f"{capture}-changed")["launches"]
    assert (launch["global"], launch["local"]) == (winner["global"], winner["local"])
    assert harness.statuses(f"{capture}-changed") == ["exact"]


def test_a_work_group_that_is_too_large_suggests_flags_that_fit(tmp_path):
    capture = capture_script(tmp_path / "capture", COLUMNS, COLUMNS_SCRIPT, 8192, driver="intel")
    result = only_result(capture, status=3)
    flags = re.search(r"try (--local 1x4096 --arg column=16400), .* (--global 64x4096)", result["reason"])
    assert only_result(capture, *flags[1].split())["status"] == "exact"
    assert only_result(capture, *flags[1].split(), *flags[2].split())["status"] == "exact"


TWINS_SCRIPT = """
data = upload(numpy.arange(64, dtype="int32"))
for variant in "x[i] += 1;\\n  x[i] *= 3;", "x[i] -= 5;\\n  x[i] ^= 9;":
    cl.Program(context, open(sys.argv[1]).read().replace("/* body */", variant)).build().k(queue, (64,), None, data)
"""


def test_an_edit_hits_the_program_that_it_was_made_from(tmp_path):
    source = "kernel void k(global int* x) {\n  int i = get_global_id(0);\n  /* body */\n}"
    capture = capture_script(tmp_path / "capture", source, TWINS_SCRIPT)
    second = harness.inspect("source", capture, "k", "--launch", "1")["programs"][0]
    (tmp_path / "edit.cl").write_bytes(("// mine\n" + second["source"]).replace("\n", "\r\n").encode())
    result = only_result(capture, "--source", tmp_path / "edit.cl")
    assert (result["launch"], result["status"]) == (1, "exact")

    (tmp_path / "edit.cl").write_text("kernel void k(global int* y) { y += get_global_id(0); *y = *y - 5 ^ 9; }")
    done = clreplay(capture, "--source", tmp_path / "edit.cl", status=2)
    assert "--program" in done.stderr and second["id"] in done.stderr
    for choice in ("--program", second["id"].upper()), ("--launches", "1"):
        result = only_result(capture, "--source", tmp_path / "edit.cl", *choice)
        assert (result["launch"], result["status"]) == (1, "exact")
    assert "no selected kernel" in clreplay(capture, "--program", "0000000000", status=2).stderr


def test_resources_and_counters_stand_beside_a_benchmark(values, tmp_path):
    edit = edited(tmp_path, "tile[0];", "tile[0] + tile[1] - tile[2];", VALUES)
    (benchmark,) = harness.replay(values, *edit, "--arg", "tile=64", "--counters", "--repeat", "6")["benchmarks"]
    assert (benchmark["original"]["resources"]["local_bytes"], benchmark["resources"]["local_bytes"]) == (256, 64)
    assert benchmark["resources"]["largest_group"] >= 16

    def counted(side):
        return {each["name"]: each["value"] for each in side["counters"] if each["source"] == "probes"}
    before, after = counted(benchmark["original"]), counted(benchmark)
    assert before["global_bytes_written"] == after["global_bytes_written"] == before["local_bytes_written"] == 64 * 4
    assert (before["local_bytes_read"], after["local_bytes_read"], after["barriers"]) == (64 * 4, 3 * 64 * 4, 64)
    from_linux = [each for each in benchmark["counters"] if each["source"] == "linux"]
    assert {"cycles", "instructions", "cache_misses"} <= {each["name"] for each in from_linux}
    assert all((each["value"] is None) == ("remark" in each) for each in from_linux)


def test_a_capture_is_a_baseline(tmp_path):
    source = """kernel void k(global uint* x, int steps) {
  uint value = x[get_global_id(0)];
  for (int i = 0; i < steps; ++i) value = (value ^ value >> 7) * 2654435761u;
  x[get_global_id(0)] = value;
}"""
    script = 'kernel(queue, (1024,), (64,), upload(numpy.arange(1024, dtype="uint32")), numpy.int32(sys.argv[2]))'
    light, heavy = (capture_script(tmp_path / str(steps), source, script, steps) for steps in (10, 10000))
    gate = "--max-slowdown", "10", "--repeat", "12"
    (benchmark,) = harness.replay(heavy, "--baseline", light, *gate, status=1)["benchmarks"]
    assert benchmark["too_slow"] and benchmark["baseline_time"]["samples"] == 12
    assert harness.replay(light, "--baseline", heavy, *gate)["benchmarks"][0]["baseline"]["verdict"] == "faster"
    other = capture_script(tmp_path / "other", source.replace("void k", "void other"), script, 10)
    assert "not compared" in harness.replay(light, "--baseline", other, *gate, status=3)["unchecked"][0]


def test_a_reference_does_not_excuse_dropped_work(tmp_path):
    capture = capture_guarded(tmp_path, 100)
    assert harness.statuses(capture, "--global", "52", "--reference", "oclgrind", env=harness.on("pocl", "oclgrind"),
                            status=3) == ["unverified"] * 2


@pytest.mark.parametrize("body", [
    "if (x[i] > 500) x[i] = 500;", "if (y[i] > 1) y[i] = 1;", "if (y[i] < 0) y[i] = 0;", "atomic_max(most, x[i]);",
    "atomic_min(least, x[i]);"])
def test_dropped_work_that_depends_on_its_data_is_not_trusted(tmp_path, body):
    source = f"""kernel void k(global int* x, global float* y, global int* most, global int* least) {{
  int i = get_global_id(0); {body}
}}"""
    script = """
x, y = numpy.full(1024, 7, "int32"), numpy.full(1024, 0.5, "float32")
x[:2], y[:2] = (999, 2), (5, -5)
kernel(queue, (1024,), (16,), upload(x), upload(y), upload(x[1:2] * 0), upload(x[:1] * 2))
"""
    capture = capture_script(tmp_path / "capture", source, script)
    assert harness.statuses(capture, "--global", "512", status=3) == ["unverified"]


def test_added_work_is_checked_along_every_axis(tmp_path):
    source = """kernel void k(global int* out, global const int* in) {
  int at = get_global_id(1) * 60 + get_global_id(0);
  if (get_global_id(1) < 30) out[at] = 2 * in[at];
}"""
    script = 'x = numpy.arange(1800, dtype="int32")\nkernel(queue, (60, 30), (1, 1), upload(0 * x), upload(x))'
    capture = capture_script(tmp_path / "capture", source, script)
    assert "read of in[18" in only_result(capture, "--global", "64,36", "--local", "4,4", status=1)["reason"]
    assert only_result(capture, "--global", "60,36", "--local", "4,4")["status"] == "exact"


def test_a_tuned_global_size_serves_every_launch_or_is_not_carried_over(tmp_path):
    script = """
buffers = upload(numpy.zeros(1024, "int32")), upload(numpy.ones(1024, "int32"))
for items, n in [(1 << 22, 100)] * 2 + [(1024, 1024)]:
    kernel(queue, (items,), (64,), *buffers, numpy.int32(n))
"""
    source = GUARDED.replace("TYPE", "int").replace("OPERATOR", "=")
    report = harness.replay(capture_script(tmp_path / "all", source, script), "--tune-local")
    assert 1024 <= report["tuning"][0]["winner"]["global"][0] < 1 << 20 and report["carry_over"][0]["command"]
    partly = capture_script(tmp_path / "partly", source, script, flags=("--launches", "0-1"))
    (carry_over,) = harness.replay(partly, "--global", "128")["carry_over"]
    assert carry_over["command"] == "" and "not verified" in carry_over["remarks"][0]


def test_an_edit_that_breaks_another_kernel_of_its_program_is_not_carried_over(tmp_path):
    source = """kernel void a(global int* x) { for (volatile int n = 0; n < 99999; ++n); x[get_global_id(0)] += 1; }
kernel void b(global int* x) { x[0] = 7; }"""
    capture = capture_kernels(tmp_path, source, "a", "b")
    edit = edited(tmp_path, "99999", "0", source.replace("= 7", "= 8"))
    assert "carry_over" not in harness.replay(capture, *edit, "--repeat", "8", status=1)
    (carry_over,) = harness.replay(capture, *edit, "--repeat", "8", "--kernel", "a")["carry_over"]
    assert "--replace" in carry_over["command"] and carry_over["remarks"][0].endswith("did not check: b")


def test_programs_that_differ_only_in_the_order_of_their_lines_are_told_apart(tmp_path):
    source = "kernel void k(global int* x) {\n  int i = get_global_id(0);\n  /* body */\n}"
    script = TWINS_SCRIPT.replace("-= 5", "*= 3").replace("^= 9", "+= 1")
    capture = capture_script(tmp_path / "capture", source, script)
    harness.run(harness.tool("clinspect"), "source", capture, "k", "--launch", "1", "-o", tmp_path / "edit.cl")
    assert only_result(capture, "--source", tmp_path / "edit.cl")["launch"] == 1


def test_a_baseline_launch_is_found_by_its_arguments_before_its_place(tmp_path):
    source = "kernel void k(global int* x, int steps) { for (volatile int n = 0; n < steps; ++n); x[0] = steps; }"
    script = ('for steps in sys.argv[2:]:\n'
              '    kernel(queue, (1,), None, upload(numpy.zeros(1, "int32")), numpy.int32(steps))')
    before = capture_script(tmp_path / "before", source, script, 1, 9999999)
    after = capture_script(tmp_path / "after", source, script, 9999999, 1)
    (benchmark,) = harness.replay(after, "--launches", "0", "--baseline", before, "--repeat", "6")["benchmarks"]
    assert benchmark["baseline"]["ratio"] < 10  # against the other launch it would be hundreds
