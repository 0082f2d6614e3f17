"""The manual's links lead somewhere, and its Python runs. test_install.py runs its commands."""

import re

import pytest

import harness
import manual


def test_every_link_and_anchor_resolves():
    assert manual.broken_links(harness.ROOT) == []


def test_the_readme_links_to_every_page():
    readme, *others = manual.pages(harness.ROOT)
    assert set(others) - {file for file, _ in manual.links(readme)} == set()


def test_the_python_examples_run(tmp_path):
    harness.capture(tmp_path / "capture", harness.tool("clcapture-sample"), 2)
    blocks = re.findall(r"```python\n(.*?)```", (harness.ROOT / "docs/python.md").read_text(), re.DOTALL)
    script = "".join(blocks) + "print(report.exit_status, report.findings[0]['kind'])"
    env = {**harness.on("pocl"), "PYTHONPATH": str(harness.BUILD / "python")}
    assert harness.run(harness.PYTHON, "-c", script, env=env, cwd=tmp_path).stdout == "1 race\n"


def test_a_missing_page_and_a_missing_anchor_are_noticed(tmp_path):
    (tmp_path / "CHANGELOG.md").write_text("## The host's `--calls`\n```sh\n# comment\n```\n")
    (tmp_path / "README.md").write_text("[a](CHANGELOG.md#the-hosts---calls) [b](CHANGELOG.md#comment) [c](gone.md)")
    assert manual.broken_links(tmp_path) == ["README.md: CHANGELOG.md#comment", "README.md: gone.md#"]


@pytest.mark.parametrize("shown, agrees", [
    ("blur 2 ms 1.5x faster\n4 replays: 4 exact\n", True),
    ("...\n4 replays: ...\n", True),
    ("4 replays: 4 exact\n", False),
    ("...\n4 replays: 3 exact\n", False),
    ("blur 2 ms 1.5x slower\n...\n", False),
    ("", False),
])
def test_shown_output_may_differ_only_in_what_varies(shown, agrees):
    assert manual.shows(shown, "blur   980 us  12.25x faster\n\n4 replays: 4 exact\n") == agrees
