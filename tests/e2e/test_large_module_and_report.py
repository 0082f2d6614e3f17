"""The Python module, the preloaded door and the report, on OpenMM, darktable and SYCL."""

import json
import sys

import numpy as np
import pytest

import harness
from large_applications import SLOWEST_SECONDS, capture_darktable, capture_openmm, capture_sycl
from reporting import browser_fixture, open_report

pytestmark = harness.full_only
browser = browser_fixture()
APPLICATIONS = {"openmm": (capture_openmm, []), "darktable": (capture_darktable, ["--poison"]),
                "sycl": (capture_sycl, [])}
REPLAY_ALL = """import clcapture, json, sys
launches = [launch for launch in clcapture.open(sys.argv[1]).launches if launch.has_snapshot]
print(json.dumps([launch.replay().status for launch in launches]))"""


@pytest.fixture(scope="module", params=APPLICATIONS)
def application(request, tmp_path_factory):
    """A folder with a capture through each door, and the environment of the driver."""
    folder = tmp_path_factory.mktemp(request.param)
    capture, flags = APPLICATIONS[request.param]
    for door in "layer", "preload":
        capture(folder / door, *flags, "--via", door)
    return folder, harness.on("pocl" if request.param == "openmm" else "intel")


def test_both_doors_see_the_same_run(application):
    folder, _ = application
    summaries = [harness.inspect("summary", folder / door) for door in ("layer", "preload")]
    assert [{each["door"] for each in summary["processes"]} for summary in summaries] == [{"layer"}, {"preload"}]
    result = harness.inspect("diff", folder / "layer", folder / "preload", status=None)
    assert result["exit_status"] == (3 if result["not_compared"] or result["undecided"] else 0)
    assert result["memory_compared"] >= 7 and result["culprits"] == []


def test_the_module_gives_clreplays_verdicts(application):
    folder, env = application
    results = harness.replay(folder / "layer", "--no-bench", env=env, status=None, timeout=SLOWEST_SECONDS)["results"]
    printed = harness.run(harness.PYTHON, "-B", "-c", REPLAY_ALL, folder / "layer", timeout=SLOWEST_SECONDS,
                          env={**env, "PYTHONPATH": str(harness.BUILD / "python")}).stdout
    # Kernels that add floats atomically are exact only by luck.
    assert [status.replace("close", "exact") for status in json.loads(printed)] == [
        each["status"].replace("close", "exact") for each in results]


def test_all_memory_opens_as_arrays(application):
    sys.path.insert(0, str(harness.BUILD / "python"))
    import clcapture
    launches = [launch for launch in clcapture.open(application[0] / "layer").launches if launch.has_snapshot]
    pairs = [(each.before, each.after) for launch in launches for each in launch.args.values()]
    pairs = [pair for pair in pairs if pair[0] is not None]
    assert len(pairs) >= 7 and all((a.shape, a.dtype) == (b.shape, b.dtype) for a, b in pairs)
    assert any(a.dtype == np.float32 and not np.array_equal(a, b) for a, b in pairs)


def test_the_report_reaches_each_kernel_and_the_last_launch(application, browser, tmp_path):
    folder, env = application
    summary = harness.inspect("summary", folder / "layer")
    verdicts = harness.replay(folder / "layer", "--no-bench", env=env, status=None, timeout=SLOWEST_SECONDS)
    (tmp_path / "verdicts.json").write_text(json.dumps(verdicts))
    page = open_report(browser, tmp_path, folder / "layer", tmp_path / "verdicts.json")
    assert page.stat().st_size < 20e6 and len(browser.texts("#replays tbody tr")) == len(summary["kernels"])
    plots = 0
    for row, kernel in enumerate(summary["kernels"]):
        browser.click("#hotspots td:first-child", row)
        assert browser.texts("#launch h2")[0].endswith(kernel["display_name"])
        plots += len(browser.texts(".range"))
    assert plots >= len(summary["kernels"])
    browser.fill("#launch input", str(summary["launches"] - 1))
    assert browser.texts("#launch h2")[0].startswith(f"Launch {summary['launches'] - 1}:")
