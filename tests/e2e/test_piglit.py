"""piglit's OpenCL tests have the same verdict with and without capture, and their launches verify, with probes too.

With pytest's -rP, each test prints its line of the totals in docs/reference/measurements.md.
"""

import ast
import collections
import gzip
import json
import pathlib
import xml.etree.ElementTree

import pytest

import harness

PIGLIT = pathlib.Path("/usr/lib/x86_64-linux-gnu/piglit")
GROUPS = ("api@", "custom@", "program@execute@")


def piglit_commands():
    """By test name, from piglit's own list."""
    commands = {}
    with gzip.open(PIGLIT / "tests/cl.xml.gz") as listing:
        for test in xml.etree.ElementTree.parse(listing).getroot():
            value = ast.literal_eval(test.find("option").get("value"))
            program, *arguments = ["cl-program-tester", PIGLIT / value] if isinstance(value, str) else value
            commands[test.get("name")] = [PIGLIT / "bin" / program, *arguments]
    return {name: command for name, command in commands.items() if name.startswith(GROUPS)}


COMMANDS = piglit_commands() if harness.FULL else {"all": None}


def verdict(done):
    """The exit status as a shell gives it, and the results of the test and its subtests."""
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    return status, [line for line in done.stdout.splitlines() if line.startswith("PIGLIT:")]


@harness.full_only
@pytest.mark.parametrize("name", COMMANDS)
def test_piglit(tmp_path, name):
    folder = tmp_path / "capture"
    status, results = verdict(harness.run(*COMMANDS[name], status=None, timeout=1800))
    assert verdict(harness.capture(folder, *COMMANDS[name], status=None, timeout=1800)) == (status, results)

    outcome = json.loads(results[-1].removeprefix("PIGLIT: ")).get("result", "crash") if results else "crash"
    # A test that only queries platforms leaves no capture.
    has_launches = outcome == "pass" and (any(folder.iterdir()) or name.startswith("program@"))
    launches = harness.inspect("summary", folder)["launches"] if has_launches else 0
    replayed = harness.replay(folder, "--sanitize", status=None, timeout=1800)["results"] if launches else []
    print("piglit:", name, outcome, dict(collections.Counter(result["status"] for result in replayed)))
    assert len(replayed) == launches
    assert [result for result in replayed if result["status"] not in ("exact", "close")] == []
    assert [each for result in replayed for each in result["sanitizer"]["not_checked"]] == []
