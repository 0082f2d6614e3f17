"""clinspect diff exits 3 where it cannot decide, and says how to."""

import pytest

import harness
from judges import capture_script
from reporting import browser_fixture
from scripting import shell_fixture

sh = shell_fixture()
browser = browser_fixture()
LONG = "build=k.cl" + " shift" * 6 + " {} shift print="


def diff(sh, status, flags=""):
    result = sh.json(f"clinspect diff a b {flags}", status=status)
    assert (result["same"], result["exit_status"]) == (status == 0, status)
    return result


@pytest.mark.parametrize("flags, of_equal_runs, of_a_fault", [
    ("--snapshot all", 0, 1), ("--snapshot chain", 0, 3), ("--snapshot none", 3, 3)])
def test_a_late_fault_never_passes(sh, flags, of_equal_runs, of_a_fault):
    for name, step in ("a", "set=5"), ("again", "set=5"), ("b", "set=6"):
        sh.capture(name, LONG.format(step), flags)
    sh("clinspect diff a again", status=of_equal_runs)
    diff(sh, of_a_fault)


@pytest.mark.parametrize("value, status", [("5.0000005", 0), ("6", 1)])
def test_the_command_for_two_chains_decides(sh, value, status):
    sh.capture("a", LONG.format("set=5"), "--snapshot chain")
    sh.capture("b", LONG.format("set=" + value), "--snapshot chain")
    (sh.folder / "a-saved").mkdir()
    (spot,) = diff(sh, 3)["not_compared"]
    assert "with memory compared in all" in sh(spot["command"], status=status).stdout


SLIGHT = """kernel void fill(global float* x) { const int i = get_global_id(0); x[i] = i == 5 ? 1e-3f : 1 + i; }
kernel void keep(global float* x) { x[get_global_id(0)] = get_global_id(0); }"""


def unlike_on_rusticl(macro, usual, unlike):
    return f"#ifdef cl_khr_fp64\n#define {macro} {usual}\n#else\n#define {macro} {unlike}\n#endif\n"


def test_what_may_be_rounding_is_decided_on_the_second_runs_device(sh):
    sh.write("k.cl", unlike_on_rusticl("SMALL", "1e-3f", "1.0002e-3f") + SLIGHT.replace("1e-3f", "SMALL"))
    for name, driver in ("a", "pocl"), ("b", "rusticl"):
        sh.capture(name, "build=k.cl fill keep fill", env=harness.on(driver))
    (undecided,) = diff(sh, 3)["undecided"]
    assert "2 replays: 2 mismatch" in sh(undecided["command"], env=harness.on("pocl", "rusticl"), status=1).stdout
    diff(sh, 0, "--rtol 1e-3")


def test_the_command_takes_the_second_runs_source_and_writes_no_file(sh):
    sh.write("k.cl", SLIGHT)
    sh.write("b.cl", SLIGHT.replace("1e-3f", "1.0002e-3f"))
    sh.capture("a", "build=k.cl fill")
    sh.capture("b", "build=b.cl fill")
    sh.write("b.cl", "mine")
    (undecided,) = diff(sh, 1)["undecided"]
    assert "1 mismatch" in sh(undecided["command"], status=1).stdout and (sh.folder / "b.cl").read_text() == "mine"


@pytest.mark.parametrize("option", ["-DSTEADY", "-cl-single-precision-constant"])
def test_the_command_drops_an_option_that_only_the_first_run_has(tmp_path, sh, option):
    source = """#ifndef STEADY
    #define STEADY (sizeof(1.0) == 4)
    #endif
    kernel void k(global float* x) { int i = get_global_id(0); x[i] = i != 5 ? 1 + i : STEADY ? 1e-3f : 1.0002e-3f; }"""
    script = ("program = cl.Program(context, open(sys.argv[1]).read()).build(sys.argv[2])\n"
              "program.k(queue, (64,), None, x := upload(bytes(256)))")
    a, b = (capture_script(tmp_path / name, source, script, options) for name, options in [("a", option), ("b", "")])
    (undecided,) = sh.json(f"clinspect diff {a} {b}", status=1)["undecided"]
    assert "1 mismatch" in sh(undecided["command"], status=1).stdout


@pytest.mark.parametrize("drops, status", [(False, 0), (True, 3)])
def test_a_store_that_undefined_memory_may_hide(sh, drops, status):
    # New memory holds the complement of MALLOC_PERTURB_, so the first run stores what was there.
    sh.write("k.cl", unlike_on_rusticl("STORES", 1, 0)
             + "kernel void fill(global uint* x) { if (STORES) x[get_global_id(0) + 256] = 0xeeeeeeee; }")
    second = harness.on("rusticl" if drops else "pocl")
    sh.capture("a", "build=k.cl fresh= fill", env={**harness.on("pocl"), "MALLOC_PERTURB_": "17"})
    sh.capture("b", "build=k.cl fresh= fill", env={**second, "MALLOC_PERTURB_": "34"})
    assert "--poison" in diff(sh, status)["notes"][-1]


def test_the_report_and_python_say_the_same(sh, browser):
    for name, flags in ("a", ""), ("b", "--snapshot none"), ("typo", "--local shfit=8"):
        sh.capture(name, LONG.format(""), flags, status=None)
    for other, status, style in ("typo", 2, "bad"), ("b", 3, "warning"):
        sh(f"clinspect report a {other} -o {other}.html")
        browser.open(sh.folder / f"{other}.html")
        assert browser.texts(f"h1.{style}") == [sh.json(f"clinspect diff a {other}", status=status)["verdict"]]
    script = "import clcapture; diff = clcapture.diff('a', 'b'); print(diff.same, diff.exit_status)"
    assert sh(f'PYTHONPATH={harness.BUILD / "python"} {harness.PYTHON} -c "{script}"').stdout == "False 3\n"


def test_runs_without_results_are_not_the_same(sh):
    for name in "a", "b":
        sh.capture(name, "build=k.cl shift stray", status=139)
        sh.capture(name + "0", "build=k.cl")
    assert "never finished" in diff(sh, 3)["notes"][0]
    sh("clinspect diff a0 b0", status=3)
