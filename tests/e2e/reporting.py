"""What the tests of the report share."""

import pytest

from browser import Browser
from inspecting import clinspect


def browser_fixture():
    @pytest.fixture(scope="module", name="browser")
    def fixture(tmp_path_factory):
        browser = Browser(tmp_path_factory.mktemp("profile"))
        yield browser
        browser.close()
    return fixture


def open_report(browser, tmp_path, *words, fragment=""):
    page = tmp_path / "report.html"
    clinspect("report", *words, "-o", page)
    browser.resize(1280, 1400)
    browser.prefer("light")
    browser.open(page, fragment)
    return page


def choose(browser, kernel):
    browser.click_text("#hotspots td:first-child", kernel)
