"""The report's numbers, places and pictures are those of the data."""

import random

import pytest

from reporting import browser_fixture, capture_page_scene, open_report

browser = browser_fixture()
MAGENTA = [255, 0, 255]


@pytest.fixture(scope="module")
def floats(tmp_path_factory):
    return capture_page_scene(tmp_path_factory.mktemp("figures") / "floats", "floats")


def test_a_label_reads_as_its_number(browser, floats, tmp_path):
    open_report(browser, tmp_path, floats, fragment="#launch=0")
    assert {"3.5e+20", "2.5e-10"} <= set(browser.texts(".memory .axis text"))
    assert browser.texts(".scale")[0] == "Black is 0, white 7.125e+10."
    chance = random.Random(31)
    numbers = [chance.choice([-1, 1]) * round(chance.uniform(1, 10), chance.randrange(6)) * 10.0 ** power
               for power in range(-300, 301)]
    labels = browser.evaluate(f"{numbers}.map(asNumber)")
    assert [float(label) for label in labels] == pytest.approx(numbers, rel=5.1e-4, abs=0)
    assert browser.evaluate("[asNumber(65535), asDuration(4321e9)]") == ["65535", "4321 s"]


def test_a_plot_rises_with_numbers_at_the_ends_of_their_types(browser, floats, tmp_path):
    open_report(browser, tmp_path, floats, fragment="#launch=9")
    assert {str(2 ** 60), str(2 ** 60 + 49), "-1.7e+308", "1.7e+308"} <= set(browser.texts(".memory .axis text"))
    tops = browser.evaluate("[...document.querySelectorAll('.values rect')].map(each => +each.getAttribute('y'))")
    for ramp in tops[:50], tops[50:]:
        assert ramp == sorted(set(ramp), reverse=True)


def test_a_picture_shows_its_data(browser, floats, tmp_path):
    open_report(browser, tmp_path, floats)
    # A ramp over a far constant, over a steeper one, at an offset, over twelve decades, below 0, and by a wild pixel.
    for launch in 1, 2, 3, 7, 8, 4:
        browser.fill("#launch input", str(launch))
        assert [browser.pixel(".picture", 3, x, 20)[0] for x in (0, 25, 49)] == pytest.approx([0, 130, 255], abs=2)
    assert "some values lie beyond" in browser.texts(".scale")[1]


def test_a_picture_keeps_every_nan(browser, floats, tmp_path):
    open_report(browser, tmp_path, floats)
    # In a further slice, in one pixel of a large image, and in alpha.
    for launch, picture, x, y in (0, 2, 5, 4), (5, 3, 101 // 4, 203 // 4), (6, 0, 3, 2):
        browser.fill("#launch input", str(launch))
        assert browser.pixel(".picture", picture, x, y) == MAGENTA != browser.pixel(".picture", picture, x + 1, y)


def test_only_an_image_has_an_x_and_a_y(browser, tmp_path):
    open_report(browser, tmp_path, *(capture_page_scene(tmp_path / value, "padded", value) for value in "12"))
    of_buffer, of_image = browser.texts(".heat figcaption")
    assert "rows of 100 elements" in of_buffer and of_buffer.endswith(": [3070].")
    assert of_image.endswith(": x 70, y 30.")


def test_the_scaling_chart_has_the_kernel_that_grows_most(browser, tmp_path):
    sizes = "100", "10000", "10000000"
    open_report(browser, tmp_path, *(capture_page_scene(tmp_path / size, "levels", size, flags=("--snapshot", "none"))
                                     for size in sizes))
    assert len(browser.texts("path.scaling")) == 2 * 24
    assert "level23" in browser.texts(".legend > span")[:9] and browser.texts(".legend > span")[9] == "15 other kernels"
    colours = browser.evaluate("[...document.querySelectorAll('.legend .swatch')].map(each => each.style.background)")
    assert len(set(colours[:10])) == 10
