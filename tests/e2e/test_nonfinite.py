"""clinspect nonfinite and --snapshot nonfinite name the launch that the host made write a NaN or an infinity."""

import re

import pytest

import harness
from judges import capture_script

# Launch N of `advance` writes `value` to element `at`, and adds 1 to the others.
STEPS = """
typedef struct { char tag; float3 place; } Particle;
kernel void advance(global float* x, global Particle* particles, int at, float value) {
  int i = get_global_id(0);
  x[i] = i == at ? value : x[i] + 1;
  particles[i].tag += 1;
}
"""
SCRIPT = """
x = numpy.zeros(1030, "float32")
x[1024:] = numpy.nan  # padding, which no work-item reaches
buffers = upload(x), upload(numpy.zeros(8 * 1024, "float32"))
plan = {int(launch): (int(at), float(value)) for launch, at, value in (word.split(":") for word in sys.argv[3:])}
# Every snapshot is of the queued kind while this is open.
gate = cl.UserEvent(context) if sys.argv[2] == "queued" else None
for launch in range(10):
    at, value = plan.get(launch, (-1, 0))
    kernel(queue, (1024,), None, *buffers, numpy.int32(at), numpy.float32(value))
queue.finish()
if gate:
    gate.set_status(0)
"""
MODES = [("all", "direct"), ("nonfinite", "direct"), ("nonfinite", "queued")]


def capture_steps(folder, *plan, mode="all", kind="direct", flags=()):
    return capture_script(folder / "capture", STEPS, SCRIPT, kind, *plan, flags=("--snapshot", mode, *flags))


def place(entry):
    return entry and (entry["launch"], entry["kernel"], entry["argument"], entry["index"])


def snapshots(capture):
    return [launch["launch"] for launch in harness.inspect("launches", capture)["launches"] if launch["snapshot"]]


@pytest.mark.parametrize("mode, kind", MODES)
def test_names_the_first_infinity_and_the_first_nan(tmp_path, mode, kind):
    capture = capture_steps(tmp_path, "2:5:inf", "4:6:-inf", "6:700:nan", "8:3:nan", mode=mode, kind=kind)
    found = harness.inspect("nonfinite", capture, status=1)
    assert place(found["first"]) == place(found["first_infinity"]) == (2, "advance", "x", 5)
    assert place(found["first_nan"]) == (6, "advance", "x", 700) and found["first"]["process"] == 0
    given = {(each["argument"], each["index"], each["value"], each["count"]) for each in found["first_nan"]["inputs"]}
    assert given == {("value", 0, "nan", 1), ("x", 1024, "nan", 6), ("x", 5, "inf", 2)}
    assert found["unseen"] == []
    if mode == "nonfinite":
        assert snapshots(capture) == [2, 6]
        assert harness.statuses(capture) == ["exact"] * 2


@pytest.mark.parametrize("mode", ["all", "nonfinite"])
def test_nans_that_only_sit_there_do_not_count(tmp_path, mode):
    capture = capture_steps(tmp_path, mode=mode)
    assert harness.inspect("nonfinite", capture) == {
        "first": None, "first_nan": None, "first_infinity": None, "seen": 10, "unseen": []}
    assert len(snapshots(capture)) == (10 if mode == "all" else 0)


PADDED = """
typedef struct { char tag; float3 place; } Particle;
kernel void fill(global Particle* particles, global void* raw, int word) {
  ((global float*)particles)[word] = NAN;
  if (word == 2) ((global float*)raw)[3] = INFINITY;
}
"""
# Words 1 to 3 and 7 of a Particle are padding.
FILL = """
buffers = upload(numpy.zeros(16, "float32")), upload(numpy.zeros(4, "float32"))
for word in 1, 7, 2, 13:
    kernel(queue, (1,), None, *buffers, numpy.int32(word))
"""


@pytest.mark.parametrize("mode, raw", [("all", "uchar"), ("nonfinite", "void")])
def test_padding_holds_no_numbers_and_untyped_memory_is_a_gap(tmp_path, mode, raw):
    capture = capture_script(tmp_path / "capture", PADDED.replace("void* raw", f"{raw}* raw"), FILL,
                             flags=("--snapshot", mode))
    found = harness.inspect("nonfinite", capture, status=1)
    assert (place(found["first"]), found["first"]["path"]) == ((3, "fill", "particles", 1), ".place.s1")
    (gap,) = found["unseen"]
    assert gap["launches"] == [[2, 2]] and "changes argument 'raw'" in gap["reason"]
    assert found["first"]["unseen_before"] == 1

    (tmp_path / "rules.toml").write_text('[[rule]]\nargument = "raw"\nas = "float"\n'
                                         '[[rule]]\nargument = "particles"\nignore = true\n')
    found = harness.inspect("nonfinite", capture, "--rules", tmp_path / "rules.toml", status=1 if mode == "all" else 0)
    assert place(found["first"]) == ((2, "fill", "raw", 3) if mode == "all" else None)
    assert sum(gap["count"] for gap in found["unseen"]) == (0 if mode == "all" else 3)


def test_a_nan_over_another_is_written(tmp_path):
    script = "kernel(queue, (1,), None, upload(numpy.full(4, -1, 'int32')))"
    capture = capture_script(tmp_path / "capture", "kernel void k(global float* x) { x[2] = as_float(0x7fc00000); }",
                             script)
    assert place(harness.inspect("nonfinite", capture, status=1)["first"]) == (0, "k", "x", 2)


def test_says_which_launches_it_could_not_see(tmp_path):
    capture = capture_steps(tmp_path, "1:0:nan", "6:700:nan", flags=("--launches", "4-7"))
    text = harness.run(harness.tool("clinspect"), "nonfinite", capture, status=1).stdout
    assert "first NaN: launch 6, advance\n  writes  x[700] = nan\n" in text
    assert "but 4 launches before it could not be checked" in text
    assert "6 launches not checked (0-3, 8-9): left out by --launches" in text
    assert "no launch to search" in harness.run(harness.tool("clinspect"), "nonfinite", capture, "--launches", "0-3",
                                                status=2).stderr
    assert "no launch matches" in harness.run(harness.tool("clinspect"), "nonfinite", capture, "--kernel", "other",
                                              status=2).stderr


def test_kernel_passes_over_infinities_that_are_meant(tmp_path):
    source = """kernel void a(global float* x) { x[0] = -INFINITY; }
                kernel void b(global float* x) { x[1] = x[0] * x[2]; }"""
    script = "x = upload(numpy.zeros(3, 'float32'))\nprogram.a(queue, (1,), None, x)\nprogram.b(queue, (1,), None, x)"
    capture = capture_script(tmp_path / "capture", source, script)
    assert place(harness.inspect("nonfinite", capture, status=1)["first"]) == (0, "a", "x", 0)
    text = harness.run(harness.tool("clinspect"), "nonfinite", capture, "--kernel", "b", status=1).stdout
    assert "first NaN: launch 1, b" in text and "held no NaN, but x[0] = -inf" in text and "first infinity" not in text


def test_a_snapshot_that_does_not_fit_is_no_clean_bill(tmp_path):
    capture = capture_steps(tmp_path, "6:700:nan", mode="nonfinite", flags=("--max-size", "1"))
    gaps = harness.inspect("nonfinite", capture, status=2)["unseen"]
    assert gaps[0]["launches"] == [[6, 6]] and "it writes a NaN" in gaps[0]["reason"]


def test_show_gives_each_arguments_range(tmp_path):
    capture = capture_steps(tmp_path, "0:5:-2.5", "1:6:inf", "2:7:nan")
    x = harness.inspect("show", capture, 2)["args"][0]
    assert x["before_range"] == {"min": -1.5, "max": 2, "nonfinite": 7, "nans": 6}
    assert x["after_range"] == {"min": -0.5, "max": 3, "nonfinite": 8, "nans": 7}
    # Of a struct, only the floats count, and its tag is 3 by now.
    assert harness.inspect("show", capture, 2)["args"][1]["after_range"]["max"] == 0
    text = harness.run(harness.tool("clinspect"), "show", capture, 2).stdout
    assert re.search(r"after  \[0\] 3, .*\n +min -0.5, max 3, 7 NaN, 1 infinite\n", text)


def test_show_counts_in_a_buffer_that_repeats_itself(tmp_path):
    script = """
x = numpy.tile(numpy.float32([1, numpy.nan, -2, numpy.inf]), 5 << 18)
x[-4] = 9
kernel(queue, (1,), None, upload(x), upload(numpy.int64([-2**62 - 1, 7])))"""
    capture = capture_script(tmp_path / "capture", "kernel void k(global float* x, global long* n) {}", script)
    x, n = harness.inspect("show", capture, 0)["args"]
    assert x["before_range"] == {"min": -2, "max": 9, "nonfinite": 10 << 18, "nans": 5 << 18}
    assert (n["before_range"]["min"], n["before_range"]["max"]) == (-2**62 - 1, 7)


@pytest.mark.parametrize("mode", ["all", "nonfinite"])
def test_memory_that_two_arguments_share_is_named_after_the_one_that_may_write(tmp_path, mode):
    source = "kernel void k(global const float* a, global float* x) { x[3] = sqrt(a[0] - 1); }"
    script = 'both = upload(numpy.zeros(8, "float32"))\nkernel(queue, (1,), None, both, both)'
    capture = capture_script(tmp_path / "capture", source, script, flags=("--snapshot", mode))
    assert place(harness.inspect("nonfinite", capture, status=1)["first"]) == (0, "k", "x", 3)


def test_a_write_only_image_is_no_input(tmp_path):
    source = "kernel void k(write_only image2d_t out) { write_imagef(out, (int2)(1, 0), (float4)(INFINITY)); }"
    script = """
layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
pixels = numpy.full((4, 4, 4), numpy.nan, "float32")
kernel(queue, (1,), None, cl.Image(context, cl.mem_flags.COPY_HOST_PTR, layout, (4, 4), hostbuf=pixels))
"""
    found = harness.inspect("nonfinite", capture_script(tmp_path / "capture", source, script), status=1)
    assert place(found["first"]) == (0, "k", "out", 1) and found["first"]["inputs"] == []


def test_leftovers_in_new_memory_are_told_from_inputs(tmp_path):
    source = "kernel void k(global half* x, global float* given) { vstore_half(INFINITY, 0, x); }"
    script = 'kernel(queue, (1,), None, cl.Buffer(context, 0, 4096), upload(numpy.full(8, numpy.nan, "float32")))'
    # PoCL's memory comes from malloc, which then fills it with 0x7f: as halves, NaNs.
    capture = capture_script(tmp_path / "capture", source, script, MALLOC_PERTURB_="128")
    inputs = harness.inspect("nonfinite", capture, status=1)["first"]["inputs"]
    assert {each["argument"]: each["leftover"] for each in inputs} == {"x": True, "given": False}


def test_untyped_memory_in_a_snapshot_points_to_rules_alone(tmp_path):
    source = "kernel void k(global void* x) { *(global float*)x = NAN; }"
    script = 'kernel(queue, (1,), None, upload(numpy.zeros(4, "float32")))'
    capture = capture_script(tmp_path / "capture", source, script)
    done = harness.run(harness.tool("clinspect"), "nonfinite", capture, status=2)
    assert "--rules" in done.stderr and "--snapshot" not in done.stdout + done.stderr
