"""clcapture run, env and doctor: doors, selection, closing lines and bad input."""

import os
import signal
import stat
import subprocess
import time

import pytest

from harness import BUILD, NVIDIA_LOADER, PYTHON, app, capture, environment, inspect, on, require, run, statuses, tool

CLCAPTURE = tool("clcapture")
LAYER = BUILD / "lib/libclcapture.so"
ORDEAL = app("ordeal")


def snapshotted(folder):
    return [launch["launch"] for launch in inspect("launches", folder)["launches"] if launch["snapshot"]]


@pytest.mark.parametrize("flags, expected", [
    ([], [0, 1, 2, 3]),
    (["--snapshot", "ALL"], list(range(10))),
    (["--snapshot=none"], []),
    (["--launches", "2-8"], [2, 3, 4, 5, 6, 7, 8]),
    (["--launches", " 1, 8-"], [1, 8, 9]),
    (["--snapshot", "auto", "--launches", "2-8"], [2, 3, 4, 5]),
    (["--kernel", "c*t"], [0, 1, 2, 3]),
    (["--kernel", "other"], []),
])
def test_selection_narrows_snapshots_and_timing_covers_everything(tmp_path, flags, expected):
    done = capture(tmp_path / "c", ORDEAL, "finish", 10, flags=flags)
    launches = inspect("launches", tmp_path / "c")["launches"]
    assert [launch["launch"] for launch in launches if launch["snapshot"]] == expected
    assert [launch["state"] for launch in launches] == ["complete"] * 10
    assert all(launch["device_ns"] > 0 for launch in launches)
    assert f"10 launches, {len(expected)} snapshots" in done.stderr
    assert ("without a snapshot" in done.stderr) == (len(expected) < 10)
    assert "next: clinspect" in done.stderr and "clcapture" not in done.stdout


def test_a_chosen_launch_is_not_missed_among_threads(tmp_path):
    chosen = list(range(3, 4000, 7))
    capture(tmp_path / "c", ORDEAL, "threads", 1000, flags=["--launches", ",".join(map(str, chosen))])
    assert snapshotted(tmp_path / "c") == chosen


def test_the_layer_does_not_keep_a_released_context_alive(tmp_path):
    capture(tmp_path / "c", ORDEAL, "context_destructor", flags=["--snapshot", "none"], timeout=60)
    assert [launch["state"] for launch in inspect("launches", tmp_path / "c")["launches"]] == ["complete"]


def test_the_itt_tasks_of_intels_driver_are_not_the_applications_phases(tmp_path):
    capture(tmp_path / "c", ORDEAL, "finish", env=on("intel"))
    assert inspect("summary", tmp_path / "c")["phases"] == []


@pytest.mark.parametrize("flags, count", [([], 0), (["--binaries"], 1)])
def test_the_drivers_binary_is_saved_on_request(tmp_path, flags, count):
    capture(tmp_path / "c", ORDEAL, "finish", flags=flags)
    assert [path.read_bytes()[:7] for path in tmp_path.glob("c/programs/*.bin")] == [b"poclbin"] * count


def test_a_failed_build_keeps_its_source_and_log(tmp_path):
    source = "kernel void broken() { undeclared_name = 1; }"
    script = f"import pyopencl as cl; cl.Program(cl.create_some_context(False), {source!r}).build()"
    capture(tmp_path / "c", PYTHON, "-c", script, env={**on("pocl"), "PYOPENCL_NO_CACHE": "1"}, status=1)
    assert any(source in path.read_text() for path in tmp_path.glob("c/programs/*.cl"))
    assert any("undeclared_name" in path.read_text() for path in tmp_path.glob("c/programs/*.log"))


def test_a_flag_wins_over_its_variable(tmp_path):
    env = {**on("pocl"), "CLCAPTURE_SNAPSHOT": "none", "CLCAPTURE_OUTPUT": str(tmp_path / "by variable")}
    run(CLCAPTURE, "run", ORDEAL, "finish", env=env)
    run(CLCAPTURE, "run", "--snapshot", "all", "-o", tmp_path / "by flag", ORDEAL, "finish", env=env)
    assert snapshotted(tmp_path / "by variable") == []
    assert snapshotted(tmp_path / "by flag") == [0, 1, 2]


def test_the_capture_is_private_and_follows_no_change_of_folder(tmp_path):
    run(CLCAPTURE, "run", "-o", "capture/", "env", "-C", "/", ORDEAL, "finish", cwd=tmp_path)
    assert snapshotted(tmp_path / "capture") == [0, 1, 2]
    for path in [tmp_path / "capture", *(tmp_path / "capture").rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.parametrize("door", ["layer", "icd"])
def test_env_does_what_run_does_and_processes_join(tmp_path, door):
    folder = tmp_path / "it's a $folder"
    script = 'eval "$("$0" env -o "$1" --snapshot all)" && "$2" finish 5 && "$2" finish 1'
    run("sh", "-c", script, CLCAPTURE, folder, ORDEAL, env=on("pocl", door=door))
    assert statuses(folder) == ["exact"] * 6
    # Replay must not record itself in a shell that still has the exports.
    run("sh", "-c", 'eval "$("$0" env -o "$1")" && "$2" "$1" --no-bench', CLCAPTURE, folder, tool("clreplay"),
        env=on("pocl", door=door))
    assert len(inspect("summary", folder)["processes"]) == 2


@pytest.mark.parametrize("door", ["layer", "icd"])
def test_a_launch_is_recorded_once_with_both_doors_open(tmp_path, door):
    run(ORDEAL, "finish", env={**on("pocl", door=door), "OPENCL_LAYERS": f"{LAYER}:{LAYER}",
                               "OCL_ICD_FILENAMES": str(LAYER), "CLCAPTURE_OUTPUT": str(tmp_path / "c")})
    assert inspect("summary", tmp_path / "c")["launches"] == 3


def test_the_shim_is_added_only_for_a_loader_without_layers():
    assert "OCL_ICD_FILENAMES" not in run(CLCAPTURE, "env").stdout
    assert "OCL_ICD_FILENAMES" in run(CLCAPTURE, "env", env=on("pocl", door="icd")).stdout


def test_the_layer_brings_nothing_into_the_process():
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", LAYER).stdout.splitlines()}
    assert {name for name in exported if not name.startswith("__itt_")} == {
        "clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer",
        "clGetExtensionFunctionAddress", "clIcdGetPlatformIDsKHR", "clcapture_hook_library"}
    dynamic = run("readelf", "-d", LAYER).stdout
    assert "NODELETE" in dynamic
    assert not any(name in dynamic for name in ("libstdc++", "libgcc_s", "libOpenCL", "LLVM", "clang", "zstd"))


def test_run_passes_on_words_streams_and_status(tmp_path):
    done = run(CLCAPTURE, "run", "-o", tmp_path / "c", "sh", "-c", 'cat; echo "$@"; exit 42', "-", "--help", "-o",
               "--", "a b", input="typed\n", status=42)
    assert done.stdout == "typed\n--help -o -- a b\n"
    assert "nothing was captured" in done.stderr and "clcapture doctor" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_run_passes_on_signals(tmp_path, number):
    with subprocess.Popen([CLCAPTURE, "run", "-o", tmp_path / "c", ORDEAL, "pause", "0"], env=environment(),
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as launcher:
        assert launcher.stdout.readline() == "enqueued 0\n"
        launcher.send_signal(number)
        assert f"ended by signal {number:d}" in launcher.communicate(timeout=60)[1]
    assert launcher.returncode == 128 + number


COUNT_SIGNALS = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGUSR2])
if sys.argv[1] == "leaves":
    os.setpgid(0, 0)
print("ready", flush=True)
while (info := signal.sigwaitinfo([signal.SIGUSR1, signal.SIGUSR2])).si_signo == signal.SIGUSR1:
    print("passed on" if info.si_pid == os.getppid() else "direct", flush=True)
"""


@pytest.mark.parametrize("group, ways", [("stays", ["direct", "passed on"]), ("leaves", ["passed on"] * 2)])
def test_a_signal_to_the_process_group_arrives_once(tmp_path, group, ways):
    with subprocess.Popen([CLCAPTURE, "run", "-o", tmp_path / "c", PYTHON, "-c", COUNT_SIGNALS, group],
                          stdout=subprocess.PIPE, text=True, start_new_session=True) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        for send, way in list(zip([os.killpg, os.kill], ways)) * 3:
            time.sleep(0.2)
            send(launcher.pid, signal.SIGUSR1)
            assert launcher.stdout.readline() == way + "\n"
        launcher.send_signal(signal.SIGUSR2)
        assert launcher.stdout.read() == ""


def test_a_daemon_that_outlives_the_launcher_is_still_captured(tmp_path):
    os.mkfifo(tmp_path / "go")
    os.mkfifo(tmp_path / "done")
    script = '(read word <go; "$0" finish; echo >done) >/dev/null 2>&1 &'
    done = capture(tmp_path / "c", "sh", "-c", script, ORDEAL, cwd=tmp_path)
    (tmp_path / "go").write_text("\n")
    (tmp_path / "done").read_text()
    assert "nothing was captured" not in done.stderr and "left process" in done.stderr
    assert statuses(tmp_path / "c") == ["exact"] * 3


def test_every_kind_of_itt_task_ends_its_own_beginning(tmp_path):
    script = """
import ctypes, os, pyopencl as cl
class Id(ctypes.Structure):
    _fields_ = [("words", ctypes.c_uint64 * 3)]
itt = ctypes.CDLL(os.environ["INTEL_LIBITTNOTIFY64"])
itt.__itt_string_handle_create.restype = ctypes.c_void_p
name = lambda text: ctypes.c_void_p(itt.__itt_string_handle_create(text))
queue = cl.CommandQueue(context := cl.create_some_context(False))
kernel = cl.Program(context, "kernel void k() {}").build().k
itt.__itt_task_begin(None, Id(), Id(), name(b"outer"))
itt.__itt_task_begin_fn(None, Id(), Id(), ctypes.CDLL(None).Py_Initialize)
itt.__itt_task_begin_ex(None, None, None, Id(), Id(), name(b"timed"))
for end in itt.__itt_task_end, itt.__itt_task_end_ex, itt.__itt_task_end:
    kernel(queue, (1,), None).wait()
    end(None, None, None)
"""
    capture(tmp_path / "c", PYTHON, "-c", script, flags=["--snapshot", "none"])
    assert [launch["phase"] for launch in inspect("launches", tmp_path / "c")["launches"]] == [
        ["outer", "Py_Initialize", "timed"], ["outer", "Py_Initialize"], ["outer"]]


def test_a_door_that_the_loader_lacks_is_named(tmp_path):
    done = capture(tmp_path / "c", ORDEAL, "finish", flags=["--via", "layer"], env=on("pocl", door="icd"))
    assert done.stdout.endswith("right\n")
    assert f"{require(NVIDIA_LOADER)}/libOpenCL.so.1 has no layers" in done.stderr


@pytest.mark.parametrize("words, status, cause", [
    (["no-such-program"], 127, "No such file"),
    (["/etc/passwd"], 126, "Permission denied"),
    (["/"], 126, "Permission denied"),
    ([], 125, "name the application"),
    (["--launches", "9-3", "true"], 125, "reversed"),
    (["--launches", "a-b", "true"], 125, "whole number"),
    (["--snapshot", "some", "true"], 125, "auto, distinct, nonfinite, chain, all, none"),
    (["--max-size", "lots", "true"], 125, "not a size"),
    (["--no-such-flag", "true"], 125, "--no-such-flag"),
    (["-o", "/etc/passwd", "true"], 125, "not a folder"),
])
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, words, status, cause):
    done = run(CLCAPTURE, "run", *words, status=status, cwd=tmp_path)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and cause in done.stderr
    assert os.listdir(tmp_path) == []


def test_a_folder_in_use_is_refused_and_untouched(tmp_path):
    capture(tmp_path / "capture", ORDEAL, "finish")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/thesis.tex").write_text("years of work")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    for name in ("capture", "other"):
        done = capture(tmp_path / name, ORDEAL, "finish", status=125)
        assert done.stdout == "" and done.stderr.count("\n") == 1 and "in use" in done.stderr
    assert contents() == before


def test_a_run_that_captured_nothing_does_not_block_the_next(tmp_path):
    capture(tmp_path / "c", "true")
    capture(tmp_path / "c", ORDEAL, "finish")
    assert snapshotted(tmp_path / "c") == [0, 1, 2]


def test_a_bad_variable_costs_only_the_capture(tmp_path):
    done = run(ORDEAL, "finish", cwd=tmp_path,
               env={**on("pocl"), "OPENCL_LAYERS": str(LAYER), "CLCAPTURE_LAUNCHES": "9-3"})
    assert done.stdout.endswith("right\n") and done.stderr.count("\n") == 1 and "reversed" in done.stderr
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("door", ["layer", "icd"])
def test_doctor_captures_through_the_loaders_door(door):
    lines = run(CLCAPTURE, "doctor", env=on("pocl", door=door)).stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("--via") and "works" in line] == [door, "preload"]
    assert lines[-1].split() == ["default", "--via", door]
    assert any("Portable Computing Language" in line for line in lines)


def test_doctor_fails_without_a_driver(tmp_path):
    assert "install a driver" in run(CLCAPTURE, "doctor", env={"OCL_ICD_VENDORS": str(tmp_path)}, status=1).stdout
