"""Benchmarks, edits, tuning and the baseline gate. Only differences far beyond any noise are asserted."""

import json

import pytest

import harness
from replay_support import VECTOR_ADD, capture_kernels, clreplay, edited, only_result, sample_fixture

vector_add_fixture = sample_fixture("vector_add")
reduction_fixture = sample_fixture("reduction")
matrix_fixture = sample_fixture("matrix_multiply")

# WORK scales its time and not its result. Of the other values, -1 is wrong and -2 crashes.
SPIN = """#define WORK 1000
kernel void spin(global int* x) {
  volatile int n = 0;
  if (WORK == -2) *(volatile global int*)(size_t)x[8] = 1;
  while (n < WORK * 10) ++n;
  x[get_global_id(0)] += WORK == -1 ? 2 : 1;
}"""


@pytest.fixture(scope="module")
def spin(tmp_path_factory):
    return capture_kernels(tmp_path_factory.mktemp("spin"), SPIN, "spin", items=256)


def only_benchmark(capture, *flags, **options):
    (benchmark,) = harness.replay(capture, *flags, **options)["benchmarks"]
    return benchmark


@pytest.mark.parametrize("flags", [[], ["--cold"]], ids=str)
def test_what_a_benchmark_reports(vector_add, flags):
    found = only_benchmark(vector_add, "--repeat", 7, *flags)
    assert (found["kernel"], found["launch"], found["samples"]) == ("vector_add", 0, 7)
    assert 0 < found["min_ns"] <= found["ci_low_ns"] <= found["median_ns"] <= found["ci_high_ns"]
    assert found["bytes"] == 3 * 4096 * 4 and found["cold"] == bool(flags)
    assert found["bytes_per_second"] == pytest.approx(found["bytes"] / found["median_ns"] * 1e9)
    assert found["captured_ns"] == harness.inspect("launches", vector_add)["launches"][0]["device_ns"]
    assert found["build_ns"] > 0 and found["noise"] >= 0


def test_every_timed_run_starts_from_the_inputs(tmp_path):
    source = """kernel void once(global int* x) {
                  size_t i = get_global_id(0);
                  if (x[i]++ != i) *(volatile global int*)(size_t)(x[i] & 64) = 1;
                }"""
    capture = capture_kernels(tmp_path, source, "once", items=1 << 20)
    assert only_benchmark(capture, "--local", 64, "--repeat", 4)["samples"] == 4


@pytest.mark.parametrize("work, verdict", [(10, "faster"), (20000, "slower")])
def test_an_edit_is_timed_against_the_original(spin, work, verdict):
    flags = ["--options", f"-D WORK={work}", "--repeat", 12]
    found = only_benchmark(spin, *flags)
    assert found["change"]["verdict"] == verdict and found["original"]["samples"] == 12
    assert verdict in clreplay(spin, *flags, "--max-slowdown", "10%", status=int(verdict == "slower")).stdout


def test_a_wrong_edit_is_never_called_faster(spin):
    text = clreplay(spin, "--options=-DWORK=-1", "--repeat", 6, status=1).stdout
    assert "wrong result" in text and "faster" not in text


def test_a_compile_error_shows_the_log(vector_add, tmp_path):
    flags = edited(tmp_path, "a[i] + b[i]", "a[i] + c[i]")
    result = only_result(vector_add, *flags, status=1)
    assert result["status"] == "build_failed" and "undeclared identifier 'c'" in result["log"]
    assert "edit.cl:4:" in clreplay(vector_add, *flags, status=1).stdout


@pytest.mark.parametrize("old, new, named", [
    ("uint count", "ulong count", "count"), ("uint count", "float count", "count"),
    ("global float* sum", "global int* sum", "sum"), ("global float* sum", "local float* sum", "sum"),
    ("global float* sum", "float scale, global float* sum", "scale"),
    (", uint count) {", ") { uint count = 4096;", "count"),
    ("float* a, global const float* b", "float* b, global const float* a", "float* a"),
    ("void vector_add", "void renamed", "vector_add")])
def test_a_changed_signature_names_the_parameter(vector_add, tmp_path, old, new, named):
    result = only_result(vector_add, *edited(tmp_path, old, new), status=1)
    assert result["status"] == "build_failed" and named in result["reason"]


def test_a_source_as_editors_save_it(vector_add, tmp_path):
    file = tmp_path / "my kernel.cl"
    text = "#define PLUS \\\n +\n" + VECTOR_ADD.replace("+", "PLUS").replace("count", "renamed")
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert only_result(vector_add, "--source", file)["status"] == "exact"
    file.write_bytes(text.encode("utf-16"))
    assert "UTF-16" in clreplay(vector_add, "--source", file, status=2).stderr


def test_an_edit_in_spirv(vector_add, tmp_path):
    (tmp_path / "k.cl").write_text(VECTOR_ADD)
    harness.run(harness.CLANG, "-target", "spir64", "-emit-llvm", "-O0", "-c", "k.cl", cwd=tmp_path)
    harness.run(harness.LLVM_SPIRV, "--spirv-max-version=1.0", "k.bc", cwd=tmp_path)
    flags = ["--source", tmp_path / "k.spv"]
    assert only_result(vector_add, *flags, env=harness.on("intel"))["status"] == "exact"
    assert "SPIR-V" in only_result(vector_add, *flags, status=3)["reason"]


def test_an_edit_finds_headers_beside_it_or_else_in_the_capture(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/step.h").write_text("#define STEP 3\n")
    source = '#include "step.h"\nkernel void k(global int* x) { x[get_global_id(0)] += STEP; }'
    capture = capture_kernels(tmp_path, source, "k", options=f"-I {tmp_path}/app")
    (tmp_path / "app/step.h").unlink()
    flags = edited(tmp_path, "+= STEP", "-= -STEP", source)
    assert harness.statuses(capture, *flags) == ["exact"]
    (tmp_path / "step.h").write_text("#define STEP 4\n")
    assert harness.statuses(capture, *flags, status=1) == ["mismatch"]


def test_an_edit_of_one_kernel_leaves_the_others_out(reduction, tmp_path):
    (tmp_path / "one.cl").write_text("""kernel void square(global const int* v, global ulong* out) {
        long value = v[get_global_id(0)]; out[get_global_id(0)] = value * value; }""")
    done = clreplay(reduction, "--source", tmp_path / "one.cl", "--no-bench", "--json")
    assert [each["kernel"] for each in json.loads(done.stdout)["results"]] == ["square"]
    assert "leaving out 2 kernels" in done.stderr


@pytest.mark.parametrize("local, named", [
    ("7", "groups of 7"), ("8x8", "dimension"), ("8192", "WORK_GROUP_SIZE")])
def test_an_illegal_work_group_is_skipped(vector_add, local, named):
    result = only_result(vector_add, "--local", local, status=3)
    assert result["status"] == "skipped" and named in result["reason"]


def test_tuning_rejects_what_is_wrong_or_crashes(spin):
    report = harness.replay(spin, "--tune", "WORK=-1,-2,oops,20000,1", "--repeat", 12)
    (tuning,) = report["tuning"]
    assert [each["status"] for each in tuning["trials"]] == [
        "mismatch", "crashed", "build_failed", "exact", "exact"]
    assert tuning["trials"][3]["dropped"] and tuning["winner"]["options"] == "-DWORK=1"
    assert report["benchmarks"][0]["change"]["verdict"] == "faster"
    text = clreplay(spin, "--tune", "WORK=20000", "--repeat", 6).stdout
    assert "no configuration is measurably faster" in text


@pytest.mark.parametrize("selection", [[], ["--launches", 0]], ids=str)
def test_a_winner_must_pass_on_every_snapshot(tmp_path, selection):
    source = SPIN.replace("WORK == -1", "(WORK == 1 && x[get_global_id(0)] > get_global_id(0))")
    capture = capture_kernels(tmp_path, source, "spin", "spin", items=256)
    (tuning,) = harness.replay(capture, "--tune", "WORK=1,20000", "--repeat", 6, *selection)["tuning"]
    assert tuning["winner"] is None and "on launch 1" in tuning["trials"][0]["reason"]


def test_a_baseline_of_too_few_samples_passes_nothing(spin, tmp_path):
    (tmp_path / "baseline.json").write_text(clreplay(spin, "--json", "--repeat", 3).stdout)
    done = clreplay(spin, "--baseline", tmp_path / "baseline.json", "--max-slowdown", 5000, status=3)
    assert "6 samples" in done.stdout


def test_a_comment_in_an_edit_selects_no_kernel(reduction, tmp_path):
    (source,) = reduction.glob("programs/*.cl")
    edit = source.read_text().replace("reduce_max", "reduce_top") + "// was reduce_max\n"
    (tmp_path / "edit.cl").write_text(edit)
    assert "does not name: reduce_max" in clreplay(reduction, "--no-bench", "--source", tmp_path / "edit.cl").stderr


def test_the_work_group_follows_a_tuned_tile(matrix_multiply):
    (tuning,) = harness.replay(matrix_multiply, "--tune", "TILE=4,8", "--repeat", 6)["tuning"]
    assert [(each["options"], each["local"], each["status"]) for each in tuning["trials"]] == [
        ("-DTILE=4", [4, 4], "exact"), ("-DTILE=8", [4, 4], "mismatch"), ("-DTILE=8", [8, 8], "exact")]


def test_tune_local_tries_the_sizes_that_divide_the_launch(tmp_path):
    capture = capture_kernels(tmp_path, SPIN, "spin", items=48)
    (tuning,) = harness.replay(capture, "--tune-local", "--repeat", 6)["tuning"]
    halved = tuning["trials"].pop(1)
    assert (halved["global"], halved["status"]) == ([24], "mismatch")
    assert [each["local"] for each in tuning["trials"]] == [None, [8], [12], [16], [24], [48]]
    assert {each["status"] for each in tuning["trials"]} == {"exact"}


def test_the_baseline_gate(spin, reduction, tmp_path):
    baseline = tmp_path / "baseline.json"
    baseline.write_text(clreplay(spin, "--json", "--repeat", 12).stdout, encoding="utf-8-sig")
    gate = ["--baseline", baseline, "--repeat", 6, "--max-slowdown"]
    report = harness.replay(spin, *gate, 10, "--options", "-DWORK=20000", status=1)
    assert report["results"][0]["status"] == "exact" and report["benchmarks"][0]["too_slow"]
    assert not only_benchmark(spin, *gate, 100000, "--options", "-DWORK=20000")["too_slow"]
    assert only_benchmark(spin, *gate, 10, "--options", "-DWORK=10")["baseline"]["verdict"] == "faster"
    assert "not compared" in clreplay(reduction, *gate, 10, status=3).stdout
    assert "--cold" in clreplay(spin, *gate, 10, "--cold", status=2).stderr
