"""clinspect report, in headless Chromium."""

import pytest

import harness
from browser import Browser
from inspecting import Chains, capture_scene, clinspect, refusal


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def showcase(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<b>&showcase"
    capture_scene(folder, "showcase")
    return folder


def open_report(browser, tmp_path, *captures):
    page = tmp_path / "report.html"
    clinspect("report", *captures, "-o", page)
    browser.open(page)
    return page


def choose(browser, kernel):
    browser.click("#hotspots tbody tr", browser.texts("#hotspots td:first-child").index(kernel))


def test_an_applications_text_stays_text(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)
    assert browser.evaluate("document.title").startswith("<b>&showcase")
    assert browser.texts("#tabs button") == ["<b>&showcase"]
    assert browser.texts("pre.source") == [clinspect("source", showcase, "weigh").stdout]
    assert "</script><script>" in browser.texts("pre.source .token-comment")[0]
    assert "kernel" in browser.texts("pre.source .token-keyword") and browser.texts("img") == []


def test_hotspots_sort_and_open_their_kernel(browser, showcase, tmp_path):
    open_report(browser, tmp_path, showcase)
    for order in (["weigh", "invert"], ["invert", "weigh"]):
        browser.click("#hotspots th", 1)
        assert browser.texts("#hotspots td:first-child") == order
    choose(browser, "weigh")
    assert "{mass: 1.5, id: -7}" in browser.texts("#kernel td")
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
    browser.wheel("#timeline", -1000)
    zoomed_ticks, zoomed_drawings = state()
    assert ticks != zoomed_ticks and all(old != new for old, new in zip(drawings, zoomed_drawings))
    browser.click("button.plain", 0)
    assert state()[0] == ticks and "24.0 KiB" in browser.texts(".axis text")


def test_two_captures_show_their_diff(browser, tmp_path):
    chains = Chains(tmp_path)
    open_report(browser, tmp_path, chains("good"), chains("bad", poke=7))
    assert browser.texts("#tabs button") == ["Diff", "A: good", "B: bad"]
    assert "launch 7 in A and 7 in B" in browser.texts("#divergence h2")[0]
    # 1,024 elements lie in rows of 64, and element 200 differs.
    hot, cold, other = (browser.pixel(".heat-map", 0, x, y) for x, y in ((8, 3), (9, 3), (8, 4)))
    assert hot != cold == other
    browser.click("#tabs button", 2)
    assert browser.texts("#hotspots td:first-child") == ["advance"]


def test_more_captures_show_scaling(browser, tmp_path):
    sizes = ["4096", "16384", "65536"]
    for size in sizes:
        harness.capture(tmp_path / size, harness.tool("reduction"), size, flags=())
    open_report(browser, tmp_path, *(tmp_path / size for size in sizes))
    assert browser.texts("#tabs button") == ["Scaling", *sizes]
    assert len(browser.texts("path.scaling")) == 2 * 3 and len(browser.texts("circle")) == 2 * 3 * 3


def test_bad_input(showcase, tmp_path):
    assert "not a capture" in refusal("report", showcase, tmp_path, "-o", tmp_path / "report.html")
    assert "cannot write" in refusal("report", showcase, "-o", tmp_path)
    assert list(tmp_path.iterdir()) == []
