"""Each kind of command that a tool or the report suggests runs in a shell, as printed."""

import re
import shlex

import pytest

import harness
from reporting import browser_fixture
from scripting import MPIRUN, SOURCE, shell_fixture

sh = shell_fixture()
browser = browser_fixture()
AWKWARD = "say=it's\n\"$HOME\" `a` \\n %s\t\x1b[0m é !x\n"
SLOW = "volatile int n = 0; for (int i = 0; i < 20000; ++i) n += i; x[get_global_id(0)] *= GAIN"


def after(words, text):
    return re.search(re.escape(words) + r"\s*(.*)", text)[1]


@pytest.mark.parametrize("name", ["report", "-my\ncapture"])
def test_what_comes_next(sh, name):
    said = sh(f"clcapture run --output={shlex.quote(name)} --count 2 ./app build=k.cl scale scale").stderr
    commands = re.split(", (?:or )?", after("next:", said))
    assert len(commands) == 3
    for command in commands:
        assert re.search("2 launches|[12] exact", sh(command + " --no-bench" * command.startswith("clreplay")).stdout)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_crash_is_captured_again_with_the_very_arguments(sh, shell):
    word = shlex.quote(AWKWARD)
    script = "./app build=k.cl shift stray"
    sh.write("wrap", f'printf %s "$1" > said; exec {script}')
    sh.write("c-crash", "mine")
    said = sh(f"clcapture run -o c --snapshot none sh wrap {word}", status=139).stderr
    (sh.folder / "said").unlink()
    again = sh("clcapture run" + said.split(": clcapture run")[1].splitlines()[0], shell=shell, status=139)
    assert (sh.folder / "said").read_bytes() == AWKWARD.encode()
    assert "crashed" in sh(after("to replay it:", again.stderr), status=1).stdout


def test_a_faster_edit_is_carried_over_from_any_folder_with_the_captures_own_change(sh, tmp_path):
    sh.edit("slow.cl", "x[get_global_id(0)] *= GAIN", SLOW)
    sh("clcapture run -o c --local shift=8 sh -c 'true\n./app build=slow.cl scale shift print='")
    (tmp_path / "fast.cl").write_text(SOURCE)
    replay = f"clreplay {shlex.quote(str(sh.folder / 'c'))} --kernel scale --repeat 8 --source "
    command = after("with this change:", sh(replay + "fast.cl", cwd=tmp_path).stdout)
    done = sh(command, cwd=tmp_path)
    assert done.stdout == "5\n" and done.stderr.count("in effect") == 2
    assert "volatile" not in sh("clinspect source c-changed scale").stdout
    (piped,) = sh.json(f"cat k.cl | {replay} /dev/stdin")["carry_over"]
    assert piped["command"] == "" and "from a file" in piped["remarks"][-1]


@pytest.mark.parametrize("kernels", ["a a b b b c a a c a a d e", "a a " + "b c d " * 6 + "e", "a b a c a b"])
def test_a_step_is_counted_whole_and_captured(sh, kernels):
    sh.write("k.cl", "".join(f"kernel void {name}(global float* x) {{ x[0] = 1; }}\n" for name in "abcde"))
    sh.capture("c", "build=k.cl " + (kernels + " ") * 8, "--snapshot none")
    text, count = sh("clinspect c").stdout, len(kernels.split())
    assert f"{count} launches starting with" in text
    assert f"{count} launches" in sh(after("to look at one:", text)).stdout
    sh(after("to capture it:", text))
    taken = [each["kernel"] for each in sh.json("clinspect launches c-step")["launches"] if each["snapshot"]]
    assert sorted(taken) == sorted(kernels.split())


@pytest.mark.parametrize("start", [f"{MPIRUN} clcapture run -o c --snapshot none",
                                   f"clcapture run -o c --snapshot none {MPIRUN}"])
def test_a_job_is_started_again_with_all_its_ranks(sh, start):
    sh(f"{start} ./app build=k.cl" + " shift scale" * 5)
    text = sh("clinspect c").stdout
    sh(after("to look at one:", text))
    sh(after("to capture it:", text))
    assert [each["process"] for each in sh.json("clinspect launches c-step")["launches"] if each["snapshot"]] == [
        0, 0, 1, 1]


def test_processes_that_died_get_a_folder_each(sh):
    said = sh("clcapture run -o c --snapshot none sh -c './app build=k.cl stray; ./app build=k.cl stray'",
              status=139).stderr
    commands = re.findall(": (clcapture run .*)", said)
    assert len(commands) == 2
    for command in commands:
        assert "2 snapshots" in sh(command, status=139).stderr


@pytest.mark.parametrize("command", [
    "clinspect launches c --kernel none", "clinspect c --by arg:none", "clreplay c --kernel none",
    "clreplay c --program 123456789abc", "clreplay c --launches 9",
    "clinspect trim c --launches 1 -o t; clinspect show t 0", "clreplay c --no-bench --shard 0/1 --results 'r s'"])
def test_what_a_message_points_to(sh, command):
    sh.capture("c", "build=k.cl scale shift")
    pointer = re.findall(r": (cl(?:inspect|replay) .*)", sh(command, status=None).stderr)[-1]
    assert re.search("shift|2 exact", sh(pointer).stdout)


def test_a_build_log_a_nan_and_a_chain_are_opened(sh):
    sh.edit("broken.cl", "*= GAIN", "*= unknown")
    said = sh.capture("a", "build=k.cl scale", "--replace scale=broken.cl", status=3).stderr
    assert "unknown" in sh(re.search(r"for the log: (.*--log)\)", said)[1]).stdout
    sh.edit("nan.cl", "*= GAIN", "= NAN")
    said = sh.capture("b", "build=nan.cl scale", "--snapshot nonfinite").stderr
    assert "nan" in sh(after("To see the values:", sh(after("next:", said), status=1).stdout)).stdout
    sh.capture("c", "build=k.cl scale shift print=", "--snapshot chain")
    sh(after("for a capture that does:", sh("clinspect show c 1", status=None).stderr) + " && clinspect show c-saved 1")


@harness.full_only
def test_an_explained_failure_is_reduced(sh):
    sh("clcapture run -o c sh -c './app build=k.cl shift; ./app build=k.cl scale'")
    env = harness.miscompiling(r"\*= GAIN", "*= 5", "pocl")
    text = sh("clreplay c --explain --device faulty", env=env, status=1).stdout
    sh(after("for a bug report:", text) + " --time-limit 1", env=env, status=None)
    assert "scale" in (sh.folder / "c-reduced-0/kernel.cl").read_text()


@harness.full_only
def test_the_commands_of_a_report(sh, browser):
    sh.edit("nan.cl", "+= 1", "= NAN")
    sh(f"{MPIRUN} clcapture run -o 'a b' --launches 0 ./app build=nan.cl shift rank=1 stray", status=139)
    sh("clreplay 'a b' --process 1 --no-bench --source k.cl --json > r.json", status=1)
    sh("clinspect report 'a b' r.json -o r.html")
    browser.open(sh.folder / "r.html")
    commands = browser.texts(".findings code")
    assert {command.split()[0] for command in commands} == {"mpirun", "clinspect", "clreplay"}
    for command in commands:
        sh(command, status={"mpirun": 139, "clinspect": 0, "clreplay": 1}[command.split()[0]])
    assert any(each["snapshot"] and each["kernel"] == "stray" for folder in sh.folder.glob("a b-crash*")
               for each in harness.inspect("launches", folder)["launches"])


def test_the_commands_for_what_a_report_has_no_room_for(sh, browser):
    sh.capture("diff", "build=k.cl scale")
    sh("clinspect report ./diff -o r.html")
    browser.open(sh.folder / "r.html")
    scripts = "".join(file.read_text() for file in (harness.ROOT / "inspect/report/page").glob("*.js"))
    # One of them has a template inside it.
    templates = re.findall(r"`(?:clinspect \w+ \$|\$\{capture.summary_command)(?:[^`]|`(?= --process| :))*`", scripts)
    assert len(templates) >= 6
    program = sh.json("clinspect launches diff")["launches"][0]["program"]
    for template in templates:
        sh(browser.evaluate(f"((capture, list, number, id) => {template})"
                            f"(unpack(REPORT.captures[0]), 'kernels', 0, '{program}')"))


@pytest.mark.parametrize("given", ["<(cat e.cl) ./app", "/dev/stdin ./app < e.cl"])
def test_a_replacement_comes_through_a_pipe_and_outlasts_it(sh, given):
    sh.edit("e.cl", "GAIN 2", "GAIN 3")
    done = sh(f"clcapture run -o c --snapshot none --replace scale={given} build=k.cl" + " scale" * 5 + " print=",
              shell="bash")
    assert done.stdout == "486\n" and sh.json("clinspect check c")["intact"]
    assert sh(after("to capture it:", sh("clinspect c").stdout)).stdout == "486\n"
