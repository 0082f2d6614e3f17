"""The report's view of the source."""

import json
import re

import pytest

import harness
from inspecting import capture_scene, clinspect, python_on
from reporting import browser_fixture, capture_page_scene, choose, open_report, sideways_scrollers, source_text

browser = browser_fixture()
MIRROR = """kernel void mirror(global float* data) {
  local float tile[16];
  int i = get_local_id(0);
  tile[i] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[15 - i];
}
"""
BARRIER = "  barrier(CLK_LOCAL_MEM_FENCE);\n"
RACY = "// The barrier is gone,\n// and the lines have moved.\n" + MIRROR.replace(BARRIER, "")
FILLER = 30_000
LONG = [
    "kernel void late(global float* data);", '#include "inner.h"', "float twice(float late) { return 2 * late; }",
    "#if 0", "kernel void late(global float* data) {}", "#endif", "/* A comment over many lines",
    *["   kernel void late() is not here" for _ in range(500)], "*/",
    *(f"#define CONSTANT_{i} {i}.5f" + " + 0" * (i % 7 * 9) for i in range(FILLER)),
    '#line 7 "generated.cl"', "kernel void late(global float* data) { data[0] = twice(1); }", *["// below"] * 80,
    "// the end"]
LATE = len(LONG) - 81


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "inner.h").write_text("// above\n" * 99 + MIRROR, newline="\r\n")
    (folder / "long.cl").write_text("\n".join(LONG))
    (folder / "mirror.cl").write_text(MIRROR)
    return folder


@pytest.fixture(scope="module")
def long(files):
    return capture_page_scene(files / "long", "built", files / "long.cl", "late", "mirror",
                              flags=("--snapshot", "none"))


@pytest.fixture(scope="module")
def mirror(files):
    return capture_page_scene(files / "mirror", "built", files / "mirror.cl", "mirror")


def replayed(capture, name, *flags):
    (capture.parent / name).write_text(json.dumps(harness.replay(capture, "--no-bench", *flags, status=None,
                                                                 env=harness.on("intel"))))
    return capture.parent / name


def line_of(browser, style):
    return int(browser.texts(f"{style} .line-number")[0]), browser.texts(f"{style} .code")[0]


def top_line(browser):
    return browser.evaluate("""(frame => [...frame.querySelectorAll(".line")].find(
        line => line.getBoundingClientRect().bottom > frame.getBoundingClientRect().top + 9).firstChild.textContent
    )(document.querySelector(".source"))""")


def test_it_is_whole_and_opens_at_the_compiled_definition(browser, long, tmp_path):
    open_report(browser, tmp_path, long, fragment="#kernel=late")
    assert line_of(browser, ".definition") == (LATE, LONG[LATE - 1]) and browser.shows(".definition")
    browser.fill("#line", str(len(LONG)))
    assert line_of(browser, ".chosen") == (len(LONG), "// the end") and browser.shows(".chosen")
    browser.fill("#line", "450")
    assert browser.texts(".chosen .token-comment") == [LONG[449]] and browser.has_focus("#line")
    choose(browser, "mirror")
    assert line_of(browser, ".definition") == (100, MIRROR.splitlines()[0]) and browser.shows(".definition")
    assert browser.texts("#file option:checked")[0].endswith("inner.h")


def test_it_links_to_a_line_and_keeps_its_place(browser, long, tmp_path):
    page = open_report(browser, tmp_path, long, fragment="#kernel=late&line=20000")
    assert line_of(browser, ".chosen") == (20000, LONG[19999]) and browser.shows(".chosen")
    browser.point_at(".source")
    browser.wheel(300)
    browser.click_text(".line-number", str(int(top_line(browser)) + 2))
    wanted = top_line(browser), line_of(browser, ".chosen")
    assert int(wanted[0]) > 19994
    browser.reopen(page)
    assert (top_line(browser), line_of(browser, ".chosen")) == wanted and browser.shows(".chosen")
    browser.click_text("#launch button", "Next of this kernel")
    assert browser.texts("#launch h2") == ["Launch 2: late"] and top_line(browser) == wanted[0]
    for kernel in "mirror", "late":
        choose(browser, kernel)
    browser.resize(390, 800)
    browser.settle()
    assert (top_line(browser), line_of(browser, ".chosen")) == wanted and sideways_scrollers(browser) == []


def test_a_linked_kernel_opens_in_its_own_unit(browser, tmp_path):
    (tmp_path / "a.cl").write_text("kernel void mirror(global float* data);\nfloat other(void) { return 1; }\n")
    (tmp_path / "b.cl").write_text("\n\n" + MIRROR)
    open_report(browser, tmp_path, capture_page_scene(tmp_path / "c", "built", f"{tmp_path}/a.cl,{tmp_path}/b.cl",
                                                      "mirror", driver="pocl"))
    assert line_of(browser, ".definition") == (3, MIRROR.splitlines()[0])


def test_spirv_opens_at_the_kernels_function(browser, tmp_path):
    (tmp_path / "k.cl").write_text(MIRROR + "kernel void scale(global int* a) { a[get_global_id(0)] *= 2; }")
    harness.run(harness.CLANG, "-target", "spir64", "-emit-llvm", "-c", "k.cl", cwd=tmp_path)
    harness.run(harness.LLVM_SPIRV, "k.bc", cwd=tmp_path)
    capture_scene(tmp_path / "c", "module", env=python_on("intel"), path=tmp_path / "k.spv")
    open_report(browser, tmp_path, tmp_path / "c")
    entry = re.search(r'OpEntryPoint Kernel (\S+) "scale"', source_text(browser))[1]
    assert line_of(browser, ".definition")[1].split()[:3] == [entry, "=", "OpFunction"]


def test_an_edit_shows_its_own_source_and_result(browser, mirror, tmp_path):
    (tmp_path / "edit.cl").write_text(RACY, newline="\r\n")
    results = replayed(mirror, "racy.json", "--sanitize", "--source", tmp_path / "edit.cl")
    (tmp_path / "edit.cl").unlink()
    page = open_report(browser, tmp_path, mirror, results)
    assert browser.texts(".findings h3")[0].startswith(f"race in mirror with --source {tmp_path}/edit.cl, line 6:")
    browser.click_text(".findings button", "Show line 6 of edit.cl")
    browser.reopen(page)
    assert line_of(browser, ".chosen") == (6, "  tile[i] = data[i];") and browser.shows(".chosen")
    assert source_text(browser) + "\n" == RACY and browser.texts(".added .line-number") == ["1", "2"]
    assert browser.texts(".chosen .mark")[0].startswith("race in mirror: ") and len(browser.texts(".mark")) == 2
    statuses = {each["status"] for each in json.loads(results.read_text())["results"]}
    assert {text.split()[1] for text in browser.texts(".result .status")} == statuses
    assert "1 fault found" in browser.texts("#replays td")[1]
    browser.resize(390, 800)
    browser.settle()
    assert sideways_scrollers(browser) == []
    browser.choose("#version", 0)
    assert source_text(browser) + "\n" == MIRROR and browser.texts(".mark, .result") == []


def test_an_edit_that_does_not_build_is_marked_at_its_error(browser, mirror, tmp_path):
    (tmp_path / "edit.cl").write_text(MIRROR.replace("15 - i", "15 - j"))
    open_report(browser, tmp_path, mirror, replayed(mirror, "broken.json", "--source", tmp_path / "edit.cl"))
    assert line_of(browser, ".chosen")[0] == 6 and "undeclared" in browser.texts(".chosen .mark")[0]


def test_a_finding_follows_line_directives_into_a_chains_edit(browser, mirror, tmp_path):
    (tmp_path / "edit.cl").write_text('// Generated.\n#line 40 "template.cl"\n' + RACY)
    open_report(browser, tmp_path, mirror, replayed(mirror, "chain.json", "--chain", "--sanitize", "--source",
                                                    tmp_path / "edit.cl"))
    assert ", line 45:" in browser.texts(".findings h3")[0]
    assert line_of(browser, ".chosen") == (8, "  tile[i] = data[i];")


def test_an_option_selects_its_own_definition(browser, tmp_path):
    (tmp_path / "both.cl").write_text(f"#ifndef FAST\n{MIRROR}#else\n{MIRROR}#endif\n")
    capture = capture_page_scene(tmp_path / "c", "built", tmp_path / "both.cl", "mirror")
    open_report(browser, tmp_path, capture, replayed(capture, "fast.json", "--options=-DFAST"))
    assert line_of(browser, ".definition")[0] == 2
    browser.click("#replays td", 1)
    assert line_of(browser, ".definition")[0] == 10


def test_results_without_the_edit_do_not_point_into_the_original(browser, mirror, tmp_path):
    (tmp_path / "edit.cl").write_text(RACY)
    results = replayed(mirror, "old.json", "--sanitize", "--source", tmp_path / "edit.cl")
    results.write_text(json.dumps({key: value for key, value in json.loads(results.read_text()).items()
                                   if key != "edits"}))
    clinspect("report", mirror, results, "-o", tmp_path / "old.html")
    browser.open(tmp_path / "old.html")
    assert browser.texts(".source") == [] and "does not hold the edit" in browser.texts("#source p")[-1]
