"""import clcapture. It runs in this very interpreter, which no kernel may take down."""

import concurrent.futures
import inspect
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import fidelity
import harness
from inspecting import Chains, capture_scene
from replay_support import VECTOR_ADD, capture_kernels, sample_fixture

MODULES = harness.BUILD / "python"
sys.path.insert(0, str(MODULES))
SECOND_DRIVER = ["oclgrind"] if harness.ICD_FILES["oclgrind"].exists() else []
os.environ.update(harness.on("pocl", *SECOND_DRIVER))
import clcapture  # noqa: E402

vector_add = sample_fixture("vector_add")
A = 0.5 * np.arange(4096, dtype=np.float32)
B = (1 + np.arange(4096) % 7).astype(np.float32)
FOR_EVER = VECTOR_ADD.replace("if (i < count)", "while (*(volatile global float*)b > 0)")
PARTICLE = np.dtype([("mass", "<f4"), ("id", "<i4")])


@pytest.fixture(scope="module")
def add(vector_add):
    return clcapture.open(vector_add).launches[0]


@pytest.fixture(scope="module")
def showcase(tmp_path_factory):
    folder = tmp_path_factory.mktemp("showcase") / "my capture é"
    capture_scene(folder, "showcase")
    return clcapture.open(folder)


def script(text, *arguments):
    return [harness.PYTHON, "-B", "-c", f"import sys; sys.path.insert(0, {str(MODULES)!r}); import clcapture\n{text}",
            *map(str, arguments)]


def test_a_launch_is_as_the_application_made_it(add):
    assert (add.kernel, add.source, add.options) == ("vector_add", VECTOR_ADD, "")
    assert (add.global_size, add.local_size, add.state, add.has_snapshot) == ((4096,), None, "complete", True)
    assert list(add.args) == ["a", "b", "sum", "count"] and add.args[3].value == add.args["count"].value == 4096
    assert add.args["a"].before.dtype == np.float32 and np.array_equal(add.args["a"].before, A)
    assert not add.args["sum"].before.any() and np.array_equal(add.args["sum"].after, A + B)
    assert add.args["a"].value is None and add.args["count"].before is None and "x" not in add.args


def test_launches_are_a_sequence(showcase):
    launches = showcase.launches
    assert [launch.kernel for launch in launches] == ["weigh"] * 3 + ["invert"] and len(launches) == 4
    assert launches[-1] == showcase.launch(3) and [each.number for each in launches[::-2]] == [3, 1]
    for index in 4, -5:
        with pytest.raises(IndexError, match="has 4 launches"):
            launches[index]


def test_structs_vectors_and_images_have_their_types(showcase):
    args = showcase.launches[0].args
    assert args["particles"].before.dtype == PARTICLE and list(args["particles"].before["id"]) == list(range(100, 116))
    assert list(args["particles"].after["mass"][2:7]) == [2, 9, 11, 13, 6]
    assert args["extra"].value.item() == (1.5, -7) and list(args["range"].value) == [3, 6]
    assert (args["factor"].value, args["big"].value, args["scratch"].size) == (2, 2**63 + 1, 32)
    assert [args[name].kind for name in ("scratch", "nothing")] == ["local", "null"]
    image = showcase.launches[3].args["to"].after
    assert image.shape == (48, 64, 4) and list(image[2, 3]) == [255 - 12, 255 - 10, 255, 255]


@pytest.mark.parametrize("case", ["memory.sub_buffer_and_parent", "image.3d", "image.padded_in_host_memory",
                                  "svm.list_named_by_exec_info", "argument.typedefs_and_structs",
                                  "program.link_with_embedded_headers", "program.headers_by_search_path",
                                  "program.header_path_built_by_macros", "program.header_by_absolute_path"])
def test_outputs_are_what_the_host_computed(tmp_path, case):
    recording = fidelity.record_case(tmp_path, case, "pocl")
    for number, expectation in recording.expectations().items():
        launch = clcapture.open(recording.capture).launch(number)
        memory = {name: each for name, each in launch.args.items() if each.before is not None}
        result = launch.replay(source=launch.source, args={name: each.before for name, each in memory.items()})
        assert result.status == "exact" and result.outputs.keys() == memory.keys()
        for name, each in memory.items():
            assert result.outputs[name].tobytes() == each.after.tobytes()
            assert each.after.tobytes() == expectation.arguments.get(f"arg{each.index}.bin", each.after.tobytes())


def test_three_lanes_and_padding(tmp_path):
    source = """typedef struct { char tag; float3 at; } Mark;
                kernel void k(global int3* v, global Mark* m) { if (get_global_id(0) == 1) v[1].z += m[0].tag + 7; }"""
    launch = clcapture.open(capture_kernels(tmp_path, source, "k", items=16)).launches[0]
    vectors, marks = launch.args["v"].before, launch.args["m"].before
    assert vectors.tolist() == [[0, 1, 2], [4, 5, 6], [8, 9, 10], [12, 13, 14]]
    assert marks["tag"].tolist() == [0, 8] and marks["at"].shape == (2, 3) and marks.itemsize == 32
    vectors[1, 2] = 100
    assert launch.replay(args={"v": vectors}).outputs["v"][1].tolist() == [4, 5, 107]
    with pytest.raises(ValueError, match="'v' and argument 'm' share memory"):
        launch.replay(args={"v": vectors, "m": marks})


def test_other_inputs_are_unverified_unless_something_is_expected(add):
    a = np.random.default_rng(0).random(4096, np.float32)
    result = add.replay(device="cpu", args={"a": a, "count": 5}, local_size=(64,))
    wanted = np.where(np.arange(4096) < 5, a + B, np.float32(0))
    assert result.status == "unverified" and not result and np.array_equal(result.outputs["sum"], wanted)
    assert add.replay(args={"a": a, "count": 5}, expected={"sum": wanted}).status == "exact"
    wrong = add.replay(args={"a": a, "count": 6}, expected={"sum": wanted})
    assert wrong.status == "mismatch" and wrong.details["differences"][0]["first_index"] == 5
    assert add.replay(args={"a": a}, expected={"sum": np.nextafter(a + B, 0)}).status == "close"
    assert add.replay(args={"a": a}, expected={"sum": a + B + 0.25}, atol=0.5).status == "close"
    assert add.replay(args={"a": a[::-1]}, reference=[*SECOND_DRIVER, "pocl"][0]).status == "exact"
    assert add.replay().status == "exact" and np.array_equal(add.args["a"].before, A)


def test_structs_and_images_can_be_given(showcase):
    weigh, invert = showcase.launches[0], showcase.launches[3]
    particles = np.ones(16, PARTICLE)
    outputs = weigh.replay(args={"particles": particles, "extra": np.array((4, 0), PARTICLE), "range": (0, 2),
                                 "factor": np.float32(3), "scratch": 64}).outputs
    assert outputs["particles"]["mass"][:3].tolist() == [15, 15, 1]
    picture = np.random.default_rng(0).integers(0, 256, (48, 64, 4), np.uint8)
    assert invert.replay(args={"from": picture}, expected={"to": 255 - picture}).status == "exact"


def test_an_edit_is_judged_as_clreplay_judges_it(add, vector_add, tmp_path):
    edit = tmp_path / "my edit.cl"
    edit.write_bytes(b"\xef\xbb\xbf" + VECTOR_ADD.replace("+ b", "- b").replace("\n", "\r\n").encode())
    (entry,) = harness.replay(vector_add, "--no-bench", "--source", edit, status=1)["results"]
    for source in edit, edit.read_text(), edit.read_bytes():
        result = add.replay(source=source)
        assert (result.status, result.reason) == ("mismatch", entry["reason"])
        assert np.array_equal(result.outputs["sum"], A - B)
    broken = add.replay(source=VECTOR_ADD.replace("b[i]", "missing"))
    assert broken.status == "build_failed" and "missing" in broken.log and broken.outputs == {}
    assert add.replay(source=VECTOR_ADD.replace("b[i]", "TERM"), options="-DTERM=b[i]").passed
    assert add.replay(source=VECTOR_ADD.replace("if (", 'if (i == 9) printf("%d", 42); if (')).output == "42"


def test_a_header_is_read_anew_for_each_call(add, tmp_path):
    edit = tmp_path / "edit.cl"
    edit.write_text('#include "gain.h"\n' + VECTOR_ADD.replace("a[i] + b[i]", "a[i] + GAIN * b[i]"))
    assert add.replay(source=edit).status == "build_failed"
    for gain, status in (1, "exact"), (2, "mismatch"), (1, "exact"):
        (tmp_path / "gain.h").write_text(f"#define GAIN {gain}\n")
        assert add.replay(source=edit).status == status


def test_an_expected_array_that_a_rule_ignores_is_named(add, tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\nkernel = "*"\nargument = "sum"\nignore = true\n')
    result = add.replay(expected={"a": A, "sum": A}, rules=tmp_path / "rules.toml")
    assert (result.status, result.reason) == ("close", "a rule ignores sum")


def test_a_capture_that_was_removed_says_so(tmp_path):
    launch = clcapture.open(capture_kernels(tmp_path, "kernel void k(global int* a) { *a = 1; }", "k")).launches[0]
    shutil.rmtree(tmp_path / "capture")
    with pytest.raises(clcapture.Error, match="was removed"):
        launch.args[0].after


def test_python_may_end_while_a_daemon_thread_replays(vector_add):
    text = """import clcapture, sys, threading, time
launch = clcapture.open(sys.argv[1]).launches[0]
launch.replay()
threading.Thread(target=lambda: [launch.replay() for _ in iter(int, 1)], daemon=True).start()
time.sleep(0.1)"""
    for _ in range(4):
        assert harness.run(harness.PYTHON, "-c", text, vector_add,
                           env={**harness.on("pocl"), "PYTHONPATH": str(MODULES)}).stderr == ""


def test_a_crash_and_a_hang_are_results(add):
    crashing = VECTOR_ADD.replace("sum[i] =", "sum[i + (1L << 44)] =")
    crash = add.replay(source=crashing)
    assert crash.status == "crashed" and "SIGSEGV" in crash.reason
    assert add.benchmark(source=crashing).median_ns is None
    assert add.replay(source=FOR_EVER, timeout=0.5).status == "timeout"
    assert add.replay().status == "exact"


def test_ctrl_c_ends_a_replay_and_spoils_no_later_one(vector_add):
    text = f"""
import time
launch = clcapture.open(sys.argv[1]).launches[0]
for wait in lambda: launch.replay(source={FOR_EVER!r}), lambda: time.sleep(60):
    try:
        print(launch.replay().status, flush=True)
        wait()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
print(launch.replay().status)"""
    with subprocess.Popen(script(text, vector_add), env=harness.environment(), stdout=subprocess.PIPE, text=True,
                          start_new_session=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as python:
        for _ in range(2):
            assert python.stdout.readline() == "exact\n"
            time.sleep(1)
            os.killpg(python.pid, signal.SIGINT)
            assert python.stdout.readline() == "interrupted\n"
        assert python.stdout.read() == "exact\n"
    assert python.returncode == 0


def sum_with(launch, count):
    return float(launch.replay(args={"a": np.full(4096, count, np.float32)}).outputs["sum"][0])


def test_threads_and_forks_each_get_their_own_result(add):
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda count: sum_with(add, count), range(6))) == [1, 2, 3, 4, 5, 6]
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(int(sum_with(add, 8))))
    child.start()
    child.join()
    assert (child.exitcode, sum_with(add, 2)) == (9, 3)


def test_a_worker_that_died_while_it_was_idle_is_replaced(add):
    assert add.replay().status == "exact"
    for worker in harness.run("pgrep", "-P", os.getpid(), "clreplay").stdout.split():
        os.kill(int(worker), signal.SIGKILL)
        os.waitid(os.P_PID, int(worker), os.WEXITED | os.WNOWAIT)
    assert add.replay().status == "exact"


@pytest.mark.parametrize("keywords, error, words", [
    ({"tune": {"N": [1]}, "no_bench": True}, ValueError, "--no-bench cannot be used with --tune"),
    ({"time_limit": 5}, ValueError, "needs --reduce"),
    ({"launches": 1.5}, TypeError, "whole numbers"),
    ({"local": 8, "local_size": 8}, TypeError, "are the same"),
    ({"explain": "no"}, TypeError, "explain takes True or False"),
    ({"device": []}, ValueError, "device names no device"),
    ({"explains": True}, TypeError, "unexpected keyword argument 'explains'"),
    ({"kernel": "nothing"}, clcapture.Error, "no kernel matches")])
def test_a_wrong_request_is_a_clear_exception(vector_add, keywords, error, words):
    with pytest.raises(error, match=words):
        clcapture.open(vector_add).replay(**keywords)


def test_every_flag_is_a_keyword():
    flags = set(re.findall(r"^  --([a-z-]+)", harness.run(harness.tool("clreplay"), "--help").stdout, re.MULTILINE))
    keywords = set(re.findall(r"^(\w+) ", clcapture.Capture.replay.__doc__.split("\n\n")[-1], re.MULTILINE))
    assert {name.replace("-", "_") for name in flags} ^ keywords == {
        "version", "json", "list_devices", "merge", "arg", "args", "local", "local_size", "global", "global_size"}


def test_a_benchmark_has_times_and_a_verdict(add):
    plain = add.benchmark(repeat=7)
    assert (plain.status, plain.samples, plain.ratio) == ("exact", 7, None)
    assert 0 < plain.ci_low_ns <= plain.median_ns <= plain.ci_high_ns
    changed = add.benchmark(options="-w", args={"a": A + 1}, repeat=7)
    assert changed.status == "unverified" and changed.ratio > 0


@pytest.mark.parametrize("keywords, error, words", [
    ({"args": {"a": A.astype(float)}}, TypeError, "a takes an array of float32, not of float64"),
    ({"args": {"a": A[:9]}}, ValueError, r"a takes an array of shape \(4096,\), not \(9,\)"),
    ({"args": {"a": A.reshape(64, 64)}}, ValueError, "shape"),
    ({"args": {"a": 1.0}}, TypeError, "NumPy array of float32, not float"),
    ({"args": {"count": 1.5}}, TypeError, "count is of type uint"),
    ({"args": {"count": "5"}}, TypeError, "count is of type uint"),
    ({"args": {"count": -1}}, ValueError, "does not fit uint"),
    ({"args": {"count": A}}, TypeError, "count"),
    ({"args": {"count": 1, 3: 2}}, ValueError, "twice"),
    ({"args": {"x": 1}}, KeyError, "it has a, b, sum, count"),
    ({"args": [A]}, TypeError, "dict"),
    ({"expected": {"count": 1}}, ValueError, "no memory"),
    ({"expected": {"sum": A}, "reference": 0}, ValueError, "one of them"),
    ({"local_size": (0,)}, ValueError, "0"),
    ({"local_size": (8, 8)}, ValueError, "1 dimension"),
    ({"global_size": 1.5}, TypeError, "whole numbers"),
    ({"source": 5}, TypeError, "source takes a str"),
    ({"source": " "}, ValueError, "empty"),
    ({"rtol": -1}, ValueError, "rtol"),
    ({"local": 8}, TypeError, "unexpected keyword argument 'local'"),
    ({"device": "abacus"}, clcapture.Error, "no device matches 'abacus'")])
def test_a_wrong_call_is_a_clear_exception(add, keywords, error, words):
    with pytest.raises(error, match=words):
        add.replay(**keywords)


def test_what_a_capture_lacks_is_said(tmp_path):
    with pytest.raises(clcapture.Error, match="capture"):
        clcapture.open(tmp_path / "nothing")
    harness.capture(tmp_path / "c", harness.app("ordeal"), "abort", 2, flags=["--launches", "0"], status=134)
    with pytest.warns(RuntimeWarning):
        capture = clcapture.open(tmp_path / "c")
    assert not capture.complete and capture.launches[1].args["stray"].value == 0
    for use in lambda: capture.launches[1].args["word"].before, capture.launches[1].replay:
        with pytest.raises(clcapture.Error, match="left out by --launches"):
            use()


def test_diff_is_that_of_clinspect(tmp_path):
    chains = Chains(tmp_path)
    good, bad = chains("good"), chains("bad", fault=5)
    diff = clcapture.diff(clcapture.open(good), bad)
    assert not diff.same and (diff.first_divergence["launch_a"], diff.first_divergence["index"]) == (5, 100)
    assert diff.details["first_divergence"] == harness.inspect("diff", good, bad, status=1)["first_divergence"]
    assert clcapture.diff(good, good).same and clcapture.diff(good, bad, atol=1).first_divergence is None
    assert clcapture.diff(good, bad, launches=range(5)).first_divergence is None
    assert clcapture.open(good).launches[5].diff(clcapture.open(bad).launches[5]).first_divergence["index"] == 100


def test_the_sample_runs(vector_add):
    printed = harness.run(harness.PYTHON, "-B", harness.ROOT / "samples/explore_capture.py", vector_add,
                          env={**harness.on("pocl"), "PYTHONPATH": str(MODULES)}).stdout
    assert "with random inputs: <Result exact>" in printed


def test_all_that_it_offers_has_a_docstring_and_a_stub():
    stub = (MODULES / "clcapture/__init__.pyi").read_text()
    parts = dict(re.findall(r"^class (\w+)(.*?)(?=^\S)", stub, re.MULTILINE | re.DOTALL))
    public = {name: each for name, each in vars(clcapture).items() if not name.startswith("_")}
    assert public.keys() == {*parts, *re.findall(r"^def (\w+)", stub, re.MULTILINE)}
    for name, each in public.items():
        members = {key: member for key, member in (vars(each).items() if inspect.isclass(each) else ())
                   if not key.startswith("_") and not inspect.isfunction(member)}
        assert each.__doc__ and all(member.__doc__ for member in members.values())
        assert members.keys() == set(re.findall(r"def ([a-z]\w*)", parts.get(name, "")))
