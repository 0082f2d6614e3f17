"""The application dies, or capture cannot go on."""

import os
import random
import re
import resource
import shlex
import signal
import subprocess
import time

import pytest

from harness import BUILD, app, capture, environment, inspect, on, replay, run, statuses, tool

ORDEAL = app("ordeal")
PREPARED = {"OPENCL_LAYERS": str(BUILD / "lib/libclcapture.so")}


def states(folder):
    return [launch["state"] for launch in inspect("launches", folder)["launches"]]


def start(folder, *words, snapshot="all", **options):
    """The application itself, with no launcher between it and our signals."""
    env = {**on("pocl"), **PREPARED, "CLCAPTURE_OUTPUT": str(folder), "CLCAPTURE_SNAPSHOT": snapshot}
    return subprocess.Popen([ORDEAL, *words], env=environment(env), text=True, **options)


@pytest.mark.parametrize("how, status", [("abort", 128 + signal.SIGABRT), ("_exit", 3)])
def test_a_sudden_end_keeps_every_launch(tmp_path, how, status):
    capture(tmp_path / "c", ORDEAL, how, 3, status=status)
    assert states(tmp_path / "c") == ["complete"] * 3 + ["unfinished"]
    assert inspect("summary", tmp_path / "c")["complete"] is False
    assert statuses(tmp_path / "c", "--launches", "0-2") == ["exact"] * 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_capture_opens_while_it_is_written_and_after_a_signal(tmp_path, number):
    with start(tmp_path / "c", "pause", "3", stdout=subprocess.PIPE,
               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as application:
        assert "enqueued 3\n" in application.stdout
        try:
            assert states(tmp_path / "c") == ["complete"] * 3 + ["unfinished"]
            assert "still running" in run(tool("clinspect"), tmp_path / "c").stderr
        finally:
            application.send_signal(number)
    assert application.returncode == -number
    assert states(tmp_path / "c") == ["complete"] * 3 + ["unfinished"]
    assert "still running" not in run(tool("clinspect"), tmp_path / "c").stderr


def test_the_printed_commands_lead_from_a_crash_to_its_replay(tmp_path):
    def suggestion(done):
        words = shlex.split(re.search(r"launch 9 \(count\) never finished; to \w+ it: (.*)", done.stderr).group(1))
        return [tool(words[0]), *words[1:]]

    first = capture(tmp_path / "my run", ORDEAL, "segfault", 9, flags=[], status=128 + signal.SIGSEGV)
    assert states(tmp_path / "my run") == ["complete"] * 9 + ["unfinished"]
    second = run(*suggestion(first), status=128 + signal.SIGSEGV)
    results = replay(*suggestion(second)[1:], "--no-bench", status=1)["results"]
    assert [(result["launch"], result["status"]) for result in results] == [(9, "crashed")]


def test_a_hang_is_blamed_on_a_range_and_the_rerun_names_the_launch(tmp_path):
    def interrupt(command, last_line):
        with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as launcher:
            assert last_line in launcher.stdout
            time.sleep(1)
            launcher.terminate()
            return launcher.communicate(timeout=60)[1]

    said = interrupt([tool("clcapture"), "run", "-o", tmp_path / "c", ORDEAL, "hang", "15"], "enqueued 14\n")
    assert "never finished" not in said
    rerun = shlex.split(re.search(r"one of launches 4-14, .*to find out which: (.*)", said)[1])
    assert "launch 5 (count) never finished; to replay it" in interrupt([tool(rerun[0]), *rerun[1:]], "enqueued 4\n")


@pytest.mark.parametrize("flags", [["--snapshot", "all"], ["--snapshot", "none", "--callstacks"]])
def test_threads_are_cancelled_in_the_middle_of_a_launch(tmp_path, flags):
    assert capture(tmp_path / "c", ORDEAL, "cancel", 40, flags=flags).stdout == "right\n"
    assert states(tmp_path / "c") == ["complete"] * 40
    assert inspect("summary", tmp_path / "c")["complete"] is True


def test_two_hundred_kills_lose_no_launch(tmp_path):
    moments = random.Random(2026)
    run(ORDEAL, "finish")
    for kill in range(200):
        folder = tmp_path / str(kill)
        with start(folder, "busy", snapshot=moments.choice(["all", "auto"]), stdout=subprocess.PIPE) as application:
            # One kill in five comes while the capture is still being set up.
            log = application.stdout.readline() if kill % 5 else ""
            time.sleep(moments.uniform(0, 0.02 if kill % 5 else 0.15))
            application.kill()
            logged = (log + application.stdout.read()).count("\n")
        if logged or (folder / "capture.json").exists():
            run(tool("clinspect"), "check", folder)
            assert logged <= inspect("summary", folder)["launches"] <= logged + 1


def test_a_busy_capture_can_be_read_at_any_moment(tmp_path):
    with start(tmp_path / "c", "busy", stdout=subprocess.PIPE) as application:
        try:
            counts = []
            for _ in range(5):
                application.stdout.read(1 << 13)
                run(tool("clinspect"), "check", tmp_path / "c")
                counts.append(inspect("summary", tmp_path / "c")["launches"])
        finally:
            application.kill()
    assert 0 < counts[0] < counts[-1] and counts == sorted(counts)


def assert_cut_short_but_valid(folder, done, cause):
    assert done.stdout.endswith("right\n")
    assert done.stderr.count(cause) == 1, done.stderr
    run(tool("clinspect"), "check", folder)
    found = statuses(folder, status=None)
    assert found and set(found[:-1]) == {"exact"} and found[-1] in ("exact", "unverified")


def test_max_size_stops_snapshots_and_not_timing(tmp_path):
    done = capture(tmp_path / "c", ORDEAL, "churn", 20, flags=["--snapshot", "all", "--max-size", "2 MiB"])
    assert_cut_short_but_valid(tmp_path / "c", done, "reached --max-size 2.00 MiB")
    assert states(tmp_path / "c") == ["complete"] * 20
    assert 1 << 20 < next(tmp_path.glob("c/processes/*/chunks")).stat().st_size <= 2 << 20


@pytest.mark.parametrize("words, flags", [(["churn", 20], ["--snapshot", "all"]), (["finish", 60000], [])],
                         ids=["chunks", "journal"])
def test_a_file_size_limit_raises_no_signal(tmp_path, words, flags):
    run(ORDEAL, words[0], 1)
    limit = 2 << 20
    done = capture(tmp_path / "c", ORDEAL, *words, flags=flags,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert_cut_short_but_valid(tmp_path / "c", done, "file-size limit (ulimit -f)")


@pytest.mark.parametrize("words, flags", [(["churn", 20], "all"), (["finish", 60000], "auto")],
                         ids=["chunks", "journal"])
def test_a_full_disk_raises_no_signal(tmp_path, words, flags):
    (tmp_path / "disk").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c",
             'mount -t tmpfs -o size=1500k none disk && "$@" && cp -r disk/c c', "-"]
    if run(*mount, "mkdir", "disk/c", status=None, cwd=tmp_path).returncode != 0:
        pytest.skip("a small disk needs a mount namespace, which this user cannot make")
    (tmp_path / "c").rmdir()
    done = run(*mount, tool("clcapture"), "run", "-o", "disk/c", "--snapshot", flags, ORDEAL, *words, cwd=tmp_path)
    assert_cut_short_but_valid(tmp_path / "c", done, "No space left on device")


def test_an_unwritable_folder_costs_one_line(tmp_path):
    done = run(ORDEAL, "finish", env={**on("pocl"), **PREPARED, "CLCAPTURE_OUTPUT": "/proc/capture"})
    assert done.stdout == run(ORDEAL, "finish").stdout
    assert done.stderr.count("\n") == 1 and "not capturing: cannot create /proc/capture" in done.stderr


def test_no_memory_for_staging_costs_that_snapshot(tmp_path):
    done = capture(tmp_path / "c", ORDEAL, "out_of_memory", 1)
    assert done.stdout.endswith("right\n") and "no memory for staging" in done.stderr
    launches = inspect("launches", tmp_path / "c")["launches"]
    assert [(each["state"], each["snapshot"]) for each in launches] == [
        ("complete", True), ("complete", False), ("complete", True)]
    assert statuses(tmp_path / "c", status=3) == ["exact"] * 2


def test_the_applications_files_are_safe_when_it_closes_ours(tmp_path):
    done = capture(tmp_path / "c", ORDEAL, "close_descriptors", 2000, cwd=tmp_path)
    assert done.stdout.endswith("right\n") and "closed the capture's files" in done.stderr
    assert "closed descriptors" in done.stderr and "disk" not in done.stderr
    assert [path.stat().st_size for path in tmp_path.glob("own*")] == [0] * 8
    assert replay(tmp_path / "c", "--no-bench", status=3)["unchecked"]
    assert "stopped early" in run(tool("clinspect"), "diff", tmp_path / "c", tmp_path / "c", status=2).stderr
    run(tool("clinspect"), "check", tmp_path / "c")


def test_a_closed_stdout_does_not_become_the_journal(tmp_path):
    with start(tmp_path / "c", "finish", preexec_fn=lambda: os.close(1)) as application:
        assert application.wait() == 0
    assert statuses(tmp_path / "c") == ["exact"] * 3
    run(tool("clinspect"), "check", tmp_path / "c")
