"""Under --snapshot chain, the programs of tests/apps pass their own checks, and replay to what those have read."""

import json
import re

import pytest

import fidelity
import harness
from stepping import ALL, CHAIN

# A chain shares the code for these with a single launch.
AS_FOR_ONE_LAUNCH = ["preprocessor.*", "program.*", "binary.*", "invisible.*"]


def chain_results(folder, driver):
    done = harness.run(harness.tool("clreplay"), folder, "--chain", "--no-bench", "--json",
                       env=harness.on(driver), status=None)
    if done.returncode == 2 and re.search("nothing to chain|holds no launches", done.stderr):
        return [{"status": "refused", "reason": done.stderr}]
    return json.loads(done.stdout)["results"]


@pytest.mark.parametrize("driver, mode", [
    ("pocl", CHAIN), *[pytest.param(*pair, marks=harness.full_only)
                       for pair in [("pocl", ALL), ("intel", CHAIN), ("gpu_like", CHAIN)]]])
@pytest.mark.parametrize("case", [
    pytest.param(case, marks=harness.full_only if fidelity.matches(case, AS_FOR_ONE_LAUNCH) else [])
    for case in fidelity.case_names()])
def test_case(tmp_path, case, driver, mode):
    fidelity.skip_driver_fault(case, driver)
    env = harness.on(driver)
    done = harness.capture(tmp_path / "c", harness.app("fidelity"), case, flags=mode, env=env,
                           cwd=tmp_path, status=None)
    if done.returncode == fidelity.LACKS_FEATURE:
        pytest.skip(done.stderr.splitlines()[0])
    assert done.returncode == 0, done.stderr
    expected = fidelity.Recording(tmp_path / "c", tmp_path / "expected", "").expectations().values()
    results = chain_results(tmp_path / "c", driver)
    is_plain = expected and all(each.statuses == ["exact"] for each in expected)
    # A chain refuses a program-scope variable that the host reached.
    is_plain = is_plain and case != "vendor.variable_written_by_host"
    allowed = {"exact"} if is_plain else {"exact", "close", "unverified", "skipped", "refused"}
    allowed.update(*(each.statuses for each in expected))
    assert results and [(each["status"], each["reason"]) for each in results if each["status"] not in allowed] == []


def test_an_unknown_command_lies_between_two_whole_chains(tmp_path):
    harness.capture(tmp_path / "c", harness.app("fidelity"), "unknown.command", flags=CHAIN,
                    env=harness.on("gpu_like"), cwd=tmp_path)
    results = chain_results(tmp_path / "c", "gpu_like")
    assert [(each["status"], each["chain"]["final_ranges"]) for each in results] == [("exact", 1)] * 2
