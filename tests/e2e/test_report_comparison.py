"""The report of two captures, and of more."""

import itertools

import harness
from inspecting import Chains, capture_scene, python_on
from reporting import browser_fixture, open_report

browser = browser_fixture()


def test_two_captures_show_their_diff(browser, tmp_path):
    chains = Chains(tmp_path)
    open_report(browser, tmp_path, chains("good"), chains("bad", poke=7))
    assert browser.texts("#tabs button") == ["Diff", "A: good", "B: bad"]
    assert "launch 7 in A and 7 in B" in browser.texts("#divergence h2")[0]
    # 1,024 elements lie in rows of 64, and element 200 differs.
    hot, cold, other = (browser.pixel(".heat-map", 0, x, y) for x, y in ((8, 3), (9, 3), (8, 4)))
    assert hot != cold == other
    browser.click("#kernels tbody tr")
    assert browser.texts("#kernel h2") == ["advance in A: good", "advance in B: bad"]
    browser.click_text("#divergence button", "Show launch 7 in B")
    assert browser.texts("[aria-current=true]") == ["B: bad"] and browser.texts("#launch h2") == ["Launch 7: advance"]
    assert browser.texts(".range")[0].startswith("before: min -5,")


def test_the_heat_map_shows_the_verdict_on_each_element(browser, tmp_path):
    capture_scene(tmp_path / "a", "field")
    capture_scene(tmp_path / "b", "field", factor=2, wrong=100 * 256 + 40)
    open_report(browser, tmp_path, tmp_path / "a", tmp_path / "b", "--rtol", "1e-4")
    assert "1 of 65,536 elements differs" in browser.texts("#divergence .mono")[0]
    assert browser.box("#culprits")["top"] < browser.box("#divergence")["top"]
    assert "+200" in browser.texts(".x-axis text") and "[51200]" in browser.texts(".y-axis text")
    browser.point_at(".heat-map", x=82, y=202)
    assert browser.texts("#tooltip") == [
        "[25640–25641], and the same in 1 further row\n1 beyond tolerance, 3 within tolerance"]
    for scheme in "light", "dark":
        browser.prefer(scheme)
        hot, *others = (browser.pixel(".heat-map", 0, x, y) for x, y in ((20, 50), (21, 50), (0, 0), (127, 127)))
        assert hot[0] > hot[2] + 80 and others == [others[0]] * 3 and others[0][0] < others[0][2]


def test_in_the_dark_the_largest_differences_are_the_brightest(browser, tmp_path):
    for name, settings in ("a", {}), ("one", {"wrong": 0}), ("all", {"factor": 500_000}):
        capture_scene(tmp_path / name, "field", **settings)
    brightness = []
    for other, x in ("one", 1), ("one", 0), ("all", 0):
        open_report(browser, tmp_path, tmp_path / "a", tmp_path / other)
        browser.prefer("dark")
        brightness.append(sum(browser.pixel(".heat-map", 0, x, 0)))
    assert brightness[0] < brightness[1] < brightness[2]


def test_a_table_that_is_cut_says_so(browser, tmp_path):
    capture_scene(tmp_path / "c", "many", launches=120, kernels=120, env=python_on("rusticl"),
                  flags=("--snapshot", "none"))
    open_report(browser, tmp_path, tmp_path / "c", tmp_path / "c", "--rtol", "1e-3")
    assert len(browser.texts("#kernels tbody tr")) == 100
    assert browser.texts("#kernels .left-out")[0].startswith("Only 100 of 120 are here")
    assert browser.texts("#kernels code")[0].endswith(" --rtol 1e-3 --top 120")


def test_two_builds_of_a_kernel_are_told_apart(browser, tmp_path):
    capture_scene(tmp_path / "c", "many", launches=4, builds=2)
    open_report(browser, tmp_path, tmp_path / "c", tmp_path / "c")
    assert browser.texts("#kernels th")[1] == "program" and len(set(browser.texts("#kernels td:nth-child(2)"))) == 2


def test_more_captures_show_scaling(browser, tmp_path):
    names = [f"a rather long name of a capture that says everything about its run, with size {4 ** i}"
             for i in (6, 7, 8)]
    for name in names:
        harness.capture(tmp_path / name, harness.tool("reduction"), name.split()[-1], flags=())
    open_report(browser, tmp_path, *(tmp_path / name for name in names))
    assert browser.texts("#tabs button") == ["Scaling", *names]
    assert len(browser.texts("path.scaling")) == 2 * 3 and len(browser.texts("circle")) == 2 * 3 * 3
    assert "logarithmic" in browser.texts(".axis-title")[0]
    assert browser.texts(".axis text")[:3] == ["1: …4096", "2: …16384", "3: …65536"]
    for left, right in itertools.pairwise(browser.box(".axis text", i) for i in range(3)):
        assert left["right"] < right["left"]
