"""A kind that only a later version knows costs the launches that involve it, and is no damage."""

import shutil

import pytest

import forgery
import harness
from replay_support import clreplay

LATER = 200

# Launch 0 has a program, a buffer and a work size to itself.
TWO_PROGRAMS = harness.PYOPENCL + """
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
for items in 16, 32:
    program = cl.Program(queue.context, f"kernel void k(global int* x) {{ x[0] = {items}; }}").build()
    data = cl.Buffer(queue.context, 0, 4 * items)
    cl.enqueue_copy(queue, data, numpy.zeros(items, "int32"))
    program.k(queue, (items,), None, data).wait()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later") / "capture"
    harness.capture(folder, harness.PYTHON, "-c", TWO_PROGRAMS,
                    env={**harness.on("pocl"), "PYOPENCL_NO_CACHE": "1"})
    return folder


def set_in_first(table, field, value):
    def forge(journal):
        pending = [value]

        def edit(kind, fields):
            if kind == table and pending:
                fields[field] = pending.pop()
        forgery.edit_tables(journal, edit)
    return forge


def edit_first_record(record_type, edit):
    def forge(journal):
        payloads = [payload for _, payload in forgery.records(journal)]
        first = next(index for index, payload in enumerate(payloads) if payload[0] == record_type)
        payloads[first] = edit(payloads[first])
        forgery.write_journal(journal, payloads)
    return forge


def forged(original, tmp_path, forge):
    capture = shutil.copytree(original, tmp_path / "capture")
    forge(*capture.glob("processes/*/journal"))
    return capture


def clinspect(*words, **options):
    return harness.run(harness.tool("clinspect"), *words, **options)


# A launch record ends with its arguments: here their length, 2, then the kind 3 and a buffer's id.
@pytest.mark.parametrize("forge", [
    pytest.param(set_in_first("Memory", "kind", LATER), id="memory"),
    pytest.param(set_in_first("Build", "origin", LATER), id="program"),
    pytest.param(set_in_first("Site", "call", LATER), id="call"),
    pytest.param(set_in_first("Inputs", "caveats", [{"effect": LATER, "reason": "new"}]), id="caveat"),
    pytest.param(edit_first_record(forgery.LAUNCH, lambda old: old[:-3] + b"\3\x40\xff\xff"), id="argument"),
    pytest.param(edit_first_record(forgery.LAUNCH, lambda old: old[:-3] + b"\3\x83\x02" + old[-1:]),
                 id="argument of kind 256 + 3")])
def test_an_unknown_kind_costs_its_launch(original, tmp_path, forge):
    capture = forged(original, tmp_path, forge)
    lost, other = harness.replay(capture, "--no-bench", status=3)["results"]
    assert (lost["status"], other["status"]) == ("skipped", "exact")
    assert "needs a newer version" in lost["reason"]
    clreplay(capture, "--no-bench", "--launches", 1)
    assert harness.inspect("check", capture)["intact"]
    assert "needs a newer version" in clinspect("show", capture, 0).stdout
    done = clinspect("export", capture, "--format", "c", "--launch", 0, "-o", tmp_path / "c", status=2)
    assert "needs a newer version" in done.stderr
    assert "needs a newer version" in clinspect("diff", capture, capture, status=2).stderr
    for words in ["summary"], ["launches", "--args"], ["report", "-o", tmp_path / "report.html"]:
        assert "1 launch needs a newer version" in clinspect(*words, capture).stderr


def test_an_unknown_transfer_is_counted(original, tmp_path):
    capture = forged(original, tmp_path, edit_first_record(forgery.TRANSFER,
                                                           lambda old: old[:2] + b"\x40" + old[3:]))
    transfers = harness.inspect("summary", capture)["transfers"]
    assert {row["kind"]: row["bytes"] for row in transfers} == {"other": 64, "write": 128}
    assert harness.statuses(capture) == ["exact", "exact"]
