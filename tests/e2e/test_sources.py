"""What clinspect source prints replays as it was, and what may not replay is said."""

import pytest

import fidelity
import harness
from inspecting import python_on
from replay_support import capture_kernels, launcher, only_result
from scripting import SOURCE, shell_fixture

sh = shell_fixture()


def printed_source(capture, file, *flags):
    with open(file, "wb") as output:
        harness.run("sh", "-c", '"$@" >&0', "-", harness.tool("clinspect"), "source", capture, "add", *flags,
                    stdin=output)
    return file


@pytest.mark.parametrize("case, driver", [
    ("program.length_counts_terminator", "pocl"), ("program.any_encoding", "pocl"),
    ("program.link_with_library", "pocl"), ("program.link_with_embedded_headers", "pocl"),
    ("preprocessor.has_include_behind_macro", "pocl"), ("preprocessor.pragma_operator", "pocl"),
    ("preprocessor.line_marker", "pocl"), ("preprocessor.file_macro", "pocl"),
    ("preprocessor.escaped_space", "intel"), ("spirv.specialization_constants", "intel")])
def test_the_printed_source_is_taken_back(tmp_path, case, driver):
    capture = fidelity.record_case(tmp_path, case, driver).capture
    for flags in [[], ["--headers"]] if "header" in case or "preprocessor" in case else [[]]:
        result = only_result(capture, "--source", printed_source(capture, tmp_path / "edit", *flags),
                             env=harness.on(driver), status=None)
        assert result["status"] == "exact", (flags, result)


@pytest.mark.parametrize("case, driver, old, new, status, reason", [
    ("program.link_with_library", "pocl", "return 2", "return 3", "mismatch", "data"),
    ("program.link_with_library", "pocl", "from program ", "from program 0", "build_failed", "not linked"),
    ("spirv.core", "intel", "OpIAdd", "OpISub", "mismatch", "data"),
    ("spirv.core", "intel", "OpReturn", "OpRetrun", "build_failed", "OpRetrun")])
def test_an_edit_of_it_counts(tmp_path, case, driver, old, new, status, reason):
    capture = fidelity.record_case(tmp_path, case, driver).capture
    edit = printed_source(capture, tmp_path / "edit")
    assert old in edit.read_text()
    edit.write_text(edit.read_text().replace(old, new))
    result = only_result(capture, "--source", edit, env=harness.on(driver), status=1)
    assert result["status"] == status and reason in result["reason"], result


def test_a_file_that_is_overwritten_is_kept_if_it_differs(sh):
    sh.capture("c", "build=k.cl scale")
    for edit, kept in ("first edit", "out.cl~"), ("second edit", "out.cl~2"):
        sh.write("out.cl", edit)
        assert sh("clinspect source c scale -o out.cl").stderr.endswith(f"kept as {kept}\n")
    assert sh("clinspect source c scale -o out.cl").stderr == ""
    assert {file.name: file.read_text() for file in sh.folder.glob("out.cl*")} == {
        "out.cl": SOURCE, "out.cl~": "first edit", "out.cl~2": "second edit"}


def test_an_edit_that_does_not_build_has_its_error_once_and_compares_nothing(sh):
    sh.capture("c", "build=k.cl scale shift")
    sh.edit("broken.cl", "*= GAIN", "*= unknown")
    text = sh("clreplay c --source broken.cl", status=1).stdout
    assert text.count("undeclared identifier 'unknown'") == 1
    coverage = sh.json("clreplay c --source broken.cl", status=1)["coverage"]
    assert [(each["launches_judged"], each["advice"]) for each in coverage] == [(0, "fix the build error")] * 2


def test_files_in_the_users_folder_stay_out_of_the_replay(tmp_path):
    capture = fidelity.record_case(tmp_path, "preprocessor.has_include_behind_macro", "pocl").capture
    (tmp_path / "my files").mkdir()
    for name in "missing.h", "header1.h":
        (tmp_path / "my files" / name).write_text("#error not the application's")
    env = {**harness.on("pocl"), "TMPDIR": str(tmp_path / "my files")}
    assert only_result(capture, cwd=tmp_path / "my files", env=env)["status"] == "exact"
    assert not list(tmp_path.glob("my files/clcapture*"))


def test_a_header_that_only_the_driver_found_is_said_at_capture_and_can_be_supplied(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/x86.h").write_text("#define V 7")
    source = ('#if defined __x86_64__ || defined __aarch64__\n#define H "x86.h"\n#endif\n#include H\n'
              "kernel void k(global int* x) { x[0] = V; }")
    done = harness.capture(tmp_path / "c", *launcher(source, "k", options="-I lib"), env=python_on(), cwd=tmp_path)
    assert "headers may be missing" in done.stderr
    assert "headers may be missing" in only_result(tmp_path / "c", status=1)["reason"]
    assert only_result(tmp_path / "c", "--options=-I lib", cwd=tmp_path)["status"] == "exact"


def test_a_forced_include_is_found_as_it_was_typed(tmp_path):
    capture = fidelity.record_case(tmp_path, "preprocessor.pragma_operator", "pocl").capture
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/first.h").write_text('#include "second.h"')
    (tmp_path / "mine/second.h").write_text("#define return return 1 +")
    for options in "-include mine/first.h", "-I mine -include first.h":
        result = only_result(capture, f"--options={options}", cwd=tmp_path, env=harness.on("oclgrind"), status=1)
        assert result["status"] == "mismatch", result


def test_types_follow_has_include_behind_a_macro(tmp_path):
    (tmp_path / "wide.h").touch()
    source = ('#define HAS(x) __has_include(x)\n#if HAS("wide.h")\ntypedef int T;\n#else\ntypedef char T;\n#endif\n'
              "kernel void k(global T* x) { x[get_global_id(0)] += 1000; }")
    capture = capture_kernels(tmp_path, source, "k", options="-I .", cwd=tmp_path)
    assert "1000, 1001" in harness.run(harness.tool("clinspect"), "show", capture, 0).stdout


def test_a_kernel_named_like_a_built_in_function(tmp_path):
    source = "kernel void normalize(global int* x) { x[0] = 3; }"
    harness.capture(tmp_path / "c", *launcher(source, "normalize"), env=python_on("intel"))
    result = only_result(tmp_path / "c", env=harness.on("pocl7"), status=3)
    assert "clashes with this driver's built-in function normalize" in result["reason"]
