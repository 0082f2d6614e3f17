"""--junit, as a CI server's reader sees it."""

import re
import signal
import subprocess
import time
import xml.etree.ElementTree

import junitparser
import pytest

import harness
import stepping
from replay_support import VECTOR_ADD, capture_kernels, clreplay, edited, launcher, sample_fixture

vector_add = sample_fixture("vector_add")

# The store that races writes what is there, so every result is right.
KERNELS = """kernel void clean(global int* data) { data[get_global_id(0)] += 1; }
kernel void racy(global int* data) {
  int i = get_global_id(0), seen = data[i < 63 && i > 0 ? 0 : i];
  if (i == 0) data[0] = seen;
  else data[i] += 2;
}
"""


@pytest.fixture(scope="module")
def racy(tmp_path_factory):
    return capture_kernels(tmp_path_factory.mktemp("racy"), KERNELS, "racy", "clean", "racy")


def cases_in(file):
    """By class and name: None for a pass, or else the case's one result."""
    (suite,) = junitparser.JUnitXml.fromfile(str(file))
    cases = {(case.classname, case.name): next(iter(case.result), None) for case in suite}
    kinds = [type(result) for result in cases.values()]
    stated = xml.etree.ElementTree.parse(file).find("testsuite").attrib
    assert [int(stated[key]) for key in ("tests", "failures", "errors", "skipped")] == [
        len(cases), *map(kinds.count, (junitparser.Failure, junitparser.Error, junitparser.Skipped))]
    return cases


def outcomes(cases):
    return {key: "passed" if result is None else f"{type(result).__name__} {result.type}"
            for key, result in cases.items()}


def replayed(folder, *words, **options):
    file = folder / "reports/junit.xml"
    clreplay(*words, "--junit", file, **options)
    return cases_in(file)


RACES = {("racy", "launch 0"): "Failure race", ("clean", "launch 1"): "passed", ("racy", "launch 2"): "Failure race"}


def test_a_finding_fails_every_launch_that_has_it(racy, tmp_path):
    cases = replayed(tmp_path, racy, "--sanitize", status=1)
    assert outcomes(cases) == RACES
    failure = cases["racy", "launch 2"]
    assert re.match(r".*\.cl:[34]: race: data\[0\]", failure.message)
    assert "data[i < 63 && i > 0 ? 0 : i]" in failure.text and "kernel racy, launch 2" in failure.text


def test_merged_shards_have_the_cases_of_one_run(racy, tmp_path):
    for index in range(2):
        clreplay(racy, "--sanitize", "--shard", f"{index}/2", "--results", tmp_path / "shards")
    assert outcomes(replayed(tmp_path, "--merge", tmp_path / "shards", status=1)) == RACES


def test_a_pass_has_its_time_and_a_mismatch_names_its_argument(vector_add, tmp_path):
    report = harness.replay(vector_add, "--repeat", 3, "--junit", tmp_path / "right.xml")
    ((case,),) = junitparser.JUnitXml.fromfile(str(tmp_path / "right.xml"))
    assert (case.classname, case.name, case.result) == ("vector_add", "launch 0", [])
    assert round(case.time * 1e9) == report["benchmarks"][0]["median_ns"]
    (failure,) = replayed(tmp_path, vector_add, "--no-bench", *edited(tmp_path, "+", "-"), status=1).values()
    assert isinstance(failure, junitparser.Failure) and failure.message.startswith("mismatch: argument 'sum': ")


def test_what_cannot_be_verified_is_skipped_with_the_reason(vector_add, tmp_path):
    (skip,) = replayed(tmp_path, vector_add, "--no-bench", "--options=-DUNREAD", status=3).values()
    assert isinstance(skip, junitparser.Skipped) and "-DUNREAD was not applied" in skip.message


def test_a_build_that_fails_is_an_error_with_its_log(vector_add, tmp_path):
    (error,) = replayed(tmp_path, vector_add, *edited(tmp_path, "b[i]", "missing"), status=1).values()
    assert (type(error), error.type) == (junitparser.Error, "build_failed") and "'missing'" in error.text


def test_a_slowdown_past_the_limit_fails_every_launch_of_its_kernel_and_size(tmp_path):
    source = "kernel void slow(global int* x) { x[0] += 1; }\nkernel void other(global int* x) { x[0] += 2; }"
    capture = capture_kernels(tmp_path, source, "slow", "other", "slow", items=1)
    edit = edited(tmp_path, "x[0] += 1", "for (volatile int n = 0; n < 1000000; ++n) {} x[0] += 1", source)
    gate = [capture, *edit, "--repeat", 8, "--max-slowdown"]
    cases = replayed(tmp_path, *gate, 2000, status=1)
    assert outcomes(cases) == {("slow", "launch 0"): "Failure slowdown", ("other", "launch 1"): "passed",
                               ("slow", "launch 2"): "Failure slowdown"}
    assert "times as long as the original" in cases["slow", "launch 0"].message
    assert list(replayed(tmp_path, *gate, 1e12).values()) == [None] * 3


def test_a_gate_that_cannot_decide_is_skipped(vector_add, tmp_path):
    cases = replayed(tmp_path, vector_add, "--options=-w", "--repeat", 2, "--max-slowdown", 10, status=3)
    assert outcomes(cases) == {("vector_add", "launch 0"): "passed",
                               ("clcapture", "not checked"): "Skipped not_checked"}


def test_each_device_has_its_own_case(vector_add, tmp_path):
    env = harness.miscompiling(r"a\[i\] \+", "a[i] -", "oclgrind")
    assert outcomes(replayed(tmp_path, vector_add, "--device", "all", "--no-bench", env=env, status=1)) == {
        ("vector_add", "launch 0 on device 0"): "Failure mismatch", ("vector_add", "launch 0 on device 1"): "passed"}


def test_a_chain_is_one_case(tmp_path):
    stepping.capture(tmp_path / "c", [*stepping.CHAIN, "--launches", "2-7"])
    assert outcomes(replayed(tmp_path, tmp_path / "c", "--no-bench")) == {("chain", "launches 2-7"): "passed"}
    edit = edited(tmp_path, "%= 1000", "%= 9", stepping.SOURCE)
    (failure,) = replayed(tmp_path, tmp_path / "c", "--no-bench", *edit, status=1).values()
    assert failure.type == "mismatch" and "argument 'state' of kernel total, at the end" in failure.text


@pytest.mark.parametrize("flags, why", [
    (["--no-such-flag"], "--no-such-flag"), (["--source", "missing.cl"], "missing.cl"),
    (["--kernel", "nothing"], "no kernel matches"), (["--max-slowdown", "5"], "needs something to compare"),
    (["--shard", "auto"], "give it to --merge"), (["--list-devices"], "cannot be used with")])
def test_a_run_that_cannot_start_replaces_an_earlier_file(vector_add, tmp_path, flags, why):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/junit.xml").write_text('<testsuite tests="1"><testcase name="old"/></testsuite>')
    env = {**harness.on("pocl"), "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    (error,) = replayed(tmp_path, vector_add, *flags, env=env, status=2).values()
    assert isinstance(error, junitparser.Error) and why in error.message


def test_a_run_that_is_killed_leaves_an_error(vector_add, tmp_path):
    file = tmp_path / "junit.xml"
    with subprocess.Popen([harness.tool("clreplay"), vector_add, "--repeat", "1000000", "--junit", file],
                          env=harness.environment()) as process:
        while not file.exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert outcomes(cases_in(file)) == {("clcapture", "run"): "Error error"}


def test_any_bytes_stay_text(tmp_path):
    # Markup, a control, stray and overlong bytes, a surrogate, a character that XML forbids, and two that it allows.
    name = b"<a b=\"&amp;\">]]>\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbf" + "é😀".encode()
    (error,) = replayed(tmp_path, name.decode(errors="surrogateescape"), cwd=tmp_path, status=2).values()
    shown = r'<a b="&amp;">]]>\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbfé😀 does not exist'
    assert (error.message, error.text) == (shown, shown)


def test_a_pipe_gets_one_document(vector_add):
    text = clreplay(vector_add, "--no-bench", "--junit", "/dev/stderr").stderr
    assert junitparser.JUnitXml.fromstring(text.encode()).tests == 1


def test_the_capture_is_not_overwritten(vector_add):
    before = (vector_add / "capture.json").read_bytes()
    assert "part of the capture" in clreplay(vector_add, "--junit", vector_add / "capture.json", status=2).stderr
    assert (vector_add / "capture.json").read_bytes() == before


def test_python_writes_it_too(vector_add, tmp_path):
    script = """
import sys, clcapture
capture = clcapture.open(sys.argv[1])
capture.replay(source=sys.argv[2], no_bench=True, shard="0/1", results="shards", junit="wrong.xml")
clcapture.merge("shards", junit="merged.xml")
try:
    capture.replay(repeat=0, junit="refused.xml")
except ValueError:
    pass
"""
    harness.run(harness.PYTHON, "-c", script, vector_add, VECTOR_ADD.replace("+", "-"), cwd=tmp_path,
                env={**harness.on("pocl"), "PYTHONPATH": str(harness.BUILD / "python")})
    for name in "wrong.xml", "merged.xml":
        assert outcomes(cases_in(tmp_path / name)) == {("vector_add", "launch 0"): "Failure mismatch"}
    assert "--repeat must be" in cases_in(tmp_path / "refused.xml")["clcapture", "run"].message


def sanitized(folder, *command, **options):
    harness.capture(folder / "c", *command, flags=["--sanitize", "--junit", folder / "junit.xml"], **options)
    return outcomes(cases_in(folder / "junit.xml"))


APPLICATION_PASSES = {("application", "host calls"): "passed", ("application", "exit status"): "passed"}


def test_clcapture_writes_the_findings_of_its_run(tmp_path):
    assert sanitized(tmp_path, *launcher(KERNELS, "racy", "clean", "racy"), status=1) == RACES | APPLICATION_PASSES


def test_an_application_that_fails_is_an_error(tmp_path):
    assert sanitized(tmp_path, "sh", "-c", f"{harness.tool('vector_add')}; exit 7", status=7) == {
        ("vector_add", "launch 0"): "passed", **APPLICATION_PASSES, ("application", "exit status"): "Error exit_status"}
    assert sanitized(tmp_path, "true", status=125) == {("clcapture", "run"): "Error error"}


def test_a_fault_in_the_hosts_calls_has_its_own_case(tmp_path):
    script = harness.PYOPENCL + """
context = cl.create_some_context(interactive=False)
queue, kernel = cl.CommandQueue(context), cl.Program(context, sys.argv[1]).build().clean
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.zeros(64, "int32"))
kernel(queue, (64,), None, data).wait()
try:
    cl.enqueue_copy(queue, numpy.zeros(65, "int32"), data)
except cl.Error:
    pass
"""
    assert sanitized(tmp_path, harness.PYTHON, "-c", script, KERNELS, status=1) == {
        ("clean", "launch 0"): "passed", **APPLICATION_PASSES, ("application", "host calls"): "Failure failed_call"}
