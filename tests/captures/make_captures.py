"""Makes the captures that are kept of a format version. Those of an earlier version are never made again.

usage: sudo python3 make_captures.py NEW_FOLDER [NAME...]

Each capture gets <name>.json, which holds what the application's host code expects of each launch. The scenes
of steps.py, growth, chain_costs, leftovers and host_calls, and the relay, have none.
"""

import ctypes
import hashlib
import json
import pathlib
import shutil
import socket
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))
import harness  # noqa: E402

# Captures record where they were made, so that is nowhere in particular.
WORK = pathlib.Path("/tmp/app")
CLONE_NEWUTS = 0x04000000
PYTHON_APPLICATION = [harness.PYTHON, "application.py"]
STEPS = [harness.PYTHON, "steps.py"]

CAPTURES = {
    "buffers": ("pocl", [], ["./fidelity", "memory.sub_buffer_and_parent"]),
    "structs": ("pocl", [], ["./fidelity", "argument.typedefs_and_structs"]),
    "refusals": ("pocl", [], ["./fidelity", "invisible.refused_launches"]),
    "image": ("pocl", [], ["./fidelity", "image.samplers"]),
    "svm": ("pocl", [], ["./fidelity", "svm.list_named_by_exec_info"]),
    "link": ("pocl", [], ["./fidelity", "program.link_with_embedded_headers"]),
    "headers": ("pocl", ["--callstacks"], ["./fidelity", "program.headers_by_search_path"]),
    "spirv": ("intel", [], ["./fidelity", "spirv.specialization_constants"]),
    "processes": ("pocl", [], [*PYTHON_APPLICATION, "processes"]),
    "crash": ("pocl", [], [*PYTHON_APPLICATION, "crash"]),
    "phases": ("pocl", ["--trace-api"], [*PYTHON_APPLICATION, "phases"]),
    "distinct": ("pocl", ["--snapshot", "distinct", "--poison"], [*PYTHON_APPLICATION, "distinct"]),
    "nonfinite": ("pocl", ["--snapshot", "nonfinite"], [*PYTHON_APPLICATION, "nonfinite"]),
    "device_address": ("pocl7", [], ["./fidelity", "vendor.device_address_as_argument"]),
    "over_svm": ("pocl", [], ["./fidelity", "svm.list_in_buffer_over_svm"]),
    "has_include": ("pocl", [], ["./fidelity", "preprocessor.has_include_behind_macro"]),
    "file_macro": ("pocl", [], ["./fidelity", "preprocessor.file_macro"]),
    "variable": ("intel", [], ["./fidelity", "vendor.variable_written_by_host"]),
    "unrecorded": ("gpu_like", [], ["./ordeal", "unknown_launch"]),
    "steps": ("pocl", ["--step", "advance", "--steps", "1-2"], [*STEPS, "simulate", "steps=4"]),
    "chain": ("pocl", ["--snapshot", "chain"], [*STEPS, "simulate", "steps=3"]),
    "chain_of_boxes": ("pocl", ["--snapshot", "chain"], [*STEPS, "boxes"]),
    "chain_held": ("pocl", ["--snapshot", "chain"], [*STEPS, "held"]),
    "chain_shared": ("pocl", ["--snapshot", "chain"], [*STEPS, "shared"]),
    "chain_of_pointers": ("pocl", ["--snapshot", "chain"], ["./chain_costs", "growing_pointers", "20", "3"]),
    "chain_released": ("pocl", ["--snapshot", "chain"], ["./chain_costs", "release_each_kind", "1"]),
    "moves": ("pocl", [], [*STEPS, "simulate", "steps=2"]),
    "patches": ("pocl", [], ["./growth", "pool", "9", "4"]),
    "index": ("pocl", ["--kernel", "rare"], ["./growth", "among", "7000", "2"]),
    "lanes": ("pocl", ["--snapshot", "auto"], ["./ordeal", "relay_and_die", "300"]),
    "leftovers": ("pocl", ["--launches", "0-1"], ["./leftovers"]),
    "anonymous": ("pocl", ["--launches", "0-1"], ["./leftovers"]),
    "host_calls": ("pocl", ["--sanitize"], ["./host_calls", "faulty", "order.two_queues", "order.user_event",
                                            "memory.source_changes", "failure.local_size"]),
    "trimmed": ("pocl", [], [*STEPS, "simulate", "steps=4"]),
}


def expectations(folder):
    """By the launch's folder under clreplay --dump."""
    return {str(verdict.parent.relative_to(folder)): {
        "statuses": verdict.read_text().split("\n")[0].split(),
        "sha256": {file.name: hashlib.sha256(file.read_bytes()).hexdigest()
                   for file in sorted(verdict.parent.glob("arg*.bin"))},
    } for verdict in sorted(folder.rglob("verdict"))}


def make(target, driver, flags, command):
    WORK.mkdir()
    try:
        for name in "fidelity", "ordeal", "growth", "chain_costs", "leftovers", "host_calls":
            harness.run("strip", "--strip-debug", "-o", WORK / name, harness.app(name))
        for script in HERE / "application.py", HERE.parent / "apps/steps.py":
            shutil.copy(script, WORK)
        env = {**harness.on(driver), "POCL_CACHE_DIR": str(WORK / "cache"),
               "XDG_CACHE_HOME": str(WORK / "cache"),
               "PYTHONPATH": str(harness.DRIVERS_FOLDER / "python")}
        flags = flags if "--snapshot" in flags else ["--snapshot", "all", *flags]
        status = 139 if "crash" in command else 137 if "relay_and_die" in command else int("faulty" in command)
        harness.capture("capture", *command, flags=flags, env=env, cwd=WORK, status=status)
        if target.name == "trimmed":
            harness.run(harness.tool("clinspect"), "trim", WORK / "capture", "--launches", "5-7,11-13", "-o", target)
        elif target.name == "anonymous":
            harness.run(harness.tool("clinspect"), "trim", WORK / "capture", "--launches", "0-1", "--anonymous",
                        "-o", target)
        else:
            shutil.move(WORK / "capture", target)
        if not {"steps.py", "./growth", "./chain_costs", "./leftovers", "./host_calls", "relay_and_die"} & set(command):
            target.with_suffix(".json").write_text(json.dumps(expectations(WORK / "expected"), indent=1) + "\n")
    finally:
        shutil.rmtree(WORK)


if __name__ == "__main__":
    if ctypes.CDLL(None).unshare(CLONE_NEWUTS) != 0:
        sys.exit("this needs root, to take a host name of its own")
    socket.sethostname("host")
    folder = pathlib.Path(sys.argv[1]).resolve()
    folder.mkdir()
    for name in sys.argv[2:] or CAPTURES:
        make(folder / name, *CAPTURES[name])
