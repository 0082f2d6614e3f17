"""A change that was not applied fails every tool, and one that some process applied fails none."""

import pytest

import harness
from scripting import MPIRUN, shell_fixture

sh = shell_fixture()
SCRIPT = "build=k.cl scale print="


@pytest.mark.parametrize("flags, says", [
    ("--replace scael=k.cl", "matches no kernel"), ("--replace scale=broken.cl", "does not build"),
    ("--options scale=-DGAIN=unknown", "does not build"), ("--local scale=7", "refused"),
    ("--options -w --global scale=8,8", "has 1 dimension"), ("--options -DUNUSED", "never reads the macro UNUSED")])
def test_every_tool_refuses_it(sh, flags, says):
    sh.edit("broken.cl", "*= GAIN", "*= unknown")
    sh.capture("old", SCRIPT)
    done = sh.capture("new", SCRIPT, flags, status=3)
    assert done.stdout == "4\n" and says in done.stderr.splitlines()[-1]
    assert says in sh.json("clreplay new --no-bench", status=3)["unchecked"][0]
    for pair in "old new", "new old", "new --launch 0 --launch 0":
        assert says in sh.json(f"clinspect diff {pair}", status=2)["trouble"][0]


def test_a_sanitized_run_ends_with_it_and_does_not_repeat_it(sh):
    sh.edit("broken.cl", "*= GAIN", "*= unknown")
    said = sh.capture("new", SCRIPT, "--sanitize --replace scale=broken.cl --local scale=8", status=3).stderr
    *before, last = said.split("checked for faults")[1].splitlines()
    assert "does not build" in "".join(before) and "the application ran its original kernels" in last
    assert said.count("does not build") == 2 and "clreplay: --" not in said
    assert "clreplay: --" not in sh.capture("good", SCRIPT, "--sanitize --replace scale=k.cl").stderr


def test_a_saved_replay_says_so_too(sh):
    sh.capture("new", SCRIPT, "--local scale=7 --local scael=8", status=3)
    sh("clreplay new --save saved", status=3)
    assert len(sh.json("clreplay saved --no-bench", status=3)["unchecked"]) == 2


def test_a_baseline_and_python_refuse_it_too(sh):
    sh.capture("old", SCRIPT)
    sh.capture("new", SCRIPT, "--local scael=8", status=3)
    unchecked = sh.json("clreplay old --baseline new --repeat 6", status=3)["unchecked"]
    assert any(line.startswith("the baseline: --local scael=8: not applied") for line in unchecked)
    sh.write("gate.py", "import clcapture\nprint(clcapture.open('new').replay(no_bench=True).exit_status)\n"
                        "clcapture.diff('old', 'new')")
    done = sh(f"PYTHONPATH={harness.BUILD / 'python'} {harness.PYTHON} gate.py", status=1)
    assert done.stdout == "3\n" and "not applied" in done.stderr.splitlines()[-1]


def test_the_applications_own_failure_comes_first_and_no_opencl_is_no_pass(sh):
    sh.capture("a", SCRIPT + " exit=7", "--local scael=8", status=7)
    sh("clcapture run -o b --local scale=8 true", status=3)
    sh("cat k.cl | clcapture run -o b --replace scale=/dev/stdin true", status=3)
    sh("clcapture run -o b true")


def test_a_flag_that_a_later_one_outranks_is_no_fault(sh):
    sh.capture("c", "build=k.cl scale shift", "--local '*=8' --local scale=16")
    assert [each["local"] for each in sh.json("clinspect launches c")["launches"]] == [[16], [8]]
    sh("clreplay c --no-bench && clinspect diff c c")


@pytest.mark.parametrize("second, status", [("build=k.cl shift", 0), ("build=other.cl scale", 3)])
def test_a_process_counts_only_if_it_needed_the_change(sh, second, status):
    sh.edit("other.cl", "scale(global float* x) { x[get_global_id(0)]", "scale(global int* x) { x[0]")
    sh(f"clcapture run -o e --replace scale=k.cl sh -c './app {SCRIPT}; ./app {second}'", status=status)
    sh("clreplay e --no-bench --process 0", status=status)
    sh("clinspect trim e --process 1 -o t && clreplay t --no-bench", status=status)


@pytest.mark.parametrize("kernel, status", [("scale", 0), ("scael", 3)])
def test_ranks_with_a_launcher_each_answer_together(sh, kernel, status):
    sh(f"{MPIRUN} clcapture run -o c --local {kernel}=8 ./app build=k.cl shift rank=1 scale", status=status)
    assert sorted(each.name for each in (sh.folder / "c").iterdir()) == ["capture.json", "processes", "programs"]
    sh("clreplay c --no-bench", status=status)
