"""clreplay --explain names each planted fault of the zoo, and no other."""

import json

import pytest

import harness
from inspecting import python_on
from judges import capture_script
from replay_support import capture_kernels, clreplay, edited
from zoo import ZOO, Fault

# One for each cause, and for each way to it.
QUICK = {"append", "missing_barrier", "wild_store", "private_sum", "adds_to_new_memory", "told_to_oclgrind",
         "assumes_its_size", "one_of_two", "stores_a_pointer", "wrong_operator", "wrong_edit",
         "wrong_edit_beside_a_miscompile", "half_a_tile", "beside_masked_local_memory", "division_by_zero"}


def explained(fault, folder, *flags, env=None):
    (result,) = harness.replay(fault.capture(folder), "--explain", *fault.replay_flags(folder), *flags,
                               env=env or fault.environment(), status=None)["results"]
    assert result["status"] != "unverified" or fault.cause == "nondeterministic"
    return result


@pytest.mark.parametrize("name", [pytest.param(name, marks=() if name in QUICK else harness.full_only) for name in ZOO])
def test_names_the_planted_fault(name, tmp_path):
    result = explained(ZOO[name], tmp_path)
    assert result["cause"] == ZOO[name].cause, result
    assert ZOO[name].says in result["evidence"] and result["next_step"]
    assert "mad" not in result["evidence"].split()


def test_a_mismatch_points_to_the_flag_and_launches_with_one_cause_are_grouped(tmp_path):
    source = "kernel void a(global int* x) { x[get_global_id(0)] *= 3; }\nkernel void b(global int* x) { x[0] = 1; }"
    capture = capture_kernels(tmp_path, source, "a", "b", "a", "a")
    env = harness.miscompiling(r"\*= 3", "*= 4")
    plain = clreplay(capture, "--no-bench", env=env, status=1).stdout
    assert "Add --explain" in plain
    text = clreplay(capture, "--explain", env=env, status=1).stdout
    assert "optimizer: 3 launches\n  a, launches 0, 2, 3\n    it passes with -cl-opt-disable" in text
    assert text.count("next: ") == 1 and "--launches 0 --reduce " in text and "Add --explain" not in text

    for index in 0, 1:
        clreplay(capture, "--explain", "--shard", f"{index}/2", "--results", tmp_path / "shards", env=env)
    merged = json.loads(clreplay("--json", "--merge", tmp_path / "shards", status=1).stdout)
    assert [result.get("cause") for result in merged["results"]] == ["optimizer", None, "optimizer", "optimizer"]
    assert merged["benchmarks"] == []


def test_a_local_argument_that_nothing_wrote_is_found_behind_an_early_return(tmp_path):
    source = """kernel void k(global int* out, local int* tile) {
  int l = get_local_id(0);
  if (l == 0) return;
  tile[l] = l;
  out[l] = tile[l];
}"""
    script = 'kernel(queue, (64,), (64,), upload(numpy.zeros(64, "int32")), cl.LocalMemory(256))'
    capture = capture_script(tmp_path / "capture", source, script)
    (result,) = harness.replay(capture, "--explain", *edited(tmp_path, "tile[l] = l", "tile[l] += l + 1", source),
                               status=1)["results"]
    assert result["cause"] == "uninitialized" and "is read before anything wrote it" in result["evidence"]


def test_the_optimizer_is_not_blamed_for_a_kernel_that_cannot_be_checked(tmp_path):
    fault = Fault("", '__asm__ volatile(""); out[i] = in[i] - i;', replayed_on="faulty",
                  miscompile=(r"\] - i", "] + i"))
    result = explained(fault, tmp_path)
    assert result["cause"] == "unknown"
    assert "passes with -cl-opt-disable" in result["evidence"] and "inline assembly" in result["evidence"]


def test_a_capture_made_on_the_faulty_driver_blames_that_one(tmp_path):
    fault = Fault("optimizer", "out[i] = in[i] - i;")
    env = harness.miscompiling(r"\] - i", "] + i", "pocl")
    # Both are of one platform, and the loader lists them in any order.
    (sound,) = [each["index"] for each in harness.replay("--list-devices", env=env)["devices"]
                if each["name"] != "faulty"]
    (result,) = harness.replay(fault.capture(tmp_path), "--explain", "--device", sound, "--reference", "faulty",
                               env=env, status=1)["results"]
    assert result["cause"] == "optimizer" and "the expected result is the wrong one" in result["evidence"]


@pytest.mark.parametrize("is_unwritten, status", [(True, "fault"), (False, "exact")])
def test_oclgrind_is_told_which_buffers_nothing_wrote(tmp_path, is_unwritten, status):
    capture = Fault("", "out[i] += in[i];", is_unwritten=is_unwritten, items=64).capture(tmp_path)
    env = harness.on("oclgrind")
    assert harness.statuses(capture, env={**env, "OCLGRIND_UNINITIALIZED": "1"}, status=None) == [status]
    assert harness.statuses(capture, env=env) == ["exact"]


SPIRV_APPLICATION = """
import sys, numpy, pyopencl as cl
context = cl.create_some_context(interactive=False)
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.linspace(1, 2, 4096, dtype="float32"))
cl.Program(context, open(sys.argv[1], "rb").read()).build().k(cl.CommandQueue(context), (4096,), (64,), data).wait()
"""


@pytest.mark.parametrize("function", ["native_rsqrt", pytest.param("native_recip", marks=harness.full_only)])
def test_names_an_approximate_function_of_spirv(tmp_path, function):
    (tmp_path / "k.cl").write_text(f"kernel void k(global float* x) {{ x += get_global_id(0); *x = {function}(*x); }}")
    harness.run(harness.CLANG, "-target", "spir64", "-O1", "-emit-llvm", "-c", "k.cl", cwd=tmp_path)
    harness.run(harness.LLVM_SPIRV, "k.bc", cwd=tmp_path)
    harness.capture(tmp_path / "capture", harness.PYTHON, "-c", SPIRV_APPLICATION, tmp_path / "k.spv",
                    env=python_on("pocl7"))
    (result,) = harness.replay(tmp_path / "capture", "--explain", env=harness.on("intel"), status=1)["results"]
    assert result["cause"] == "approximate_math"
    assert result["evidence"] == f"it passes with precise functions for {function}"
