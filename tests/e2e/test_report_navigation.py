"""Any launch of a report can be reached, and any view has an address."""

import urllib.parse

import pytest

import harness
from inspecting import capture_scene
from reporting import browser_fixture, choose, open_report

browser = browser_fixture()


@pytest.fixture(scope="module")
def sixty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("navigation") / "sixty"
    capture_scene(folder, "many", launches=60, kernels=3)
    return folder


def address(browser):
    return dict(urllib.parse.parse_qsl(browser.evaluate("location.hash")[1:]))


def zoom(browser):
    return [int(end) for end in address(browser)["zoom"].split("-")]


def shown(browser):
    return browser.texts("#launch h2")[0], browser.texts("#launch td")[5]


def point_at_launch(browser, number):
    """Going to a launch from afar puts it in the middle."""
    browser.fill("#launch input", str(number))
    lane = next(i for i, name in enumerate(browser.texts(".lane-names div")) if name.startswith("queue"))
    return {"y": 24 * lane + 12}


def test_a_launch_by_its_number_and_by_a_click(browser, sixty, tmp_path):
    open_report(browser, tmp_path, sixty)
    there = point_at_launch(browser, 46)
    assert shown(browser) == ("Launch 46: k1", "46") and browser.texts("#kernel h2") == ["k1"]
    before, after = browser.texts(".range")
    assert before.startswith("before: min 0, max 199") and after.startswith("after: min -199, max -0")
    assert browser.box(".values.before rect", 99)["y"] < browser.box(".values.after rect", 0)["y"] < browser.box(
        ".values.after rect", 99)["y"]
    choose(browser, "k2")
    assert shown(browser) == ("Launch 2: k2", "2")
    browser.click("#timeline", **there)
    assert shown(browser) == ("Launch 46: k1", "46")


@pytest.mark.parametrize("typed, answer", [("60", "has launches 0 to 59"), ("4x", "is not a launch's number")])
def test_a_launch_that_is_not_there(browser, sixty, tmp_path, typed, answer):
    open_report(browser, tmp_path, sixty)
    browser.fill("#launch input", typed)
    assert answer in browser.texts("#launch p")[0] and browser.texts("#launch h2") == []


@pytest.mark.parametrize("fragment", ["#tab=9&zoom=5-1&sort.hotspots=x", "#process=7&launch=1", "#kernel=<b>&zoom=a-b",
                                      "#process=length&launch=", "#zoom=0-1e99&tab=-1"])
def test_a_mangled_address_still_opens(browser, sixty, tmp_path, fragment):
    open_report(browser, tmp_path, sixty, fragment=fragment)
    assert len(browser.texts("#hotspots tbody tr")) == 3 and browser.texts("#kernel b") == []


def test_keys_and_the_tooltip(browser, sixty, tmp_path):
    open_report(browser, tmp_path, sixty)
    assert {"k0", "k1", "k2", "build"} <= set(browser.texts("#timeline-card .legend > span"))
    browser.click("#timeline", **point_at_launch(browser, 30))
    assert browser.texts("#tooltip")[0].startswith("k0, launch 30\n")
    begin, end = zoom(browser)
    browser.press("+")
    assert zoom(browser) == pytest.approx([begin + (end - begin) / 4, end - (end - begin) / 4], abs=2)
    browser.press("-", "ArrowRight")
    assert zoom(browser)[0] == pytest.approx(begin + (end - begin) / 5, abs=2)
    assert "launch 30" not in browser.texts("#tooltip")[0]
    browser.press("n", "n", "P")
    assert shown(browser) == ("Launch 31: k1", "31")
    browser.travel("back")
    browser.press("0")
    assert address(browser)["zoom"] == "all"


def test_the_tooltip_stays_in_the_window(browser, sixty, tmp_path):
    open_report(browser, tmp_path, sixty)
    browser.resize(700, 400)
    browser.settle()
    browser.point_at(".values.after rect", 99)
    box = browser.box("#tooltip")
    assert browser.pointer["y"] > 380 and box["height"] > 0
    assert box["left"] >= 0 and box["right"] <= 700 and box["bottom"] <= 400


def test_the_view_is_in_the_address(browser, sixty, tmp_path):
    page = open_report(browser, tmp_path, sixty, sixty)

    def view():
        return [browser.texts(each) for each in ("[aria-current=true]", "#launch h2", "#kernel h2", "[aria-sort]",
                                                 "#hotspots td:first-child")] + [address(browser)]
    browser.click("#tabs button", 1)
    choose(browser, "k1")
    for _ in range(2):
        browser.click("#hotspots th", 0)
    browser.fill("#launch input", "47")
    wanted, ticks = view(), browser.texts(".time-axis text")
    assert wanted[1:5] == [["Launch 47: k2"], ["k2"], ["kernel"], ["k2", "k1", "k0"]]
    browser.open(page, browser.evaluate("location.hash"))
    assert view() == wanted and browser.texts(".time-axis text") == ticks
    for width in 900, 1280:
        browser.resize(width, 1400)
        browser.settle()
    assert view() == wanted and browser.texts(".time-axis text") == ticks
    browser.click("#tabs button", 2)
    assert browser.texts("#kernel h2") == ["k2"]
    browser.click("#tabs button", 1)
    assert view()[:5] == wanted[:5] and browser.texts(".time-axis text") == ticks

    choose(browser, "k0")
    for step, launch in ("back", "Launch 47: k2"), ("forward", "Launch 0: k0"):
        browser.travel(step)
        assert browser.texts("#launch h2") == [launch]


def test_dark_lanes(browser, sixty, tmp_path):
    open_report(browser, tmp_path, sixty)
    lanes = range(len(browser.texts(".lane-names div")))
    assert min(browser.pixel("#timeline", 0, 0, 12)) > 200
    browser.prefer("dark")
    assert all(max(browser.pixel("#timeline", 0, 0, 24 * lane + 12)) < 130 for lane in lanes)


def test_each_of_a_million_launches_has_its_own_time(browser, tmp_path):
    harness.capture(tmp_path / "c", harness.app("workloads"), "tiny", 1_000_000, flags=())
    page = open_report(browser, tmp_path, tmp_path / "c")
    assert page.stat().st_size < 20e6 and browser.texts(".left-out") == []
    for number in 3, 654_321, 999_999:
        browser.click("#timeline", **point_at_launch(browser, number))
        (launch,) = harness.inspect("launches", tmp_path / "c", "--launches", number, "--args")["launches"]
        assert browser.texts("#launch h2") == [f"Launch {number}: {launch['kernel']}"]
        assert browser.texts("#launch .facts")[0].startswith(browser.evaluate(f"asDuration({launch['device_ns']})"))
        assert [str(each["value"]) for each in launch["args"]] == [
            text.split(", #")[0] for text in browser.texts("#launch td:last-child")]


@harness.full_only
def test_what_has_no_room_is_said(browser, tmp_path):
    harness.capture(tmp_path / "c", harness.app("workloads"), "tiny", 4_000_000, flags=())
    page = open_report(browser, tmp_path, tmp_path / "c", fragment="#launch=3999999")
    assert page.stat().st_size < 20e6 and "has no room for" in browser.texts(".left-out")[0]
    assert browser.texts("#launch code")[0].endswith(" 3999999")
