"""A program has one id in every tool, and a change finds it by that id, whether it runs as source or as a binary."""

import pytest

from scripting import SOURCE, shell_fixture

sh = shell_fixture()
BUILD = "build=k.cl save=k.bin build=five.cl save=five.bin"
# Two programs with a kernel of one name: 2 * 2 * 5.
RUN = "load=k.bin scale load=five.bin scale print="


@pytest.fixture(autouse=True)
def sources(sh):
    sh.edit("five.cl", "GAIN 2", "GAIN 5")
    sh.edit("three.cl", "GAIN 2", "GAIN 3")


def first_id(sh, capture):
    return sh.json(f"clinspect launches {capture}")["launches"][0]["program"]


def test_every_tool_gives_a_binary_the_id_of_its_source(sh):
    sh.capture("source", "build=k.cl scale")
    sh.capture("c", f"{BUILD} {RUN}")
    wanted = first_id(sh, "source")
    assert first_id(sh, "c") == wanted
    assert sh.json("clinspect source c scale --launch 0")["programs"][0]["id"] == wanted
    assert sh(f"clinspect source c {wanted}").stdout == SOURCE
    assert wanted in sh("clinspect show c 0").stdout and wanted in sh("clinspect c --by build").stdout
    assert len({each["id"] for each in sh.json("clinspect summary c")["programs"]}) == 2
    assert [each["program"] for each in sh.json(f"clreplay c --program {wanted} --repeat 1")["benchmarks"]] == [wanted]


@pytest.mark.parametrize("application", [f"./app {BUILD} {RUN}", f"sh -c './app {BUILD}; ./app {RUN}'"],
                         ids=["one process", "two"])
def test_a_binary_that_the_capture_saw_being_built_is_changed_and_never_refused(sh, application):
    assert sh(f"clcapture run -o c --reject-binaries {application}").stdout == "20\n"
    program = first_id(sh, "c")
    for index, flag in enumerate([f"--replace scale@{program}=three.cl", f"--options {program}=-DGAIN=3"]):
        assert sh(f"clcapture run -o c{index} {flag} {application}").stdout == "30\n"


def test_a_binary_from_elsewhere_is_changed_by_its_own_id(sh):
    sh(f"./app {BUILD}")
    sh.capture("c", RUN)
    assert sh.capture("d", RUN, f"--replace scale@{first_id(sh, 'c')}=three.cl").stdout == "30\n"


def test_a_binary_without_the_named_kernel_is_not_refused(sh):
    sh.write("other.cl", "kernel void other(global float* x) { x[get_global_id(0)] += 1; }")
    sh("./app build=other.cl save=other.bin")
    script = "build=k.cl scale load=other.bin other print="
    sh.capture("c", script)
    assert sh.capture("d", script, f"--replace scale@{first_id(sh, 'c')}=three.cl").stdout == "7\n"
