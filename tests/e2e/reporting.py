"""What the tests of the report share."""

import pytest

import harness
from chromium import Chromium
from firefox import Firefox
from inspecting import clinspect, python_on


def browser_fixture():
    @pytest.fixture(scope="module", name="browser", params=["chromium", "firefox"])
    def fixture(request, tmp_path_factory):
        browser = {"chromium": Chromium, "firefox": Firefox}[request.param](tmp_path_factory.mktemp("profile"))
        yield browser
        browser.close()
    return fixture


def capture_page_scene(folder, scene, *words, driver="intel", flags=("--snapshot", "all")):
    harness.capture(folder, harness.PYTHON, harness.ROOT / "tests/apps/page_scenes.py", scene, *words, flags=flags,
                    env=python_on(driver))
    return folder


def open_report(browser, tmp_path, *words, fragment=""):
    page = tmp_path / "report.html"
    clinspect("report", *words, "-o", page)
    browser.resize(1280, 1400)
    browser.prefer("light")
    browser.open(page, fragment)
    return page


def choose(browser, kernel):
    browser.click_text("#hotspots td:first-child", kernel)


def source_text(browser):
    """Of a file short enough for all its lines to be drawn."""
    return "\n".join(browser.texts(".source .code"))


def sideways_scrollers(browser):
    return browser.evaluate("""[...document.querySelectorAll("html, body *")]
        .filter(each => each.scrollWidth > each.clientWidth + 1
                        && !each.closest(".lane-names, .unfilled, select, input")
                        && (each.tagName === "HTML" || getComputedStyle(each).overflowX !== "visible")
                        && !(each instanceof SVGElement))
        .map(each => `${each.tagName}.${each.className} in #${each.closest("[id]")?.id}`)""")
