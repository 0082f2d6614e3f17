"""clinspect diff tells what matters from what does not."""

import shutil

import pytest

import forgery
import harness
from inspecting import Chains, clinspect
from judges import capture_script


def diff(*words, status=0):
    return harness.inspect("diff", *words, status=status)


def twice(tmp_path, source, script, **options):
    """The script gets 0 or 1, and each run has other leftovers in its heap."""
    return [capture_script(tmp_path / name, source, "run = int(sys.argv[2])\n" + script, run,
                           MALLOC_PERTURB_=fill, **options)
            for run, (name, fill) in enumerate([("a", "17"), ("b", "34")])]


COUNT = "kernel void k(global int* x) { x[get_global_id(0)] = get_global_id(0); }"


@pytest.mark.parametrize("memory", [
    "cl.SVM(cl.csvm_empty(queue.context, 4096, numpy.int32))",
    "cl.SVM(cl.fsvm_empty(queue.context, 4096, numpy.int32))",
    "upload(numpy.full(4096, run, 'int32'))"], ids=["coarse", "fine", "uploaded"])
def test_inputs_that_change_no_result_are_a_note(tmp_path, memory):
    result = diff(*twice(tmp_path, COUNT, f"kernel(queue, (4096,), None, x := {memory})"), "--strict")
    assert result["unused_inputs"] + result["uninitialized"] == 1 and result["notes"]


def test_usm_is_paired_by_order_of_creation(tmp_path):
    for name, fill in ("a", "17"), ("b", "34"):
        harness.capture(tmp_path / name, harness.app("fidelity"), "usm.list_by_indirect_access", cwd=tmp_path,
                        env={**harness.on("intel"), "MALLOC_PERTURB_": fill})
    assert diff(tmp_path / "a", tmp_path / "b")["memory_compared"] > 0


@pytest.mark.parametrize("lane, status", [("numpy.int32(run + 1).view('float32')", 0), ("run + 0.5", 1),
                                          ("[0.5, numpy.nan][run]", 1)], ids=["leftovers", "alpha", "nan"])
def test_a_fourth_lane_that_is_carried_along_counts_only_if_it_was_set(tmp_path, lane, status):
    source = "kernel void k(global float4* from, global float4* to) { to[0] = (float4)(2 * from[0].xyz, from[0].w); }"
    script = f"kernel(queue, (1,), None, x := upload(numpy.float32([1, 2, 3, {lane}])), y := upload(bytes(16)))"
    assert diff(*twice(tmp_path, source, script), status=status)["conclusive"] == (status == 1)


def test_padding_in_a_value_is_a_note_and_a_number_is_not(tmp_path):
    source = "typedef union { char tag; float f; } U; kernel void k(global int* x, U u, int unused) { x[0] = u.tag; }"
    launch = "kernel(queue, (1,), None, x := upload(bytes(4)), numpy.int32(7 + 256 * run), numpy.int32(%s))"
    assert diff(*twice(tmp_path, source, launch % 0))["unused_inputs"] == 1
    (tmp_path / "more").mkdir()
    assert diff(*twice(tmp_path / "more", source, launch % "run"), status=1)["first_divergence"]["cause"] == "arguments"


def test_poison_shows_a_dropped_store_and_is_advised_without(tmp_path):
    source = "kernel void k(global int* x, global int* skip) { if (!*skip) x[get_global_id(0)] = %s; }"
    # Run 0 stores what its heap leaves in new memory anyway.
    script = "kernel(queue, (64,), None, x := cl.Buffer(queue.context, 0, 1 << 16), s := upload(numpy.int32([run])))"
    a, b = twice(tmp_path, source % "0xeeeeeeee", script)
    assert "--poison" in clinspect("diff", a, b, status=3).stdout
    assert "--strict" in clinspect("diff", a, b, "--strict", status=2).stderr
    (tmp_path / "poisoned").mkdir()
    a, b = twice(tmp_path / "poisoned", source % "0xeeeeeeee", script, flags=["--poison"])
    assert diff(a, b, status=1)["first_divergence"]["differences"][-1]["differing"] == 64


@pytest.mark.parametrize("driver", harness.DRIVERS)
def test_poison_fills_each_kind_of_memory_and_nothing_that_has_contents(tmp_path, driver):
    script = """
size = 64
pixels = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
def read(memory, **place):
    cl.enqueue_copy(queue, into := numpy.zeros(size, "uint8"), memory, **place)
    return set(into.tolist())
given = upload(bytes(size))
assert read(given.get_sub_region(0, size)) == read(given) == {0}
assert read(cl.Buffer(context, 0, size)) == {0xbf}
assert read(cl.Image(context, 0, pixels, (4, 4)), origin=(0, 0), region=(4, 4)) == {0xbf}
if sys.argv[2] == "True":
    assert read(cl.SVM(cl.csvm_empty(context, size, numpy.uint8))) == {0xbf}"""
    capture_script(tmp_path / "c", COUNT, script, driver in ("pocl", "pocl7", "intel"), driver=driver,
                   flags=["--poison"], MALLOC_PERTURB_="17")


PIPELINE = """
kernel void product(global float* x) {
  const int i = get_global_id(0);
  x[i] = i == 5 ? 1e-3f + RUN * 1.7e-7f : 1 + i / 64.0f + RUN * FLT_EPSILON;
}
kernel void amplify(global float* x, global float* y) {
  const int i = get_global_id(0);
  y[i] = i == 5 ? 0 : x[i] - (1 + i / 64.0f) + 1e-6f;
}
kernel void racy(global float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] + RUN * 0.045f; }
kernel void slightly(global float* y) { y[get_global_id(0)] = 1 + RUN * 0.001f; }
kernel void inherit(global float* x, global float* y) { y[get_global_id(0)] = 3 * x[get_global_id(0)]; }
"""


def test_culprits_are_ranked_by_the_error_that_they_add(tmp_path):
    script = """
x, amplified, wrong, other, last = (upload(bytes(256)) for _ in range(5))
for name, buffers in [("product", [x]), ("amplify", [x, amplified]), ("slightly", [other]), ("racy", [x, wrong]),
                      ("inherit", [wrong, last])]:
    cl.Kernel(program, name)(queue, (64,), (64,), *buffers)"""
    a, b = (capture_script(tmp_path / f"run{run}", f"#define RUN {run}\n{PIPELINE}", script) for run in (0, 1))
    result = diff(a, b, status=1)
    assert [(each["kernel"], each["launch_a"]) for each in result["culprits"]] == [("racy", 3), ("slightly", 2)]
    assert result["culprits"][1]["error"] == pytest.approx(0.001, rel=1e-3)
    assert [each["kernel"] for each in result["undecided"]] == ["product"]
    assert "amplify that" in result["first_divergence"]["explanation"]
    assert diff(a, b, "--launches", "2-3", status=1)["first_divergence"]["kernel"] == "slightly"
    assert "--launches" in clinspect("diff", a, b, "--launches", "7-9", status=2).stderr


def test_another_order_from_one_build_on_one_device_is_undecided(tmp_path):
    source = "kernel void k(global int* x, global int* turn) { x[get_global_id(0)] = get_global_id(0) ^ turn[0]; }"
    # Memory that the host never defined stands in for the scheduler.
    script = "kernel(queue, (256,), None, x := upload(bytes(1024)), turn := cl.Buffer(queue.context, 0, 1 << 16))"
    a, b = twice(tmp_path, source.replace("turn[0]", "(turn[999] & 255)"), script)
    result = diff(a, b, status=3)
    assert "another order" in result["undecided"][0]["text"] and "unordered = true" in result["rules"]
    clinspect("diff", a, b, "--strict", status=2)


def test_what_follows_from_such_an_order_is_undecided_but_not_what_follows_from_the_host(tmp_path):
    source = """
kernel void take(global int* x, global int* turn) { x[get_global_id(0)] = get_global_id(0) ^ (turn[999] & 255); }
kernel void use(global int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)] * get_global_id(0); }"""
    script = """
x, y = upload(bytes(1024)), upload(bytes(1024))
program.take(queue, (256,), None, x, turn := cl.Buffer(queue.context, 0, 1 << 16))
program.use(queue, (256,), None, x, y)
cl.enqueue_copy(queue, x, numpy.roll(numpy.arange(256, dtype="int32"), run))
program.use(queue, (256,), None, x, y)"""
    a, b = twice(tmp_path, source, script)
    result = diff(a, b, status=1)
    assert [each["kernel"] for each in result["undecided"]] == ["take", "use"]
    assert (result["first_divergence"]["launch_a"], result["first_divergence"]["cause"]) == (2, "inputs")


@pytest.mark.parametrize("values", [
    "cl.enqueue_copy(queue, x := cl.Buffer(queue.context, 0, 256), numpy.float32([1.5] * 16 + [run + 0.5] * 16))",
    "x = upload(numpy.float32([-1e9] * 16 + [run * 1.5] * 48))"], ids=["partly written", "beside a mask"])
def test_what_the_host_changed_is_not_the_kernels_doing(tmp_path, values):
    source = "kernel void k(global float* x, global float* y, int from) { y[0] = x[from]; }"
    script = values + "\ny = upload(bytes(4))\nfor at in 0, 16: kernel(queue, (1,), None, x, y, numpy.int32(at))"
    result = diff(*twice(tmp_path, source, script), status=1)
    first = result["first_divergence"]
    assert (first["launch_a"], first["cause"], first["argument"], result["culprits"]) == (1, "inputs", "x", [])


def test_strict_needs_all_memory_and_a_moved_include_folder_is_no_change(tmp_path):
    for name in "here", "there":
        (tmp_path / name).mkdir()
    here, there = Chains(tmp_path / "here"), Chains(tmp_path / "there")
    assert diff(here("all"), there("all"), "--strict")["builds"] == []
    assert "uncompared" in clinspect("diff", here("all"), there("some", flags=()), "--strict", status=2).stderr
    clinspect("diff", here("all"), there("some"), "--strict", "--launches", "0-3")


def test_a_common_drift_is_reported_once(tmp_path):
    source = "".join(f"kernel void k{number}(global int* x) {{}}" for number in range(10))
    script = "x = upload(bytes(4))\nfor each in program.all_kernels() * 6: each(queue, (1,), None, x)"
    a = capture_script(tmp_path / "a", source, script)
    b = shutil.copytree(a, tmp_path / "b")
    forgery.set_times(a, [1000 + launch for launch in range(60)])
    forgery.set_times(b, [(9000 if launch % 10 == 3 else 1500 + 20 * (launch % 10)) + launch for launch in range(60)])
    result = diff(a, b)
    assert result["drift"] == pytest.approx(1.6, rel=0.05) and "machine's speed" in result["notes"][0]
    assert sorted(each["time"] for each in result["kernels"]) == ["slower"] + ["within noise"] * 9
