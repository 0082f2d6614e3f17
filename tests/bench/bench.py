"""What capture, replay and inspection cost. docs/reference/measurements.md explains the method."""

import argparse
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
import traceback

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "e2e"))

from harness import BUILD, ICD_FILES, PYTHON, app, on, tool  # noqa: E402
from growth import GROWTH, sycl  # noqa: E402
from host_calls import host  # noqa: E402
from inspecting import python_on  # noqa: E402
from judge import judge  # noqa: E402
from measure import MIB, captured, everything, in_turns, measure, median, print_table, ratio  # noqa: E402
from costly_lines import costly_lines  # noqa: E402
from planted_faults import planted  # noqa: E402
from probe_costs import probe_costs  # noqa: E402
from wrong_lines import wrong_lines  # noqa: E402
from sanitizer import sanitizer  # noqa: E402
from step_times import change, steps  # noqa: E402

WORKLOADS = app("workloads")
TINY_LAUNCHES = 200_000
SNAPSHOT_LAUNCHES = 50
# The memory that one launch of each workload can reach.
REACHED_MIB = {"stencil": 32, "weights": 64, "sparse": 64}
XDOT = ["clblast_test_xdot", "-q"]
OPEN_IN_PYTHON = "import clcapture, sys; print(clcapture.open(sys.argv[1]).launches[-1].kernel)"
PEER_CAPTURE = {"CLI_CaptureReplay": "1", "CLI_InitializeBuffers": "1",
                "CLI_AppendBuildOptions": "-cl-kernel-arg-info"}


def peer_cell(samples, describe):
    return describe(samples["peer"]) if "peer" in samples else "no --peer"


def tiny_row(driver, options):
    env = on(driver)
    contenders = {"native": ([WORKLOADS, "tiny"], env), "ours": (captured(WORKLOADS, "tiny"), env)}
    if options.peer:
        # Like Python, it loads the system's libstdc++, which is too old for Intel's driver.
        contenders["peer"] = ([options.peer, "-d", "-cdt", "--dump-dir", "{}", WORKLOADS, "tiny"], python_on(driver))
    measure([WORKLOADS, "tiny", 10], env)
    samples = in_turns(contenders, 2 * options.rounds + 1)
    native, ours = samples["native"], samples["ours"]
    return [driver, f"{median(native, 'wall'):.2f} s", f"{ratio(ours, native, 'wall'):.2f}x",
            f"{ratio(ours, native, 'loop'):.2f}x", f"{median(ours, 'size') / TINY_LAUNCHES:.0f}",
            peer_cell(samples, lambda peer: f"{ratio(peer, native, 'wall'):.2f}x")]


def tiny(options):
    drivers = [driver for driver in ("pocl", "intel") if ICD_FILES[driver].exists()]
    print_table("`tiny`, default options",
                ["driver", "native", "clcapture, whole run", "its loop alone", "bytes a launch", "peer, whole run"],
                (tiny_row(driver, options) for driver in drivers))


def own_time_row(threads, launches, options, env, **variables):
    command = [app("launch_loop"), threads, launches // threads]
    # Without the launcher, whose summary at exit reads the capture back.
    layer = {"OPENCL_LAYERS": str(BUILD / "lib/libclcapture.so"), "CLCAPTURE_OUTPUT": "{}/capture",
             **(variables or {"CLCAPTURE_SNAPSHOT": "none"})}
    samples = in_turns({"native": (command, env), "ours": (command, {**env, **layer})}, options.rounds)
    extra = statistics.median(a.loop - b.loop for a, b in zip(samples["ours"], samples["native"])) * 1e9
    return [str(threads), f"{launches:,}", f"{extra / (launches // threads):.0f} ns", f"{extra / launches:.0f} ns",
            f"{median(samples['ours'], 'peak') - median(samples['native'], 'peak'):.1f} MiB"]


def own_time(options):
    with tempfile.TemporaryDirectory() as vendors:
        (pathlib.Path(vendors) / "idle.icd").write_text(f"{app('libidle_driver.so')}\n")
        print_table("The layer alone, on a driver that does nothing",
                    ["threads", "launches", "a launch, as its thread sees it", "wall time a launch", "extra memory"],
                    (own_time_row(threads, launches, options, {"OCL_ICD_VENDORS": vendors + "/"})
                     for threads, launches in [(1, 1_000_000), (1, 10_000_000), (2, 2_000_000)]))
        waiting = {"none, with no snapshots": {}, "`--skip`": {"CLCAPTURE_SKIP": "2000000"},
                   "`--after`": {"CLCAPTURE_AFTER": "1000"},
                   "`--steps`": {"CLCAPTURE_STEP": "*", "CLCAPTURE_STEPS": "2000000"},
                   "`--on-demand`": {"CLCAPTURE_ON_DEMAND": "1"}}
        print_table("The same, on one thread, while a trigger waits", ["trigger", "a launch"],
                    ([name, own_time_row(1, 1_000_000, options, {"OCL_ICD_VENDORS": vendors + "/"}, **variables)[2]]
                     for name, variables in waiting.items()))


def snapshot_row(name, options):
    env = on("pocl")
    contenders = {"native": ([WORKLOADS, name], env), "ours": (everything(WORKLOADS, name), env),
                  "limit": ([app("hash_pass"), REACHED_MIB[name], SNAPSHOT_LAUNCHES + 1], env)}
    if options.peer:
        contenders["peer"] = ([options.peer, "--dump-dir", "{}", WORKLOADS, name], {**env, **PEER_CAPTURE})
    measure([WORKLOADS, name, 1], env)
    samples = in_turns(contenders, options.rounds)
    native, ours = samples["native"], samples["ours"]
    return [f"`{name}`", f"{median(native, 'wall'):.2f} s", f"{median(ours, 'wall'):.2f} s",
            f"{median(samples['limit'], 'loop'):.2f} s", f"{median(ours, 'size') / MIB:,.0f} MiB",
            f"{median(ours, 'peak') - median(native, 'peak'):.0f} MiB",
            peer_cell(samples, lambda peer: f"{median(peer, 'wall'):.2f} s, {median(peer, 'size') / MIB:,.0f} MiB"),
            peer_cell(samples, lambda peer: f"{ratio(peer, ours, 'wall'):.1f}x ({ratio(peer, ours, 'loop'):.1f}x)")]


def snapshots(options):
    print_table("`--snapshot all` on PoCL 3.1",
                ["workload", "native", "clcapture", "hashing alone", "capture", "extra memory", "peer",
                 "faster than the peer (loop alone)"], (snapshot_row(name, options) for name in REACHED_MIB))


def chain_row(name, options):
    env = on("pocl")
    measure([WORKLOADS, name, 1], env)
    samples = in_turns({"native": ([WORKLOADS, name], env), "all": (everything(WORKLOADS, name), env),
                        "chain": (captured(WORKLOADS, name, flags=["--snapshot", "chain"]), env)}, options.rounds)
    return [f"`{name}`", f"{median(samples['native'], 'wall'):.2f} s",
            *(f"{ratio(samples[mode], samples['native'], 'wall'):.2f}x, {median(samples[mode], 'size') / MIB:,.0f} MiB"
              for mode in ("chain", "all"))]


def chain(options):
    print_table("`--snapshot chain` on PoCL 3.1", ["workload", "native", "`chain`", "`all`"],
                (chain_row(name, options) for name in REACHED_MIB))


def scaling_row(name):
    def costs(launches):
        with tempfile.TemporaryDirectory() as scratch:
            folder = f"{scratch}/capture"
            record = captured if name == "tiny" else everything
            capture = measure(record(WORKLOADS, name, launches, folder=folder), on("pocl"))
            return capture, measure([tool("clreplay"), folder, "--no-bench"], on("pocl"))

    launches = TINY_LAUNCHES if name == "tiny" else SNAPSHOT_LAUNCHES
    row = [f"`{name}`"]
    for once, tenfold in zip(costs(launches), costs(10 * launches)):
        row += [f"{tenfold.wall / once.wall:.1f}x", f"{once.peak:.0f} to {tenfold.peak:.0f} MiB"]
    return row


def scaling(_):
    print_table("Ten times the launches, one run each",
                ["workload", "capture time", "capture peak", "replay time", "replay peak"],
                (scaling_row(name) for name in ["tiny", *REACHED_MIB]))


def peer_replay_seconds(options):
    """The peer replays each launch in a Python process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        measure([options.peer, "--dump-dir", scratch, *XDOT], {**on("pocl"), **PEER_CAPTURE})
        scripts = sorted(pathlib.Path(scratch).rglob("run.py"))
        # Some of them fail, which only shortens the peer's time.
        runs = [measure(["env", "-C", script.parent, PYTHON, script], on("pocl"), False) for script in scripts]
        return sum(run.wall for run in runs)


def replay(options):
    with tempfile.TemporaryDirectory() as scratch:
        measure(everything(*XDOT, folder=f"{scratch}/capture"), on("pocl"))
        verify = ([tool("clreplay"), f"{scratch}/capture", "--no-bench"], on("pocl"))
        measure(*verify)
        samples = in_turns({"native": (XDOT, on("pocl")), "ours": verify}, options.rounds)
    ours = median(samples["ours"], "wall")
    print_table("`clreplay --no-bench` of CLBlast xdot's 144 launches, warm cache",
                ["application", "clreplay", "against the application", "peer"],
                [[f"{median(samples['native'], 'wall'):.2f} s", f"{ours:.2f} s",
                  f"{ratio(samples['ours'], samples['native'], 'wall'):.2f}x",
                  f"{peer_replay_seconds(options):.1f} s" if options.peer else "no --peer"]])


def summary(options):
    million = [WORKLOADS, "tiny", 1_000_000]
    with tempfile.TemporaryDirectory() as scratch:
        measure(captured(*million, folder=f"{scratch}/capture"), on("pocl"))
        samples = in_turns({"native": (million, on("pocl")),
                            "ours": ([tool("clinspect"), "summary", f"{scratch}/capture"], {}),
                            "report": ([tool("clinspect"), "report", f"{scratch}/capture", "-o", "{}/page.html"], {}),
                            "python": ([PYTHON, "-c", OPEN_IN_PYTHON, f"{scratch}/capture"],
                                       {"PYTHONPATH": str(BUILD / "python")})}, 3)
    launching, ours = median(samples["native"], "loop"), median(samples["ours"], "wall")
    print_table("`clinspect summary` of a million launches",
                ["launching them", "summary", "share", "peak memory", "opening it in Python, against the summary",
                 "its report"],
                [[f"{launching:.2f} s", f"{ours:.2f} s", f"{ours / launching:.1%}",
                  f"{median(samples['ours'], 'peak'):.0f} MiB",
                  f"{ratio(samples['python'], samples['ours'], 'wall'):.2f}x",
                  f"{ratio(samples['report'], samples['ours'], 'wall'):.1f}x the summary, "
                  f"{median(samples['report'], 'size') / 1e6:.1f} MB"]])


def large(_):
    command = [app("one_allocation"), 5 * 1024]
    # Its one kernel can take longer than capture waits by default.
    flags = ["--snapshot", "all", "--max-size", "64G", "--patience", 600]
    with tempfile.TemporaryDirectory() as scratch:
        runs = [measure(command, on("pocl")),
                measure(captured(*command, flags=flags, folder=f"{scratch}/capture"), on("pocl")),
                measure([tool("clreplay"), f"{scratch}/capture", "--no-bench"], on("pocl"))]
    print_table("One 5 GiB allocation on PoCL 3.1", ["native", "capture", "verified replay"],
                [[f"{run.wall:.1f} s, {run.peak:,.0f} MiB" for run in runs]])


def gate(_):
    print("\n### The slowdown gate\n", flush=True)
    subprocess.run([sys.executable, "-B", pathlib.Path(__file__).with_name("gate.py"), BUILD], check=True)


def main():
    parts = {part.__name__: part for part in (tiny, own_time, snapshots, chain, replay, summary, scaling, large,
                                              gate, probe_costs, *GROWTH)}
    usual = list(parts)
    # Those that count verdicts come last, since a busy machine spoils only times.
    parts.update((part.__name__, part) for part in (sanitizer, host, steps, change, sycl, costly_lines, wrong_lines,
                                                    planted, judge))
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--peer", metavar="PATH", type=lambda text: pathlib.Path(text).resolve(),
                        help="cliloader of Intel's OpenCL Intercept Layer")
    parser.add_argument("--rounds", type=int, default=5, help="turns that each contender takes (default: 5)")
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"all, {', '.join(parts)} (default: not the last nine, which need large applications)")
    options = parser.parse_args()
    if options.peer and not options.peer.is_file():
        parser.error(f"{options.peer} is not a file")
    for name in options.parts:
        if name not in (*parts, "all"):
            parser.error(f"there is no part {name}")
    failed = []
    for name in parts if "all" in options.parts else options.parts or usual:
        print(f"bench: {name}, at {time.strftime('%X')}", file=sys.stderr, flush=True)
        try:
            parts[name](options)
        except (Exception, SystemExit):
            traceback.print_exc()
            failed.append(name)
    sys.exit(f"bench: these parts failed: {' '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
