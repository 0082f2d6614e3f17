"""No snapshot hangs an application whose kernels wait for the host or for each other."""

import re

import pytest

from harness import app, capture, full_only, inspect, on, replay, run, statuses, tool

PARTNERS = app("partners")
# A polling kernel keeps one of the driver's threads.
THREADS = {"POCL_PTHREAD_MIN_THREADS": "4", "POCL_CPU_MIN_CU_COUNT": "4"}
GIVEN_UP = "clcapture stopped waiting for"


def captured(folder, *scene, flags=("--snapshot", "all"), patience=0.2, driver="pocl", **variables):
    done = capture(folder, PARTNERS, *scene, flags=[*flags, "--patience", patience], timeout=120,
                   env={**on(driver), **THREADS, **variables})
    assert done.stdout == "right\n"
    return done.stderr


def kept(folder):
    launches = inspect("launches", folder)["launches"]
    assert {launch["state"] for launch in launches} == {"complete"}
    return [launch["kernel"] for launch in launches if launch["snapshot"]]


@pytest.mark.parametrize("scene, driver", [
    ("poll_host", "pocl"), ("two_queues", "pocl"), ("two_threads", "pocl"), ("written_to", "pocl"),
    pytest.param("poll_host", "intel", marks=full_only), pytest.param("poll_host", "gpu_like", marks=full_only),
    pytest.param("two_queues", "gpu_like", marks=full_only)])
def test_a_kernel_with_a_partner_loses_its_snapshot_and_others_keep_theirs(tmp_path, scene, driver):
    assert re.search(f"without a snapshot: {GIVEN_UP} the kernel.*--patience",
                     captured(tmp_path / "c", scene, driver=driver))
    assert "await_word" not in kept(tmp_path / "c")
    report = replay(tmp_path / "c", "--no-bench", status=3, env=on(driver))
    assert {result["status"] for result in report["results"]} == {"exact"}
    assert report["results"][-1]["kernel"] == "count" and GIVEN_UP in str(report["unchecked"])


def test_every_tool_gives_the_reason(tmp_path):
    captured(tmp_path / "c", "poll_host")
    run(tool("clinspect"), "trim", tmp_path / "c", "--launches", "0-1", "-o", tmp_path / "t")
    for folder in "c", "t":
        assert GIVEN_UP in run(tool("clinspect"), "show", tmp_path / folder, 0).stdout
        assert inspect("check", tmp_path / folder)["intact"]


# With the whole wait each time, these would outlast the time limit.
@pytest.mark.parametrize("scene, flags", [("poll_host", []), ("two_queues", ["--kernel", "set_word"])])
def test_many_such_launches_do_not_each_pay_the_wait(tmp_path, scene, flags):
    captured(tmp_path / "c", scene, 300, flags=["--snapshot", "all", *flags], patience=0.5)
    assert "await_word" not in kept(tmp_path / "c")


@full_only
def test_the_default_needs_no_flag(tmp_path):
    done = capture(tmp_path / "c", PARTNERS, "two_queues", 50, flags=[], env={**on("pocl"), **THREADS})
    assert GIVEN_UP in done.stderr


def test_a_kernel_that_is_merely_long_keeps_its_snapshot(tmp_path):
    assert GIVEN_UP not in captured(tmp_path / "c", "merely_long", 3, patience=0.001)
    assert statuses(tmp_path / "c") == ["exact"] * 3


def test_no_read_is_queued_behind_an_overdue_kernel_on_a_gpu(tmp_path):
    assert GIVEN_UP in captured(tmp_path / "c", "merely_long", patience=0.001, driver="gpu_like", GPU_LIKE_IS_GPU="1")
    assert kept(tmp_path / "c") == []


def test_a_launch_behind_a_polling_one_keeps_its_snapshot(tmp_path):
    captured(tmp_path / "c", "poll_host_with_backlog", flags=["--kernel", "count"])
    assert statuses(tmp_path / "c") == ["exact"] * 2


@pytest.mark.parametrize("scene, flags, said", [
    ("poll_host", ["--snapshot", "nonfinite"], f"not fully checked: {GIVEN_UP} the kernel"),
    ("poll_host", ["--snapshot", "chain"], f"{GIVEN_UP} the kernel"),
    ("fill_device", ["--snapshot", "chain"], f"memory at the end: {GIVEN_UP} a command"),
    ("poll_host_with_backlog", ["--snapshot", "chain", "--launches", "2"], f"no chain could begin here: {GIVEN_UP}"),
    ("two_queues", ["--snapshot", "chain", "--launches", "0"], f"memory at the end: {GIVEN_UP} a command")])
def test_other_kinds_of_snapshot(tmp_path, scene, flags, said):
    assert said in captured(tmp_path / "c", scene, flags=flags)


def test_a_chain_of_kernels_that_need_each_other_is_not_failed(tmp_path):
    captured(tmp_path / "c", "two_queues", flags=["--snapshot", "chain"])
    (result,) = replay(tmp_path / "c", "--no-bench", "--timeout", 0.5, status=3)["results"]
    assert result["status"] == "unverified" and "ran concurrently" in result["reason"]


@pytest.mark.parametrize("driver", ["pocl", pytest.param("pocl7", marks=full_only)])
def test_the_pieces_of_a_command_buffer_run_side_by_side(tmp_path, driver):
    events_type = run(PARTNERS, "in_command_buffer", env={**on(driver), **THREADS}).stderr
    said = captured(tmp_path / "c", "in_command_buffer", driver=driver)
    assert GIVEN_UP in said and events_type in said
    assert "await_word" not in kept(tmp_path / "c")


def test_a_kernel_that_never_ends_keeps_its_inputs_and_the_blame(tmp_path):
    flags = ["--launches", 0, "--patience", 0.05]
    done = capture(tmp_path / "c", PARTNERS, "killed_while_hung", 3, flags=flags, status=3)
    assert "launch 0 (await_word) never finished; to replay it" in done.stderr
    assert statuses(tmp_path / "c", "--launches", 0, "--timeout", 0.5, status=1) == ["timeout"]
