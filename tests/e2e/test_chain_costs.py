"""A chain costs what its application did, and has a verdict on all that it holds."""

import re

import pytest

import harness
from replay_support import edited
from stepping import ALL, CHAIN, only_chain

SOURCE = re.search(r'R"\((.*?)\)";', (harness.ROOT / "tests/apps/chain_costs.cpp").read_text(), re.DOTALL)[1]
PEAK_OF = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def capture(folder, *words, flags=CHAIN, **options):
    harness.capture(folder / "c", harness.app("chain_costs"), *words, flags=flags, timeout=120, **options)
    return folder / "c"


def with_wrong_edit(folder, **options):
    return only_chain(folder / "c", *edited(folder, " 1", " 2", SOURCE), status=1, **options)


def trimmed(folder, launches):
    harness.run(harness.tool("clinspect"), "trim", folder / "c", "--launches", launches, "-o", folder / "t")
    return folder / "t"


def export(source, launches):
    """The folder of the program, and what clinspect said."""
    program = source.with_suffix(".program")
    return program, harness.run(harness.tool("clinspect"), "export", source, "--format", "c", "--launches", launches,
                                "-o", program).stderr


def run_program(program, **options):
    return harness.run("sh", "-c", "cc *.c -lOpenCL -lm && ./a.out", cwd=program, **options).stdout


def spoil(program):
    (source,) = program.rglob("*.cl")
    source.write_text(source.read_text().replace(" 1", " 2"))
    return program


def journal_size(folder):
    (journal,) = folder.glob("processes/*/journal")
    return journal.stat().st_size


@pytest.mark.parametrize("held", [0, 1])
@pytest.mark.parametrize("driver, results", [("pocl", 7), pytest.param("intel", 8, marks=harness.full_only),
                                             pytest.param("gpu_like", 8, marks=harness.full_only)])
def test_memory_released_on_a_busy_device_is_checked(tmp_path, driver, results, held):
    env = harness.on(driver)
    assert only_chain(capture(tmp_path, "release_each_kind", held, env=env), env=env)["status"] == "exact"
    assert with_wrong_edit(tmp_path, env=env)["chain"]["wrong_final_ranges"] == results


def test_a_destructor_callback_is_not_put_off(tmp_path):
    capture(tmp_path, "await_destructor")
    assert with_wrong_edit(tmp_path)["chain"]["wrong_final_ranges"] == 1


@pytest.mark.parametrize("scene", ["await_destructor 1",
                                   pytest.param("release_while_held 16400", marks=harness.full_only)])
def test_memory_that_can_be_neither_kept_nor_waited_for_is_no_pass(tmp_path, scene):
    (loss, *_) = harness.replay(capture(tmp_path, *scene.split()), "--no-bench", status=3)["unchecked"]
    assert "lacks its memory at the end: some was released while the application kept the device waiting" in loss


@pytest.mark.parametrize("scene", ["pointers", "growing_pointers"])
def test_indirect_pointers_are_not_multiplied_by_launches(tmp_path, scene):
    allocations, launches = 200, 40
    one_launch = journal_size(capture(tmp_path / "one", scene, allocations, 1))
    # Listing them for each launch would take 8 bytes for each pair.
    most = one_launch + 6 * allocations * launches
    assert journal_size(capture(tmp_path, scene, allocations, launches)) < most
    assert with_wrong_edit(tmp_path)["chain"]["wrong_final_ranges"] == launches
    assert journal_size(trimmed(tmp_path, f"0-{launches - 1}")) < most
    program, _ = export(tmp_path / "t", f"0-{launches - 1}")
    assert len((program / "main.c").read_text().splitlines()) < 10 * (allocations + launches)
    assert "PASSED" in run_program(program)


@pytest.mark.parametrize("through_pointers", [0, 1])
def test_released_memory_is_released_on_replay(tmp_path, through_pointers):
    def peak_mib(count):
        folder = capture(tmp_path / str(count), "temporaries", count, through_pointers)
        done = harness.run(harness.PYTHON, "-c", PEAK_OF, harness.tool("clreplay"), folder, "--repeat", 1)
        return int(done.stdout.split()[-1]) / 1024
    # The first build takes the compiler's memory too.
    peak_mib(1)
    assert peak_mib(40) < peak_mib(10) + 8 * 10
    assert with_wrong_edit(tmp_path / "10")["chain"]["wrong_read_backs"] == 10


def test_a_chain_past_the_size_limit_is_judged_up_to_there(tmp_path):
    report = harness.replay(capture(tmp_path, "round_trips", 200, flags=[*CHAIN, "--max-size", "40k"]), "--no-bench",
                            status=3)
    (result,) = report["results"]
    stored = result["chain"]["read_backs"]
    assert result["status"] == "exact" and 0 < stored < 200 and "--max-size" in " ".join(report["unchecked"])
    assert with_wrong_edit(tmp_path)["chain"]["wrong_read_backs"] == stored
    program, said = export(tmp_path / "c", "0-199")
    assert f"lacks {199 - result['chain']['last_launch']} launches" in said
    assert "--max-size" in run_program(program, status=3)
    assert "FAILED" in run_program(spoil(program), status=1)


@pytest.mark.parametrize("held", [0, 1])
def test_a_chain_that_was_killed_is_judged_up_to_there(tmp_path, held):
    report = harness.replay(capture(tmp_path, "die", 3, held, status=137), "--no-bench", status=3)
    assert [(each["status"], each["chain"]["read_backs"]) for each in report["results"]] == [("exact", 3)]
    assert "1 launch went unchecked, from launch 3 on" in " ".join(report["unchecked"])
    assert with_wrong_edit(tmp_path)["chain"]["wrong_read_backs"] == 3
    assert "1 launch went unchecked" in run_program(export(tmp_path / "c", "0-3")[0], status=3)


@pytest.mark.parametrize("mode", [CHAIN, ALL], ids=["chain", "all"])
def test_a_final_check_stands_at_its_release_also_after_trimming(tmp_path, mode):
    capture(tmp_path, "round_trips", 3, flags=mode)
    text = (export(trimmed(tmp_path, "0-2"), "0-2")[0] / "main.c").read_text()
    assert re.findall(r"// (Launch) |'(out)' of kernel derive, at the end", text) == [("Launch", ""), ("", "out")] * 3
