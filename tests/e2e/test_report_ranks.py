"""After a crash among ranks that wait for each other."""

import pytest

import harness
from inspecting import clinspect, python_on
from reporting import browser_fixture, open_report, sideways_scrollers

browser = browser_fixture()
APPLICATION = harness.PYTHON, harness.ROOT / "tests/apps/page_scenes.py", "ranks"


@pytest.mark.parametrize("launcher, ending", [("outside", "crash"), ("inside", "crash"), ("outside", "abort")])
def test_the_rank_that_failed_first_leads(browser, tmp_path, launcher, ending):
    run = harness.tool("clcapture"), "run", "-o", tmp_path / "c", "--snapshot", "none"
    command = (*run, *harness.mpirun(3)) if launcher == "outside" else (*harness.mpirun(3), *run)
    done = harness.run(*command, *APPLICATION, ending, status={"crash": 139, "abort": 5}[ending],
                       env=python_on(OMPI_MCA_btl="self,vader", **harness.MPI))
    for text in done.stderr, clinspect(tmp_path / "c").stdout:
        assert "rank 2 failed first" in text
        assert ending == "abort" or "41 (scatter)" in next(line for line in text.splitlines() if "rank 2: " in line)
    open_report(browser, tmp_path, tmp_path / "c")
    titles = browser.texts(".findings h3")
    assert titles[0].startswith("Rank 2 failed first") and titles[1].startswith("2 other processes ended later")
    # The others' last launches had long finished.
    browser.click(".findings article:last-of-type tbody tr")
    assert browser.texts(".facts")[0].startswith("its end was not seen")
    if ending == "crash":
        cells = browser.texts(".findings article:first-of-type td")
        assert cells[:3] == ["process 2 (rank 2)", "40", "relax"] and cells[6:8] == ["41", "scatter"]
        assert cells[9].endswith(f"n = {1 << 42}") and "--ranks 2" in browser.texts(".findings code")[0]
    browser.resize(390, 800)
    browser.settle()
    assert sideways_scrollers(browser) == []
