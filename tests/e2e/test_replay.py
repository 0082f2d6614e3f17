"""clreplay's verdicts, selection, devices and shards."""

import json
import os
import shutil

import numpy
import pytest

import harness
from replay_support import capture_kernels, clreplay, edited, only_result, sample_fixture

vector_add_fixture = sample_fixture("vector_add")
reduction_fixture = sample_fixture("reduction")
out_of_bounds_fixture = sample_fixture("out_of_bounds")

ALL_DRIVERS = ["pocl", "intel", "oclgrind", "rusticl"]


def test_dump_holds_what_the_host_computes(vector_add, tmp_path):
    assert only_result(vector_add, "--dump", tmp_path / "a dump")["status"] == "exact"
    i = numpy.arange(4096)
    assert (numpy.fromfile(tmp_path / "a dump/0/arg2.bin", "float32") == 0.5 * i + 1 + i % 7).all()
    assert sorted(os.listdir(tmp_path / "a dump/0")) == ["arg0.bin", "arg1.bin", "arg2.bin"]


def test_only_the_last_element_wrong_is_a_mismatch(vector_add, tmp_path):
    flags = edited(tmp_path, "a[i] + b[i]", "a[i] + b[i] + (i == count - 1)")
    result = only_result(vector_add, *flags, status=1)
    assert result["status"] == "mismatch" and "run to run" not in result["reason"]
    i = numpy.arange(4096)
    # 0.5 * 4095 + 1 + 4095 % 7, where floats are 2 ** -12 apart.
    assert result["differences"] == [
        {"argument": "sum", "elements": 4096, "differing": 1, "beyond_tolerance": 1, "first_index": 4095,
         "expected": "2048.5", "actual": "2049.5", "max_absolute_error": 1.0, "max_ulp": 4096,
         "relative_l2": pytest.approx(1 / numpy.linalg.norm(0.5 * i + 1 + i % 7)),
         "rule": {"kernel": "vector_add", "argument": "sum", "rtol": 0.001}}]
    text = clreplay(vector_add, "--no-bench", *flags, status=1).stdout
    assert all(part in text for part in ["mismatch", "sum", "[4095]", "2048.5", "2049.5", "4,096 ULP"])


@pytest.mark.parametrize("flags, status", [
    ([], "close"), (["--ulp", 1], "close"), (["--ulp", 0], "mismatch"), (["--rtol", 1e-9], "mismatch"),
    (["--atol", 0.001], "close")])
def test_tolerance_of_one_ulp(vector_add, tmp_path, flags, status):
    flags = [*flags, *edited(tmp_path, "a[i] + b[i]", "as_float(as_int(a[i] + b[i]) + 1)")]
    assert only_result(vector_add, *flags, status=int(status == "mismatch"))["status"] == status


def test_a_write_to_an_input_is_a_mismatch(vector_add, tmp_path):
    flags = edited(tmp_path, "sum[i] = a[i] + b[i];", "sum[i] = a[i] + b[i], ((global float*)b)[i] = 0;")
    result = only_result(vector_add, *flags, status=1)
    assert [each["argument"] for each in result["differences"]] == ["b"]


def test_each_launch_starts_from_its_own_inputs(tmp_path):
    """The edit spoils launch 1 alone, in a chunk that the next launch's snapshot has unchanged."""
    source = """kernel void bump(global int* x) { if (get_global_id(0) == 0) ++x[0];
                  #ifdef SPOIL
                  if (get_global_id(0) == 0 && x[0] == 2) x[1999999] = -1;
                  #endif
                }"""
    capture = capture_kernels(tmp_path, source, "bump", "bump", "bump", items=2000000)
    results = harness.replay(capture, "--no-bench", "--options", "-DSPOIL", status=1)["results"]
    assert [each["status"] for each in results] == ["exact", "mismatch", "exact"]
    assert results[1]["differences"][0]["first_index"] == 1999999


def test_nothing_compared_is_no_pass(tmp_path):
    source = "kernel void bare() {} kernel void idle(global int* x) { if (x[0] < 0) x[1] = 0; }"
    capture = capture_kernels(tmp_path, source, "bare", "idle")
    assert harness.statuses(capture, status=3) == ["unverified", "exact"]
    result = only_result(capture, "--kernel", "idle", "--local", "1", status=3)
    assert result["status"] == "unverified" and "changes memory" in result["reason"]


def test_selection_and_launches_without_a_snapshot(tmp_path):
    harness.capture(tmp_path / "c", harness.tool("reduction"), flags=["--kernel", "reduce_*"])
    launches = harness.inspect("launches", tmp_path / "c")["launches"]
    report = harness.replay(tmp_path / "c", "--no-bench")
    assert [each["launch"] for each in report["results"]] == [
        each["launch"] for each in launches if each["kernel"] != "square"]
    (gap,) = report["not_snapshotted"]
    assert gap["launches"] == 1 and "--kernel" in gap["reason"]
    assert "1 launch not replayed" in clreplay(tmp_path / "c", "--no-bench").stdout
    assert only_result(tmp_path / "c", "--launches", "0-1")["launch"] == 1
    chosen = harness.replay(tmp_path / "c", "--no-bench", "--kernel", "*max", "--process", 0)["results"]
    assert {each["kernel"] for each in chosen} == {"reduce_max"}
    assert "--kernel" in clreplay(tmp_path / "c", "--kernel", "square", status=2).stderr


@pytest.mark.parametrize("flags, complaint", [
    (["--device", "abacus"], "abacus"), (["--device", "7"], "--list-devices"),
    (["--device", "gpu"], "gpu"), (["--launches", "9-3"], "reversed"), (["--launches", "5"], "no launch"),
    (["--kernel", "nope"], "nope"), (["--process", "3"], "process"), (["--repeat", "0"], "--repeat"),
    (["--repeat", "-1"], "--repeat"), (["--timeout", "0"], "--timeout"), (["--rtol", "nan"], "--rtol"),
    (["--atol", "1,5"], "--atol"), (["--local", "0"], "--local"), (["--local", "1,1,1,1"], "--local"),
    (["--shard", "2/2"], "from 0"), (["--shard", "auto"], "mpirun"), (["--results", "x"], "--shard"),
    (["--source", "absent.cl"], "absent.cl"), (["--source", "/dev/null"], "empty"),
    (["--source", "."], "directory"), (["--tune", "TILE"], "TILE=8"), (["--tune", "TYPO=1,2"], "TYPO"),
    (["--tune-local", "--no-bench"], "--no-bench"), (["--max-slowdown", "5"], "--baseline"),
    (["--baseline", "/dev/null"], "clreplay --json"), (["--dump", "/dev/null/x"], "/dev/null/x"),
    (["--frobnicate"], "--frobnicate")], ids=str)
def test_a_wrong_call_gets_one_line(vector_add, tmp_path, flags, complaint):
    done = clreplay(vector_add, *flags, status=2, cwd=tmp_path)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and complaint in done.stderr
    assert not os.listdir(tmp_path)


def test_no_capture_and_no_driver(vector_add, tmp_path):
    assert "capture" in clreplay(tmp_path, status=2).stderr
    assert "--help" in clreplay(status=2).stderr
    assert "no OpenCL device" in clreplay(vector_add, env={"OCL_ICD_VENDORS": str(tmp_path)}, status=2).stderr


@pytest.mark.parametrize("door", ["layer", "icd"])
def test_every_driver_is_listed_under_each_loader(door):
    listed = json.loads(clreplay("--list-devices", "--json", env=harness.on(*ALL_DRIVERS, door=door)).stdout)
    assert sorted(each["platform"] for each in listed["devices"]) == [
        "Intel(R) OpenCL", "Oclgrind", "Portable Computing Language", "rusticl"]


@pytest.mark.parametrize("flags, platform", [
    ([], "Portable Computing Language"), (["--device", "0"], "Intel(R) OpenCL"),
    (["--device", "PoCL"], "Portable Computing Language"), (["--device", " OCLGRIND"], "Oclgrind")], ids=str)
def test_device_choice(vector_add, flags, platform):
    report = harness.replay(vector_add, "--no-bench", *flags, env=harness.on("intel", "pocl", "oclgrind"))
    assert [each["platform"] for each in report["devices"]] == [platform]


def test_devices_side_by_side(reduction, tmp_path):
    env = harness.on(*ALL_DRIVERS)
    report = harness.replay(reduction, "--device", "all", "--repeat", 3, "--dump", tmp_path, env=env)
    assert [each["status"] for each in report["results"]] == ["exact"] * 4 * report["snapshots"]
    assert sorted(os.listdir(tmp_path)) == ["d0", "d1", "d2", "d3"]
    for device in report["devices"]:
        own = [each for each in report["benchmarks"] if each["device_index"] == device["index"]]
        assert device["projected_launches"] == report["launches"]
        assert device["projected_ns"] == pytest.approx(sum(each["median_ns"] * each["weight"] for each in own), abs=9)
        assert {each["clock"] for each in own} == {"host" if device["platform"] == "rusticl" else "device"}
    text = clreplay(reduction, "--device", "pocl", "--device", "rusticl", "--repeat", 3, env=env).stdout
    assert "projected total" in text and "1.00x" in text and "timed from the host" in text


def test_a_crash_costs_one_device_its_column(vector_add, tmp_path):
    flags = edited(tmp_path, "size_t i =", """
        #ifdef cl_khr_fp16
        *(volatile global int*)(size_t)count = 1;
        #endif
        size_t i =""")
    env = harness.on("intel", "pocl")
    assert harness.statuses(vector_add, "--device", "all", *flags, env=env, status=1) == ["crashed", "exact"]


def test_oclgrind_names_the_line_of_a_stray_write(out_of_bounds):
    assert harness.statuses(out_of_bounds) == ["exact"]
    result = only_result(out_of_bounds, env=harness.on("oclgrind"), status=1)
    assert result["status"] == "fault"
    assert all(part in result["reason"] for part in ["Invalid write of size 4", "line 4", "steps[i] ="])


def test_oclgrind_names_a_line_in_a_header(tmp_path):
    (tmp_path / "put.h").write_text("\n\nvoid put(global int* x, int i) {\n  x[i] = 7;\n}\n")
    source = '#include "put.h"\nkernel void k(global int* x) {\n  put(x, get_global_id(0) + 1);\n}'
    capture = capture_kernels(tmp_path, source, "k", options=f"-I {tmp_path}", items=63)
    result = only_result(capture, env=harness.on("oclgrind"), status=1)
    assert all(part in result["reason"] for part in ["line 4", "put.h", "x[i] = 7;"])


def test_damage_costs_only_the_launches_that_use_it(reduction, tmp_path):
    capture = shutil.copytree(reduction, tmp_path / "chunk")
    (chunks,) = capture.glob("processes/*/chunks")
    data = bytearray(chunks.read_bytes())
    data[20] ^= 1
    chunks.write_bytes(data)
    first, *rest = harness.replay(capture, "--no-bench", status=3)["results"]
    assert first["status"] == "skipped" and "damaged" in first["reason"]
    assert {each["status"] for each in rest} == {"exact"}


def test_a_damaged_program_is_never_built(reduction, tmp_path):
    capture = shutil.copytree(reduction, tmp_path / "program")
    (source,) = capture.glob("programs/*.cl")
    source.write_text(source.read_text() + "\n")
    for result in harness.replay(capture, "--no-bench", status=3)["results"]:
        assert result["status"] == "skipped" and source.name in result["reason"]


@pytest.mark.parametrize("count", [2, 9])
def test_shards_replay_each_launch_once(reduction, tmp_path, count):
    for index in range(count):
        done = clreplay(reduction, "--repeat", 1, "--json", "--shard", f"{index}/{count}")
        (tmp_path / f"{index}.json").write_text(done.stdout)
    files = sorted(tmp_path.iterdir())
    whole = harness.replay(reduction, "--repeat", 1)
    merged = json.loads(clreplay("--json", "--merge", *files).stdout)
    assert merged["results"] == whole["results"]
    assert [one["launch"] for one in merged["benchmarks"]] == [one["launch"] for one in whole["benchmarks"]]
    assert "shard 0/" in clreplay("--merge", *files[1:], status=2).stderr
    assert "twice" in clreplay("--merge", *files, files[0], status=2).stderr
    other = clreplay(reduction, "--no-bench", "--json", "--shard", f"0/{count}", "--launches", 1)
    files[0].write_text(other.stdout)
    assert "another run" in clreplay("--merge", *files, status=2).stderr


def test_output_never_lands_in_the_capture(reduction):
    assert "part of the capture" in clreplay(reduction, "--dump", reduction / "processes", status=2).stderr


def test_a_shard_that_fails_leaves_no_stale_verdict(reduction, tmp_path):
    flags = ["--no-bench", "--shard", "0/1", "--results", tmp_path]
    clreplay(reduction, *flags)
    clreplay("--merge", tmp_path)
    clreplay(reduction, *flags, "--device", "no such device", status=2)
    clreplay("--merge", tmp_path, status=2)


def test_mpi_ranks_share_the_work_and_one_verdict(reduction, tmp_path):
    (source,) = reduction.glob("programs/*.cl")
    flags = edited(tmp_path, "* values[i];", "* values[i] + 1;", source.read_text())
    harness.run(*harness.mpirun(3), harness.tool("clreplay"), reduction, "--no-bench", "--shard", "auto",
                "--results", tmp_path / "shards", *flags, env={**harness.on("pocl"), **harness.MPI})
    merged = json.loads(clreplay("--merge", tmp_path / "shards", "--json", status=1).stdout)
    assert [each["launch"] for each in merged["results"]] == list(range(merged["launches"]))
    first, *rest = [each["status"] for each in merged["results"]]
    assert first == "mismatch" and set(rest) == {"exact"}
    assert "1 mismatch" in clreplay("--merge", tmp_path / "shards", status=1).stdout


@pytest.mark.parametrize("value, is_address", [("(ulong)x", True), ("(ulong)x >> 12", False)])
def test_a_result_that_is_an_address_says_so(tmp_path, value, is_address):
    capture = capture_kernels(tmp_path, f"kernel void k(global ulong* x) {{ x[0] = {value}; }}", "k")
    assert ("is an address" in only_result(capture, status=1)["reason"]) == is_address
