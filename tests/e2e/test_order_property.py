"""In random programs, `unordered` is found exactly where a brute-force order leaves two commands apart."""

import itertools
import json

import pytest

import harness

STEPS = 30


def has_unordered_pair(lines):
    """By the transitive closure of all that OpenCL orders."""
    follows, commands, last_of_queue, gated, host = {}, [], {}, [], set()
    for line in lines:
        if "command" in line:
            own = follows[line["command"]] = {*line["after"], *host}
            if line["in_order"] and line["queue"] in last_of_queue:
                own.add(last_of_queue[line["queue"]])
            is_marker_without_list = not (line["words"] or line["after"] or line["gated"])
            if is_marker_without_list:
                own |= {each["command"] for each in commands if each["queue"] == line["queue"]}
            last_of_queue[line["queue"]] = line["command"]
            gated += [own] * line["gated"]
            commands.append(line)
        elif "wait" in line:
            host.add(line["wait"])
        else:
            for own in gated:
                own |= host
            gated = []
    for middle, late in itertools.product(follows, follows):
        if middle in follows[late]:
            follows[late] |= follows[middle]

    def collide(one, other):
        return one[0] == other[0] and one[1] < other[2] and other[1] < one[2] and (one[3] or other[3])
    return any(a["command"] not in follows[b["command"]] and b["command"] not in follows[a["command"]] and
               any(itertools.starmap(collide, itertools.product(a["words"], b["words"])))
               for a, b in itertools.combinations(commands, 2))


def run_program(folder, seed, drop, prefix=()):
    done = harness.run(*prefix, harness.app("random_program"), seed, STEPS, cwd=folder, status=None,
                       env={**harness.on("pocl"), "DROP": str(drop)})
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def check_drop(folder, seed, drop):
    sanitize = [harness.tool("clcapture"), "run", "--sanitize", "--snapshot", "all", "-o", folder / str(drop), "--"]
    done, lines = run_program(folder, seed, drop, sanitize)
    is_needed = has_unordered_pair(lines)
    assert ("unordered: " in done.stderr) == is_needed, done.stderr
    assert done.returncode == is_needed or "mapped: " in done.stderr, done.stderr
    return is_needed


def events_of(folder, seed):
    return range(1, 1 + sum(len(line.get("after", [])) for line in run_program(folder, seed, 0)[1]))


def test_some_dropped_events(tmp_path):
    assert {check_drop(tmp_path, 0, drop) for drop in [0, *events_of(tmp_path, 0)[::7]]} == {False, True}


@harness.full_only
@pytest.mark.parametrize("seed", range(12))
def test_every_dropped_event(tmp_path, seed):
    assert not check_drop(tmp_path, seed, 0)
    for drop in events_of(tmp_path, seed):
        check_drop(tmp_path, seed, drop)


@pytest.mark.parametrize("driver, seed", [("pocl", 1), ("intel", 2), *[
    pytest.param(driver, seed, marks=harness.full_only) for driver in ("pocl", "intel") for seed in range(100, 120)]])
def test_a_whole_program_of_several_threads_is_clean(tmp_path, driver, seed):
    said = harness.capture(tmp_path / "c", harness.app("random_program"), seed,
                           flags=["--sanitize", "--snapshot", "all"],
                           cwd=tmp_path, env=harness.on(driver)).stderr
    assert said.endswith("checked for faults: none found\n") and "unordered" not in said
