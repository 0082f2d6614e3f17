"""What clinspect report shows of one capture, in headless Chromium."""

import re
import shlex

import pytest

import harness
from inspecting import capture_distances, capture_scene, clinspect, refusal
from reporting import browser_fixture, choose, open_report, source_text

browser = browser_fixture()


@pytest.fixture(scope="module")
def showcase(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<b>&showcase"
    capture_scene(folder, "showcase")
    return folder


def test_an_applications_text_stays_text(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)
    assert browser.evaluate("document.title").startswith("<b>&showcase")
    assert browser.texts("#tabs button") == ["<b>&showcase"]
    assert source_text(browser) + "\n" == clinspect("source", showcase, "weigh").stdout
    assert "</script><script>" in browser.texts(".source .token-comment")[0]
    assert "kernel" in browser.texts(".source .token-keyword") and browser.texts("img") == []


def test_hotspots_sort_and_open_their_kernel(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)
    for order in (["weigh", "invert"], ["invert", "weigh"]):
        browser.click("#hotspots th", 1)
        assert browser.texts("#hotspots td:first-child") == order
    choose(browser, "weigh")
    assert "{mass: 1.5, id: -7}" in browser.texts("#launch td")
    assert 1 <= len(browser.texts(".histogram rect")) <= 3
    choose(browser, "invert")
    assert [browser.pixel(".picture", i, 10, 20) for i in range(4)] == [
        [40, 100, 0], [40, 100, 0], [0, 0, 0], [215, 155, 255]]


def test_timeline_zooms_with_memory(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)

    def state():
        return browser.texts(".time-axis text"), browser.evaluate(
            "[document.getElementById('timeline').toDataURL(), d3.select('#memory').attr('d')]")
    ticks, drawings = state()
    browser.point_at("#timeline")
    browser.wheel(-1000)
    zoomed_ticks, zoomed_drawings = state()
    assert ticks != zoomed_ticks and all(old != new for old, new in zip(drawings, zoomed_drawings))
    browser.click_text("button", "Whole run")
    assert state()[0] == ticks and "24.0 KiB" in browser.texts(".axis text")


def test_a_crash_leads_the_page(browser, tmp_path):
    harness.capture(tmp_path / "my run", harness.app("ordeal"), "segfault", 2, status=None)
    open_report(browser, tmp_path, tmp_path / "my run")
    assert browser.texts(".findings h3") == ["The application ended by signal 11, SIGSEGV (Segmentation fault)"]
    assert browser.box(".findings")["top"] < browser.box(".figures")["top"]
    assert "Launch 2 (count) never finished" in browser.texts(".findings p")
    stray = browser.texts(".findings td")[-1]
    assert int(stray) > 1 and browser.texts("#launch td")[-1] == stray
    command = shlex.split(browser.texts(".findings code")[0])
    assert "crashed" in harness.run(harness.tool(command[0]), *command[1:], status=1).stdout
    browser.click_text(".findings button", "Show launch 2")
    assert browser.texts("#launch h2") == ["Launch 2: count"] and browser.box("#timeline")["top"] < 400
    lane = browser.texts(".lane-names div").index("not timed, as enqueued")
    browser.click("#timeline", x=browser.box("#timeline")["width"] - 2, y=24 * lane + 12)
    assert "never finished" in browser.texts("#tooltip")[0]


def test_a_crash_among_several_processes_has_its_arguments(browser, tmp_path):
    harness.capture(tmp_path / "c", "sh", "-c", '"$0"; "$1" segfault 2; exit $?', harness.tool("vector_add"),
                    harness.app("ordeal"), status=None)
    open_report(browser, tmp_path, tmp_path / "c")
    assert len(browser.texts(".findings h3")) == 2 and int(browser.texts(".findings td")[-1]) > 1


def test_a_failed_build_and_the_first_nan_lead_it(browser, tmp_path):
    capture_scene(tmp_path / "build", "broken_build")
    open_report(browser, tmp_path, tmp_path / "build")
    assert "CL_BUILD_PROGRAM_FAILURE" in browser.texts(".findings h3")[0]
    assert "undeclared" in browser.texts(".findings pre")[0]
    capture_scene(tmp_path / "nan", "many", launches=9, invalid=6)
    open_report(browser, tmp_path, tmp_path / "nan")
    assert browser.texts(".findings h3") == ["First NaN: launch 6, k0"]
    assert "Launch 6: k0" in browser.texts("#launch h2")
    assert browser.texts(".range")[1].startswith("after: 200 NaN")
    assert len(browser.texts(".nonfinite.after rect")) == 100


def test_a_healthy_run_has_no_findings(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)
    assert browser.texts(".findings") == browser.texts(".left-out") == []
    assert "--sanitize" in browser.texts("#unchecked code")[0]


def test_ranks(browser, tmp_path):
    script = 'exec "$0" $((OMPI_COMM_WORLD_RANK ? 4000000 : 64))'
    harness.capture(tmp_path / "c", *harness.mpirun(2), "sh", "-c", script, harness.tool("reduction"), flags=(),
                    env={**harness.on("pocl"), **harness.MPI})
    open_report(browser, tmp_path, tmp_path / "c")
    assert browser.texts("#processes td:nth-child(2)") == ["0", "1"]
    assert browser.texts("#kernels-by-rank th")[1:5] == ["least", "mean", "greatest", "slowest"]
    assert browser.texts("#kernels-by-rank td:nth-child(5)")[0] == "rank 1"
    assert any(name.startswith("rank 1: queue") for name in browser.texts(".lane-names div"))
    open_report(browser, tmp_path, tmp_path / "c", fragment="#process=1&launch=0")
    assert browser.texts("#launch h2") == ["Launch 0 of process 1 (rank 1): square"]
    assert "4,000,000 x" in browser.texts("#launch td")[2]


def test_the_peak_is_that_of_the_chart(browser, tmp_path):
    # The second process runs while the first holds its memory.
    script = """import subprocess, sys, numpy, pyopencl as cl
context = cl.create_some_context(False)
held = cl.Buffer(context, 0, 100 * 1024)
sys.argv[1:] and subprocess.run([sys.executable, "-c", sys.argv[1]])"""
    harness.capture(tmp_path / "c", harness.PYTHON, "-c", script, script)
    open_report(browser, tmp_path, tmp_path / "c")
    assert "200 KiB" in browser.texts(".figure b") and "200 KiB" in browser.texts(".axis text")
    assert browser.texts("#processes td:last-child") == ["100 KiB"] * 2


def test_images_keep_their_proportions_and_share_a_scale(browser, tmp_path):
    capture_scene(tmp_path / "c", "dim_strip")
    open_report(browser, tmp_path, tmp_path / "c")
    box = browser.box(".picture", 3)
    assert box["width"] / box["height"] == pytest.approx(40, rel=0.2)
    assert [browser.pixel(".picture", i, 5, 1) for i in (2, 3)] == [[255] * 3, [64] * 3]


def test_a_pixel_that_is_not_finite_stands_out(browser, tmp_path):
    capture_scene(tmp_path / "c", "dim_strip", invalid=0)
    open_report(browser, tmp_path, tmp_path / "c")
    assert [browser.pixel(".picture", 3, 5, y) for y in (0, 1)] == [[255, 0, 255], [64] * 3]
    assert ["Magenta" in text for text in browser.texts(".scale")] == [False, True]


def test_a_plots_numbers_hold_for_a_narrow_range(browser, tmp_path):
    capture_scene(tmp_path / "c", "narrow")
    open_report(browser, tmp_path, tmp_path / "c")
    assert browser.texts(".memory .axis text")[-2:] == ["1000", "1001.99"]
    browser.point_at(".values.after rect", 30)
    low, high = map(float, re.fullmatch(r"\[30] after: between (.*) and (.*)", browser.texts("#tooltip")[0]).groups())
    assert 1001.25 < low <= 1001.3 <= high < 1001.35
    capture_scene(tmp_path / "far", "narrow", add=-1000)
    open_report(browser, tmp_path, tmp_path / "far")
    assert len(browser.texts(".values.after")) == 2 and browser.texts(".memory .axis text")[-2:] == ["0", "0.99"]


def test_each_build_of_a_kernel_is_shown(browser, tmp_path):
    capture_scene(tmp_path / "c", "many", launches=5, builds=2)
    open_report(browser, tmp_path, tmp_path / "c")
    assert browser.texts(".builds td:nth-child(3)") == ["3", "2"] and "// build 0" in source_text(browser)
    browser.click(".builds tbody tr", 1)
    assert "// build 1" in source_text(browser) and browser.texts("#launch h2") == ["Launch 1: k0"]


def test_an_untimed_kernel_has_no_time(browser, tmp_path):
    harness.capture(tmp_path / "c", harness.app("ordeal"), "segfault", 0, status=None)
    open_report(browser, tmp_path, tmp_path / "c")
    assert browser.texts("#hotspots td")[2:] == ["not timed", *"––––––"]
    assert not any(text == "0 ns" for text in browser.texts("td, .figure b"))


def test_a_trimmed_capture_says_so(browser, showcase, tmp_path):
    clinspect("trim", showcase, "--launches", "1,3", "-o", tmp_path / "t")
    open_report(browser, tmp_path, tmp_path / "t", fragment="#launch=3")
    assert "is trimmed" in browser.texts("p.warning")[0] and browser.texts("#launch h2") == ["Launch 3: invert"]
    browser.fill("#launch input", "2")
    assert "There is no launch 2" in browser.texts("#launch p")[0]
    browser.click_text("#launch button", "Previous")
    assert browser.texts("#launch h2") == ["Launch 1: weigh"]
    for others in [showcase], [showcase, showcase]:
        open_report(browser, tmp_path, *others, tmp_path / "t")
        assert any("t is trimmed" in text for text in browser.texts("p.warning"))


def test_callers_and_phases(browser, tmp_path):
    capture_distances(tmp_path / "c", "--callstacks")
    summary = harness.inspect("summary", tmp_path / "c")
    open_report(browser, tmp_path, tmp_path / "c")
    costliest = summary["call_paths"][0]
    assert browser.texts("#call-paths td")[0].split(" ‹ ") == [costliest["kernel"], *costliest["path"][::-1]]
    choose(browser, costliest["kernel"])
    assert browser.texts(".callers td")[0].split(" ‹ ") == costliest["path"][::-1]

    def tree():
        cells = browser.evaluate("""[...document.querySelectorAll('#phases td:first-child')]
            .map(cell => [cell.textContent, parseInt(cell.style.paddingLeft)])""")
        return [(name, next((above for above, less in cells[:i][::-1] if less < indent), ""))
                for i, (name, indent) in enumerate(cells)]
    orders = [tree()]
    for _ in range(2):
        browser.click("#phases th", 0)
        orders.append(tree())
    assert orders[1] != orders[2] and sorted(orders[0]) == sorted(orders[1]) == sorted(orders[2])
    assert any(parent for _, parent in orders[0])


def test_bad_input(showcase, tmp_path):
    assert "not a capture" in refusal("report", showcase, tmp_path, "-o", tmp_path / "report.html")
    assert "cannot write" in refusal("report", showcase, "-o", tmp_path)
    assert list(tmp_path.iterdir()) == []
