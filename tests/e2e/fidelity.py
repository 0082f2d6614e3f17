"""Captures and replays the programs of tests/apps that declare what their launches must replay to.

tests/apps/support/check.hpp is the other side: it writes expected/<launch>/verdict and arg<N>.bin.
"""

import dataclasses
import fnmatch
import json
import pathlib
import re
import shutil

import pytest

import harness

LACKS_FEATURE = 77
EXIT_STATUS = {"exact": 0, "close": 0, "unverified": 3, "skipped": 3}

# What a driver gets wrong with no capture involved. Any other native failure fails the test.
DRIVER_FAULTS = {
    "pocl": {
        "command_buffer.arguments_set_again": "reads a recorded kernel's arguments at each enqueue",
        "image.1d_over_sub_buffers": "refuses an image over a sub-buffer",
    },
    "pocl7": {
        "image.1d_over_sub_buffers": "refuses an image over a sub-buffer",
    },
    "intel": {
        "event.callback_outlives_release": "refuses queries about a released event in its callback",
        "lifetime.static_destructor": "has shut down by then, and aborts",
        "usm.list_named_by_exec_info": "refuses the launch unless indirect access is allowed too",
    },
    "oclgrind": {
        "event.gate_behind_other_queue": "hangs: a flush waits for the user event",
        "event.input_written_while_gated": "hangs: a flush waits for the user event",
        "event.other_queue_overwrites": "hangs: a flush waits for the user event",
        "event.out_of_order_[be]*": "hangs: a flush waits for the user event",
        "parallel.queues_on_*": "hangs: a flush waits for the user event",
        "parallel.thread*": "is not thread-safe",
        "image.padded_*": "ignores the pitches of a new image",
        "invisible.refused_objects": "rebuilds a program that has kernels",
        "lifetime.exit_handler": "has shut down by then, and aborts",
        "lifetime.static_destructor": "has shut down by then, and aborts",
    },
    "rusticl": {
        "lifetime.static_destructor": "is shutting down by then, and sometimes crashes",
        "argument.values_of_every_size": "refuses one of the arguments for its size",
        "event.other_queue_overwrites": "does not keep the order between two queues",
        "parallel.queues_on_*": "gives wrong results when two queues run at once",
        "image.1d_over_sub_buffers": "refuses to launch on an image over a sub-buffer",
        "preprocessor.escaped_*": "crashes on such options",
        "preprocessor.quoted_macro": "crashes on such options",
        "program.rebuild_with_other_options": "refuses a rebuild after the kernels were released",
    },
}
DRIVER_FAULTS["gpu_like"] = {**DRIVER_FAULTS["pocl7"]}
DRIVER_FAULTS["gpu_like_intel"] = {**DRIVER_FAULTS["intel"]}


def case_names():
    return harness.run(harness.app("fidelity"), "--list").stdout.split()


def matches(case, patterns):
    return any(fnmatch.fnmatch(case, pattern) for pattern in patterns)


def skip_driver_fault(case, driver):
    for pattern, fault in DRIVER_FAULTS[driver].items():
        if fnmatch.fnmatch(case, pattern):
            pytest.skip(f"without capture, {driver} {fault}")


@dataclasses.dataclass
class Expectation:
    statuses: list
    reason: str
    arguments: dict  # file name to bytes


def read_arguments(folder):
    return {file.name: file.read_bytes() for file in folder.glob("arg*.bin")}


@dataclasses.dataclass
class Recording:
    capture: pathlib.Path
    expected: pathlib.Path
    stderr: str

    def expectations(self):
        """By launch number."""
        found = {}
        for verdict in self.expected.glob("*/verdict"):
            statuses, reason = verdict.read_text().split("\n")
            launch = verdict.parent
            found[int(launch.name)] = Expectation(statuses.split(), reason, read_arguments(launch))
        return found


def run_natively(folder, command, env):
    """Returns what it printed, and the flags that it asks to be captured with."""
    work = folder / "work"
    work.mkdir(parents=True)
    native = harness.run(*command, env=env, cwd=work, status=None)
    if native.returncode == LACKS_FEATURE:
        pytest.skip(native.stderr.splitlines()[-1])
    assert native.returncode == 0, f"exit {native.returncode} without capture\n{native.stderr}"
    only = work / "expected/snapshot_only"
    flags = ["--kernel", only.read_text()] if only.exists() else []
    shutil.rmtree(work)
    return native.stdout, flags


def record(folder, command, env, flags=()):
    """Runs natively and then captured. Moves the capture, and deletes whatever else the program wrote."""
    native_output, own_flags = run_natively(folder, command, env)
    work = folder / "work"
    work.mkdir()
    captured = harness.capture(work / "capture", *command, flags=["--snapshot", "all", *own_flags, *flags],
                               env=env, cwd=work)
    assert captured.stdout == native_output, f"captured:\n{captured.stdout}native:\n{native_output}"
    recording = Recording((work / "capture").rename(folder / "moved capture"),
                          (work / "expected").rename(folder / "expected"), captured.stderr)
    shutil.rmtree(work)
    return recording


def record_case(folder, case, driver, door="layer", flags=()):
    skip_driver_fault(case, driver)
    second = ["oclgrind" if driver != "oclgrind" else "pocl"] if case == "parallel.platforms" else []
    env = harness.on(driver, *second, door=door)
    if case.endswith("devices"):
        env["POCL_DEVICES"] = "pthread pthread"
    if case in ("honest.built_in_kernel", "honest.graphics_interop") and door == "icd":
        pytest.skip("the case lends the driver a function, in the slot that the ICD door hooks")
    return record(folder, [harness.app("fidelity"), case], env, flags)


def replay(recording, driver, *flags):
    """Returns the results by launch number, each with the bytes that it dumped as "arguments"."""
    dump = recording.capture.parent / "dump"
    shutil.rmtree(dump, ignore_errors=True)
    done = harness.run(harness.tool("clreplay"), recording.capture, "--no-bench", "--json", "--dump", dump,
                       *flags, env=harness.on(driver), status=None)
    assert done.returncode in (0, 1, 3), f"exit {done.returncode}\n{done.stderr}"
    report = json.loads(done.stdout)
    results = report["results"]
    exits = {EXIT_STATUS.get(result["status"], 1) for result in results}
    # A launch that was chosen and never ran has no snapshot to verify.
    if any("chosen for a snapshot" in text for text in report["unchecked"]):
        exits.add(3)
    assert done.returncode == (1 if 1 in exits else max(exits)), done.stdout + done.stderr
    return {result["launch"]: {**result, "arguments": read_arguments(dump / str(result["launch"]))}
            for result in results}


def describe(result):
    return {key: value for key, value in result.items() if key != "arguments"}


def check_launch(launch, expectation, result):
    status = result["status"] if result else "absent"
    assert status in expectation.statuses, f"launch {launch}: {describe(result) if result else status}"
    if status == "exact":
        dumped = result["arguments"]
        wrong = [name for name, data in expectation.arguments.items() if dumped.get(name) != data]
        assert not wrong, f"launch {launch}: the dump differs from the host's model in {wrong}"
    elif status != "absent":
        assert re.search(expectation.reason, result["reason"]), f"launch {launch}: {describe(result)}"


def check_in_any_order(expectations, results):
    assert not [describe(result) for result in results.values() if result["status"] != "exact"]
    wanted = [each.arguments for each in expectations.values() if "exact" in each.statuses]
    dumped = [result["arguments"] for result in results.values()]
    assert len(dumped) == len(wanted)
    assert sum(dump not in wanted for dump in dumped) == 0, "some dumps are no state of the host's model"
    assert sum(state not in dumped for state in wanted) == 0, "some states of the model were not dumped"


def verify(recording, driver):
    """The capture has the launches that the program declared, and each replays as it declared."""
    expectations = recording.expectations()
    launches = harness.inspect("launches", recording.capture)["launches"]
    assert [launch["launch"] for launch in launches] == sorted(expectations)
    results = replay(recording, driver)
    if (recording.expected / "any_order").exists():
        check_in_any_order(expectations, results)
    else:
        for launch, expectation in sorted(expectations.items()):
            check_launch(launch, expectation, results.get(launch))
