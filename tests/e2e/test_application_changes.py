"""clcapture run changes kernels inside an application, and says so when it cannot."""

import pytest

import harness
from inspecting import python_on

SOURCE = """#ifndef FACTOR
#define FACTOR 2
#endif
kernel void scale(global int* x, int add, local int* tile) {
  int l = get_local_id(0);
  tile[l] = x[get_global_id(0)] * FACTOR + add;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[l];
}
kernel void mark(global int* x) { x[0] = FACTOR; x[1] = BASE; }
"""
# It keeps a cache of its own, made from what its kernel says that its program is. It prints the first two numbers and
# the last.
APPLICATION = """
import os, sys, numpy, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source, options, program = open("kernels.cl").read(), b"-DBASE=7 -cl-kernel-arg-info", None
if sys.argv[1:] == ["linked"]:
    parts = source.split("kernel void mark")
    parts[1] = "#define FACTOR 2\\nkernel void mark" + parts[1]
    program = cl.link_program(context, [cl.Program(context, part).compile(options.decode()) for part in parts])._prg
elif os.path.exists("cache.bin"):
    try:
        program = cl._Program(context, context.devices, [open("cache.bin", "rb").read()])
        program._build(options)
        print("warm", end=" ")
    except cl.Error:
        pass
if program is None:
    program = cl._Program(context, source)
    program._build(options)
scale, mark = cl.Kernel(program, "scale"), cl.Kernel(program, "mark")
if not sys.argv[1:]:
    open("cache.bin", "wb").write(scale.get_info(cl.kernel_info.PROGRAM).get_info(cl.program_info.BINARIES)[0])
os.chdir("/")
numbers = numpy.arange(64, dtype="int32")
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
scale(queue, (64,), (8,), data, numpy.int32(1), cl.LocalMemory(32))
mark(queue, (1,), None, data)
cl.enqueue_copy(queue, numbers, data)
print(*numbers[[0, 1, 63]])
"""
UNCHANGED = "2 7 127"


class Application:
    def __init__(self, folder):
        self.folder, self.runs = folder, 0
        (folder / "kernels.cl").write_text(SOURCE)

    def run(self, *flags, arguments=(), driver="pocl", door="layer", status=0):
        self.runs += 1
        self.capture = self.folder / f"capture{self.runs}"
        env = {**python_on(driver), **harness.on(driver, door=door)} if door == "icd" else python_on(driver)
        done = harness.capture(self.capture, harness.PYTHON, "-c", APPLICATION, *arguments, flags=flags, env=env,
                               cwd=self.folder, status=status)
        self.said = done.stderr
        return done.stdout.strip()

    def edit(self, old, new, source=SOURCE):
        assert old in source
        (self.folder / "my edit.cl").write_bytes(("\ufeff" + source.replace(old, new)).replace("\n", "\r\n").encode())
        return "my edit.cl"


@pytest.fixture(name="app")
def app_fixture(tmp_path):
    return Application(tmp_path)


@pytest.mark.parametrize("driver, door", [("pocl", "layer"), ("pocl", "icd"), ("intel", "layer")])
def test_a_replacement_runs_on_a_cold_and_a_warm_cache_and_never_enters_it(app, driver, door):
    flags = "--replace", "scale=" + app.edit("+ add", "- add")
    assert app.run(*flags, driver=driver, door=door) == "2 7 125"
    assert "in effect" in app.said and "not applied" not in app.said
    assert app.run(driver=driver) == "warm " + UNCHANGED
    unchanged = app.capture
    assert app.run(*flags, driver=driver, door=door) == "warm 2 7 125"
    assert "- add" in harness.inspect("source", app.capture, "scale", "--launch", "0")["programs"][0]["source"]
    assert harness.statuses(app.capture, env=harness.on(driver)) == ["exact"] * 2
    assert harness.inspect("diff", unchanged, app.capture, status=1)["culprits"][0]["kernel"] == "scale"
    assert app.run(driver=driver) == "warm " + UNCHANGED


def test_a_program_is_replaced_by_its_id_on_a_warm_cache(app):
    app.run()
    program = harness.inspect("source", app.capture, "mark")["programs"][0]["id"]
    assert app.run("--replace", f"{program.upper()}={app.edit('FACTOR 2', 'FACTOR 3')}") == "3 7 190"
    assert app.run() == "warm " + UNCHANGED


def test_options_reach_every_kernel_or_one_and_outrank_the_source(app):
    app.run()
    assert app.run("--options", "-DFACTOR=3 -DBASE=8") == "3 8 190"
    assert app.run("--options", "mark=-DFACTOR=3") == "3 7 127"
    assert app.run() == "warm " + UNCHANGED


def test_a_part_of_a_linked_program_is_replaced(app):
    edit = app.edit("+ add", "- add", SOURCE.split("kernel void mark")[0])
    assert app.run("--replace", "scale=" + edit, "--options", "-DBASE=9", arguments=["linked"]) == "2 9 125"


def test_sizes_change_and_local_memory_grows_with_them(app):
    assert app.run("--local", "scale=32", "--global", "sc*=32") == "2 7 63"
    launch = harness.inspect("launches", app.capture)["launches"][0]
    assert (launch["global"], launch["local"]) == ([32], [32])
    assert harness.statuses(app.capture, env=harness.on("oclgrind")) == ["exact"] * 2


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("old, new, says", [
    ("+ add", "+ nothing", "it does not build"), ("int add", "float add", "was 'int add' and is now 'float add'"),
    ("int add", "int add, int more", "signature has changed"), ("void scale", "void other", "no such kernel")])
def test_a_replacement_that_cannot_stand_in_is_reported(app, is_warm, old, new, says):
    if is_warm:
        app.run()
    assert app.run("--replace", "scale=" + app.edit(old, new), "--global", "scale=32", status=3).endswith(UNCHANGED)
    closing_lines = app.said.split("2 launches")[1]
    assert says in app.said and "my edit.cl: not applied to" in closing_lines
    assert "--global scale=32: not applied" in closing_lines


@pytest.mark.parametrize("flag, value, says", [
    ("--replace", "scael=kernels.cl", "matches no kernel"), ("--options", "scael=-DX", "matches no kernel"),
    ("--local", "scale=7", "CL_INVALID_WORK_GROUP_SIZE"), ("--global", "scale=8,8", "a launch has 1 dimension")])
def test_a_change_that_meets_nothing_or_is_refused_is_reported(app, flag, value, says):
    assert app.run(flag, value, status=3) == UNCHANGED
    assert says in app.said.split("2 launches")[1]
    summary = harness.run(harness.tool("clinspect"), app.capture)
    assert says in summary.stdout + summary.stderr


def test_a_changed_kernel_that_the_driver_refuses_is_reported(app):
    edit = app.edit("kernel void scale", "__attribute__((reqd_work_group_size(128, 1, 1))) kernel void scale")
    app.run("--replace", "scale=" + edit, status=1)
    assert "not applied to scale: the driver refused to launch the changed kernel" in app.said


def test_the_command_that_snapshots_a_crash_keeps_the_change(app):
    edit = app.edit("x[get_global_id(0)] = ", "x[1L << 40] = ")
    app.run("--snapshot", "none", "--replace", "scale=" + edit, status=139)
    assert "--replace" in app.said.split("clcapture run -o")[1]


def test_a_file_with_none_of_its_programs_kernels_is_reported(app):
    app.run()
    program = harness.inspect("source", app.capture, "mark")["programs"][0]["id"]
    assert app.run("--replace", f"{program}={app.edit('void ', 'void other_')}", status=3) == UNCHANGED
    assert "not applied" in app.said.split("2 launches")[1]


def test_the_later_of_two_flags_wins_and_a_folder_counts_from_where_it_was_typed(app):
    (app.folder / "my headers").mkdir()
    (app.folder / "my headers/own.h").write_text("#define FACTOR 3\n")
    edit = app.edit("#ifndef", '#include "own.h"\n#ifndef')
    assert app.run("--replace", "scale=" + edit, "--options", '-I "my headers"', "--global", "scale=8", "--global",
                   "sc*=64") == "3 7 190"
    assert "--global scale=8: not applied to scale: a later flag takes its place" in app.said


@pytest.mark.parametrize("flag, value, says", [
    ("--replace", "scale=missing.cl", "missing.cl"), ("--replace", "edit.cl", "KERNEL=FILE"),
    ("--local", "16", "KERNEL=X"), ("--global", "scale=0", "one to three"), ("--options", "DX=1", "build options")])
def test_a_wrong_flag_stops_before_the_application_runs(app, flag, value, says):
    assert app.run(flag, value, status=125) == "" and says in app.said and not app.capture.exists()


def test_a_saved_binary_is_written_out(app, tmp_path):
    app.run()
    inspect = harness.tool("clinspect")
    harness.run(inspect, "source", app.capture, "scale", "--binary", "-o", tmp_path / "out.bin")
    assert (tmp_path / "out.bin").read_bytes() == (tmp_path / "cache.bin").read_bytes()
    app.run("--reject-binaries", arguments=["without a cache"])
    assert "--binaries" in harness.run(inspect, "source", app.capture, "scale", "--binary", status=2).stderr


def test_a_binary_that_is_text_is_printed(tmp_path):
    text = ".version 8.0\n.visible .entry vector_add(\n\t.param .u64 a)\n"
    harness.capture(tmp_path / "c", harness.tool("vector_add"), flags=["--binaries"],
                    env={**harness.on("faulty"), "FAULTY_BINARY": text})
    assert harness.run(harness.tool("clinspect"), "source", tmp_path / "c", "vector_add", "--binary").stdout == text
