"""An added macro takes effect or is said not to, any way to name a header replays, and options do no harm."""

import json
import shutil

import numpy
import pytest

import harness
from judges import export, run_reproducer
from replay_support import clreplay

# Builds each head in front of a kernel that stores GAIN, and prints what each stored.
APPLICATION = harness.PYOPENCL + """
import json
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
for head, options in json.loads(sys.argv[1]):
    program = cl._Program(context, head + "\\nkernel void k(global int* x) { x[0] = GAIN; }\\n")
    program._build(options.encode())
    number = numpy.zeros(1, "int32")
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=number)
    kernel = cl.Kernel(program, "k")
    kernel.set_arg(0, data)
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
    cl.enqueue_copy(queue, number, data)
    print(number[0])
"""
# Each makes GAIN 2.
DEFINITIONS = [
    "\ufeff#define GAIN 2",
    "/* a\n b */ # /* c */ define /* d */ GAIN 2",
    "#def\\\nine \\\r\n GA\\\nIN \\\r\n2\r\n",
    "#undef GAIN\n#define GAIN 2",
    "int unused(void);\r%:define GAIN 2",
    "??=define GAIN 2",
    '#include "gain.h"',
    '#undef GAIN\n#import "gain.h"',
    "#define GAIN 5\nconstant int before = GAIN;\n#undef GAIN\n#define GAIN 2",
]


def simulator():
    """It builds many times as quickly as the others, and takes any option of clang's."""
    return harness.on("oclgrind")


def capture(folder, programs, *flags, name="capture", env=None, **options):
    return harness.capture(folder / name, harness.PYTHON, "-c", APPLICATION, json.dumps(programs), cwd=folder,
                           flags=["--snapshot", "all", *flags], env=env or simulator(), **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def replayed_numbers(folder, *flags, status=1, env=None):
    shutil.rmtree(folder / "dump", ignore_errors=True)
    results = harness.replay(folder / "capture", "--no-bench", "--dump", folder / "dump", *flags, status=status,
                             env=env or simulator(), cwd=folder)["results"]
    return [numpy.fromfile(folder / f"dump/{each['launch']}/arg0.bin", "int32")[0] for each in results]


@pytest.fixture(scope="module", name="plain")
def plain_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    capture(folder, [("\ufeff#define GAIN 2 // not GAIM", "")])
    return folder


def test_an_added_macro_wins_over_every_spelling_of_a_definition(tmp_path):
    write(tmp_path, {"inc/gain.h": "\ufeff/**/#define GAIN 2\r\n"})
    programs = [(head, "-I inc") for head in DEFINITIONS]
    assert capture(tmp_path, programs).stdout.split() == ["2"] * len(programs)
    changed = capture(tmp_path, programs, "--options=-DGAIN=9", name="changed")
    assert changed.stdout.split() == ["9"] * len(programs) and "in effect" in changed.stderr
    shutil.rmtree(tmp_path / "inc")
    assert replayed_numbers(tmp_path, "--options=-DGAIN=9") == [9] * len(programs)


def test_tuning_reaches_a_definition_behind_a_byte_order_mark(plain):
    (tuning,) = harness.replay(plain / "capture", "--tune", "GAIN=2,3", "--repeat", 1, env=simulator())["tuning"]
    assert [each["status"] for each in tuning["trials"] if each["options"] == "-DGAIN=3"] == ["mismatch"]


def test_a_macro_that_nothing_reads_is_not_in_effect(plain):
    (result,) = harness.replay(plain / "capture", "--no-bench", "--options=-DGAIM=9", env=simulator(),
                               status=3)["results"]
    assert result["status"] == "unverified" and "-DGAIM" in result["reason"]
    assert "GAIM" in clreplay(plain / "capture", "--tune", "GAIM=1,2", env=simulator(), status=2).stderr
    said = capture(plain, [("#define GAIN 2", "")], "--options=-DGAIN=2 -DGAIM=9", name="typo", status=None).stderr
    assert "not applied" in said and "reads the macro GAIM" in said and "in effect" not in said


def test_macros_may_be_meant_for_different_programs(tmp_path):
    programs = [("#define A 1\n#define GAIN A", ""), ("#define B_1 2\n#define OF(x) B_##x\n#define GAIN OF(1)", "")]
    changed = capture(tmp_path, programs, "--options=-DA=5 -DB_1=6", name="changed")
    assert changed.stdout.split() == ["5", "6"] and "not applied" not in changed.stderr
    capture(tmp_path, programs)
    assert replayed_numbers(tmp_path, "--options=-DA=1 -DB_1=2", status=0) == [1, 2]


def test_an_idle_kernel_counts_as_unedited_only_if_no_macro_may_lead_to_the_edit(tmp_path):
    functions = "int more(void) { return 0; }\n"
    programs = [(functions + "#define GAIN x[0] // ##", ""),
                (functions + "#define CALL(a, b) a %:%: b()\n#define GAIN x[0] + CALL(mo, re)", ""),
                (functions, "-DGAIN=x[0]+more()")]
    capture(tmp_path, programs)
    for launch, (head, _) in enumerate(programs):
        edit = head.replace("return 0", "return 1 - 1") + "\nkernel void k(global int* x) { x[0] = GAIN; }\n"
        write(tmp_path, {"edit.cl": edit})
        assert harness.statuses(tmp_path / "capture", "--launches", launch, "--source", tmp_path / "edit.cl",
                                env=simulator(), status=None) == ["unverified" if launch else "exact"]


def test_without_the_front_end_a_macro_is_refused_and_a_plain_replay_works(plain, tmp_path):
    for part in "bin/clreplay", "libexec/clcapture/clreplay-worker":
        (tmp_path / part).parent.mkdir(parents=True)
        shutil.copy(harness.BUILD / part, tmp_path / part)
    command = [tmp_path / "bin/clreplay", plain / "capture", "--no-bench"]
    harness.run(*command, env=simulator())
    assert "clcapture-frontend" in harness.run(*command, "--options=-DGAIN=2", env=simulator(), status=3).stdout


@pytest.mark.parametrize("driver", ["oclgrind", pytest.param("pocl", marks=harness.full_only)])
def test_every_way_to_name_a_header_replays_and_exports(tmp_path, driver):
    write(tmp_path, {
        "one/once.h": "int ten(void) { return 10; }\n",
        "one/next.h": "#if __has_include_next(<next.h>)\n#include_next <next.h>\n#else\n#define NEXT 0\n#endif\n",
        "two/next.h": "#if !__has_include_next(<next.h>)\n#define NEXT 200\n#endif\n",
        "two/probe.h": ""})
    head = """#import "once.h"
              %:include <once.h>
              #include <next.h>
              #if __has_include /* there */ (\\\n<probe.h>)
              #define GAIN ten() + NEXT + 3000
              #else
              #define GAIN 1
              #endif"""
    env = harness.on(driver)
    assert capture(tmp_path, [(head, "-I one -I two")], env=env).stdout.split() == ["3210"]
    for folder in "one", "two":
        shutil.rmtree(tmp_path / folder)
    assert replayed_numbers(tmp_path, status=0, env=env) == [3210]
    pasted = harness.run(harness.tool("clinspect"), "source", tmp_path / "capture", "k", "--headers").stdout
    for text in pasted, head + "\nkernel void k(global int* x) { x[0] = GAIN; }":
        write(tmp_path, {"edit.cl": text})
        assert replayed_numbers(tmp_path, "--source", "edit.cl", status=0, env=env) == [3210]
    export(tmp_path / "capture", "python", tmp_path / "python")
    run_reproducer("python", tmp_path / "python", driver=driver)


def test_captured_options_write_no_file(tmp_path):
    mine = tmp_path / "mine.txt"
    writes = f"-dependency-file {mine} -MT x"
    capture(tmp_path, [("", f'-DGAIN=(1<<2) -O1 {writes} -DQUOTED="a {writes}"')])
    assert mine.read_text().startswith("x:")
    mine.write_text("mine")

    done = clreplay(tmp_path / "capture", "--no-bench", env=simulator())
    assert f"might write files or load code: {writes}\n" in done.stdout + done.stderr
    clreplay(tmp_path / "capture", "--no-bench", "--options=-DGAIN=1", "--explain", status=1, env=simulator())
    for kind, main in ("c", "main.c"), ("python", "reproduce.py"):
        export(tmp_path / "capture", kind, tmp_path / kind)
        text = (tmp_path / kind / main).read_text()
        assert f"load code: {writes}\n" in text and 'build_program(program, "-O1")' in text
    run_reproducer("python", tmp_path / "python", driver="oclgrind")
    assert mine.read_text() == "mine"

    clreplay(tmp_path / "capture", "--no-bench", f"--options={writes}", env=simulator())
    assert mine.read_text().startswith("x:")


@pytest.fixture(name="caching")
def caching_fixture(tmp_path):
    """The variables for the driver of tests/caching."""
    (tmp_path / "cache").mkdir()
    return {"OCL_ICD_VENDORS": str(harness.BUILD / "tests/caching.icd"), "CACHING_FOLDER": str(tmp_path / "cache"),
            "CACHING_OVER": harness.require(harness.ICD_FILES["oclgrind"]).read_text().strip()}


def test_a_drivers_cache_cannot_hide_an_edited_header(tmp_path, caching):
    programs = [('#include "gain.h"', "-I inc")]
    write(tmp_path, {"inc/gain.h": "#ifndef GAIN\n#define GAIN 2\n#endif\n"})
    capture(tmp_path, programs, env=caching)
    write(tmp_path, {"inc/gain.h": "#define GAIN 3\n"})
    assert capture(tmp_path, programs, name="stale", env=caching).stdout.split() == ["2"]

    for kind in "c", "python":
        export(tmp_path / "capture", kind, tmp_path / kind)
    harness.run("sh", "-c", "cc *.c -lOpenCL -lm", cwd=tmp_path / "c")
    for kind, command in ("c", ["./a.out"]), ("python", [harness.PYTHON, "reproduce.py"]):
        harness.run(*command, cwd=tmp_path / kind, env=caching)
        write(tmp_path, {f"{kind}/kernel_headers/header1.h": "#define GAIN 3\n"})
        assert "FAILED" in harness.run(*command, cwd=tmp_path / kind, env=caching, status=1).stdout

    for gain in 4, 5:
        write(tmp_path, {"forced.h": f"#define GAIN {gain}\n"})
        assert replayed_numbers(tmp_path, "--options=-include forced.h", env=caching) == [gain]
