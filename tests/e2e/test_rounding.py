"""The default verdict follows the rounding of each operation, on one device and between two."""

import pytest

import harness
import rounding_cases
import stepping
from judges import capture_script, export, run_reproducer
from replay_support import clreplay, edited, only_result
from rounding_cases import CASES

EXIT_OF = {"close": 0, "mismatch": 1, "unverified": 3}


@pytest.fixture(scope="module", name="cases")
def cases_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    (folder / "edit.cl").write_text(rounding_cases.source(CASES, True))
    return capture_script(folder / "c", rounding_cases.source(CASES, False), rounding_cases.script(CASES),
                          driver="intel")


def test_each_edit_gets_its_verdict(cases):
    results = harness.replay(cases, "--no-bench", "--source", cases.parent / "edit.cl", env=harness.on("intel"),
                             status=1, timeout=600)["results"]
    found = {each["kernel"]: each for each in results}
    assert {name: each["status"] for name, each in found.items()} == {name: case.status for name, case in CASES.items()}
    assert [each["reason"] for each in results if each.get("moved_inputs")] == []
    assert "times what rounding gives" in found["small_error_everywhere"]["reason"]
    assert "native_rsqrt" in found["approximation_becomes_precise"]["allowed_for"]
    assert "a wrong result would pass too" in found["chaos"]["reason"]
    assert "an atomic counter" in found["order_of_a_counter"]["reason"]


@pytest.mark.parametrize("kind", ["c", "python"])
@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("fault_beside")])
def test_a_reproducer_agrees(cases, tmp_path, name, kind):
    harness.run(harness.tool("clinspect"), "export", cases, "--format", kind, "--launch", list(CASES).index(name),
                "-o", tmp_path, env=harness.on("intel"))
    (tmp_path / "kernel.cl").write_text(rounding_cases.source({name: CASES[name]}, True))
    run_reproducer(kind, tmp_path, driver="intel", status=EXIT_OF[CASES[name].status])


def test_the_reproducer_of_a_chain_agrees(tmp_path):
    stepping.capture(tmp_path / "c", ["--snapshot", "chain"], "diffuse")
    harness.run(harness.tool("clinspect"), "export", tmp_path / "c", "--format", "c", "--launches", "0-", "-o",
                tmp_path / "r", env=stepping.on())
    (kernel,) = (tmp_path / "r").glob("*.cl")
    original = kernel.read_text()
    for old, new, status in ("- 0.61f * in[i]", "- 0.3f * in[i] - 0.31f * in[i]", 0), ("0.61f", "0.61002f", 1):
        kernel.write_text(original.replace(old, new))
        assert "close" in run_reproducer("c", tmp_path / "r", status=status).stdout or status == 1


def test_an_export_without_a_device_says_what_it_lacks(cases, tmp_path):
    name = "sum_that_cancels_is_reordered"
    (tmp_path / "none").mkdir()
    done = harness.run(harness.tool("clinspect"), "export", cases, "--format", "c", "--launch", list(CASES).index(name),
                       "-o", tmp_path / "r", env={"OCL_ICD_VENDORS": f"{tmp_path}/none/"})
    assert "not measured: there is no OpenCL device" in done.stderr
    (tmp_path / "r/kernel.cl").write_text(rounding_cases.source({name: CASES[name]}, True))
    assert "UNDECIDED" in run_reproducer("c", tmp_path / "r", driver="intel", status=3).stdout


# The other driver sets `gpu`.
ON_A_GPU = """constant int gpu = 0;
kernel void approximate(read_only image2d_t image, global const float* x, global float* y) {
  y[get_global_id(0)] = native_sqrt(x[get_global_id(0)]) * (gpu ? 1.0003f : 1) * 0.7f;
}
kernel void far_off(read_only image2d_t image, global const float* x, global float* y) {
  y[get_global_id(0)] = native_sqrt(x[get_global_id(0)]) * (gpu ? 1.01f : 1);
}
kernel void miscompiled(read_only image2d_t image, global const float* x, global float* y) {
  y[get_global_id(0)] = sqrt(x[get_global_id(0)]) * (gpu ? 1.0003f : 1);
}
kernel void flushed(read_only image2d_t image, global const float* x, global float* y) {
  float v = exp(-100 * x[get_global_id(0)]);
  y[get_global_id(0)] = gpu && v < FLT_MIN ? 0 : v;
}
float sample(read_only image2d_t image, sampler_t how, float2 at) {
  return read_imagef(image, how, gpu ? rint(at * 256) / 256 : at).x;
}
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void filtered(read_only image2d_t image, global const float* x, global float* y) {
  y[get_global_id(0)] = sample(image, linear, vload2(get_global_id(0), x) * 7);
}
kernel void unfiltered(read_only image2d_t image, global const float* x, global float* y) {
  y[get_global_id(0)] = sample(image, nearest, (float2)(get_global_id(0) % 7 + 0.999f, 1.5f));
}"""
ON_A_GPU_SCRIPT = """
image = cl.image_from_array(context, random.random((8, 8, 4), "float32"), 4)
x, y = upload(random.random(512, "float32")), upload(bytes(1024))
for kernel in program.all_kernels():
    kernel(queue, (256,), None, image, x, y)"""
GPU = {"env": harness.miscompiling(r"gpu = 0", "gpu = 1", driver="faulty_intel")}


@pytest.fixture(scope="module", name="travelled")
def travelled_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("travelled") / "c", ON_A_GPU, ON_A_GPU_SCRIPT)


def test_between_devices_what_opencl_allows_is_close_and_named(travelled):
    results = harness.replay(travelled, "--no-bench", status=1, **GPU)["results"]
    assert {each["kernel"]: (each["status"], *each.get("allowed_for", [])) for each in results} == {
        "approximate": ("close", "native_sqrt"), "flushed": ("close", "flushed denormals"),
        "filtered": ("close", "linear filtering in read_imagef"),
        "far_off": ("mismatch",), "miscompiled": ("mismatch",), "unfiltered": ("mismatch",)}
    assert "1 close    native_sqrt" in clreplay(travelled, "--no-bench", "--kernel", "approximate", **GPU).stdout
    (device,) = harness.inspect("summary", travelled)["processes"][0]["devices"]
    denormals_infinities_and_nearest = 7
    assert device["fp_config"]["single"] & 7 == device["fp_config"]["double"] & 7 == denormals_infinities_and_nearest


@pytest.mark.parametrize("factor, status", [("7 / 10", "close"), ("0.70002f", "mismatch")])
def test_what_devices_may_differ_by_hides_no_fault_of_an_edit(travelled, tmp_path, factor, status):
    edit = edited(tmp_path, "0.7f", factor, ON_A_GPU)
    assert only_result(travelled, "--kernel", "approximate", *edit, status=EXIT_OF[status], **GPU)["status"] == status


def test_a_reproducer_allows_another_device_more_than_the_captured_one(travelled, tmp_path):
    (launch,) = harness.inspect("launches", travelled, "--kernel", "approximate")["launches"]
    export(travelled, "c", tmp_path, launch=launch["launch"])
    (tmp_path / "kernel.cl").write_text(ON_A_GPU.replace("gpu = 0", "gpu = 1"))
    run_reproducer("c", tmp_path, driver="intel")
    run_reproducer("c", tmp_path, status=1)


def test_relaxed_math_is_named_with_its_option(tmp_path):
    source = "kernel void k(global float* x) { x[get_global_id(0)] = tanh(x[get_global_id(0)]) * 1; }"
    script = """kernel = cl.Program(context, open(sys.argv[1]).read()).build("-cl-fast-relaxed-math").k
kernel(queue, (64,), None, x := upload(random.random(64, "f")))"""
    capture = capture_script(tmp_path / "c", source, script, driver="intel")
    result = only_result(capture, *edited(tmp_path, "* 1", "* 1.0001f", source), env=harness.on("intel"))
    assert result["allowed_for"] == ["tanh under -cl-fast-relaxed-math"]


def test_an_iteration_that_noise_keeps_from_ending_is_judged_by_its_inputs(tmp_path):
    source = """kernel void k(global float* x) {
      volatile global float* v = x + 2 + get_global_id(0);
      while (*v * 0.3f != *v * 0.3f) {}
      if (!get_global_id(0)) x[1] = x[0] / 3 / 7; }"""
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (64,), None, x := upload(random.random(66, 'f')))",
                             driver="intel")
    result = only_result(capture, *edited(tmp_path, "/ 3 / 7", "/ 21 * (1 + 4 * FLT_EPSILON)", source),
                         env=harness.on("intel"))
    assert result["moved_inputs"] and "does not finish when its rounding" in result["reason"]


TICKING = """
import mmap, os
room = numpy.frombuffer(mmap.mmap(-1, 4096), "int64")
if os.fork() == 0:
    while not room[511]:
        room[100] += 1
    os._exit(0)
while not room[100]:
    pass
kernel(queue, (1,), None, x := cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=room)).wait()
room[511] = 1
os.wait()"""


def test_bytes_that_the_host_wrote_meanwhile_decide_nothing(tmp_path):
    source = """kernel void k(global long* x) {
      for (volatile int i = 0; i < 100000000; ++i) {}
      x[0] = 5; }"""
    capture = capture_script(tmp_path / "c", source, TICKING)
    assert "so the host wrote them" in only_result(capture, status=3)["reason"]
    assert only_result(capture, *edited(tmp_path, "x[0] = 5;", "", source), status=1)["status"] == "mismatch"
