"""A link shows what its sender saw; the timeline can be searched; the keyboard and a narrow window get everywhere."""

import pytest

from reporting import browser_fixture, capture_page_scene, choose, open_report, sideways_scrollers

browser = browser_fixture()


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    """Each kernel has a queue of its own, so there are more lanes than fit."""
    return capture_page_scene(tmp_path_factory.mktemp("links") / "levels", "levels", 1000, 24, flags=())


def view(browser):
    return [browser.texts(each) for each in ("#launch h2", ".time-axis text", "#matches")] + browser.evaluate(
        "[Math.round(scrollY), document.querySelector('.lanes').scrollTop]")


def test_a_click_on_the_whole_run_comes_back_as_it_was(browser, levels, tmp_path):
    page = open_report(browser, tmp_path, levels)
    browser.resize(1280, 700)
    browser.settle()
    ticks = browser.texts(".time-axis text")
    x, lane = browser.evaluate("""(({begin, kind}, {end_ns}) => [begin / end_ns, kind.track])(
        REPORT.captures[0].lists[0].find(50), REPORT.captures[0].timeline)""")
    browser.evaluate("document.getElementById('timeline-card').scrollIntoView()")
    box = browser.box("#timeline")
    browser.click_at(box["x"] + x * box["width"], box["y"] + 24 * lane + 12)
    sent = view(browser)
    assert sent[0][0].endswith(": level2") and sent[1] == ticks and sent[3] > 0
    browser.reopen(page)
    assert view(browser) == sent and browser.has_focus("#timeline")


def test_the_chosen_lane_is_in_sight(browser, levels, tmp_path):
    page = open_report(browser, tmp_path, levels, fragment="#launch=47")
    lane = browser.evaluate("REPORT.captures[0].lists[0].find(47).kind.track")
    assert lane >= 23 and browser.shows(".lane-names div", lane)
    browser.click_text("button", "Whole run")
    sent = view(browser)
    browser.reopen(page)
    assert view(browser) == sent and browser.shows(".lane-names div", lane)


def test_searching_and_stepping_through_a_kernel(browser, levels, tmp_path):
    page = open_report(browser, tmp_path, levels)
    browser.fill("#find", "EVEL2")
    assert browser.texts("#matches") == ["1 of 25 matches"] and browser.texts("#launch h2") == ["Launch 2: level2"]
    browser.press("Enter")
    assert browser.texts("#launch h2") == ["Launch 20: level20"]
    browser.fill("#find", "level1")
    browser.press("Enter")
    assert browser.texts("#matches") == ["2 of 5 matches"] and browser.texts("#launch h2") == ["Launch 25: level1"]
    browser.press("Escape", "f", "f", "b")
    assert browser.texts("#launch h2") == ["Launch 49: level1"]
    assert "3 of 5 of this kernel" in browser.texts(".facts")[0]
    sent = view(browser)
    browser.reopen(page)
    assert view(browser) == sent
    browser.fill("#find", "nothing")
    assert browser.texts("#matches") == ["0 matches"]


def test_the_focus_follows_the_view(browser, levels, tmp_path):
    open_report(browser, tmp_path, levels, levels)
    browser.resize(1280, 600)
    browser.settle()
    browser.evaluate("document.querySelector('#kernels tbody tr').focus()")
    browser.press("Enter", "Tab")
    assert browser.has_focus("#kernel article button")
    browser.press("Enter")
    assert browser.texts("[aria-current=true]")[0].startswith("A: ") and browser.has_focus("#timeline")
    assert browser.shows("#timeline-card h2")
    choose(browser, "level7")
    assert browser.has_focus("#kernel") and browser.shows("#kernel h2")


@pytest.mark.parametrize("captures", [1, 2, 3])
def test_nothing_scrolls_sideways_on_a_phone(browser, levels, tmp_path, captures):
    open_report(browser, tmp_path, *[levels] * captures)
    browser.resize(390, 800)
    browser.settle()
    assert sideways_scrollers(browser) == []
