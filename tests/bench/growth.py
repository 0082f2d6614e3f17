"""The shapes of tests/apps/growth.cpp, each at one size and at ten times that."""

import json
import pathlib
import tempfile

from harness import app, miscompiling, on, tool
from large_applications import sycl_command
from measure import MIB, captured, everything, in_turns, measure, median, print_table, ratio

PROGRAM = app("growth")


def against_native(command, env, options, record=captured, **others):
    measure(command, env)
    return in_turns({"native": (command, env), "ours": (record(*command), env), **others}, options.rounds)


def queues(options):
    def row(shape, count):
        samples = against_native([PROGRAM, shape, count], on("pocl"), options)
        native, ours = samples["native"], samples["ours"]
        return [f"`{shape}`", f"{count:,}", f"{median(native, 'processor'):.2f} s",
                f"{ratio(ours, native, 'processor'):.2f}x", f"{median(ours, 'peak') - median(native, 'peak'):.0f} MiB"]

    print_table("Commands and queues, in processor time", ["shape", "count", "native", "clcapture", "extra memory"],
                (row(shape, count) for shape in ("pending", "live_queues", "dropped_queues")
                 for count in (20_000, 200_000)))


def usm(options):
    def row(count):
        command = [PROGRAM, "usm", count, 200]
        samples = against_native(command, on("intel"), options)
        with tempfile.TemporaryDirectory() as scratch:
            folder = f"{scratch}/capture"
            measure(captured(*command, folder=folder), on("intel"))
            # With the default snapshots, diff is undecided.
            tools = [measure(words, on("intel"), must_succeed="diff" not in words).wall for words in (
                [tool("clreplay"), folder, "--no-bench"], [tool("clinspect"), "diff", folder, folder],
                [tool("clinspect"), "show", folder, 0], [tool("clinspect"), "report", folder, "-o", "{}/page.html"])]
        return [f"{count:,}", f"{median(samples['native'], 'wall'):.2f} s",
                f"{ratio(samples['ours'], samples['native'], 'wall'):.1f}x", *(f"{each:.2f} s" for each in tools)]

    print_table("200 launches that may reach every USM allocation, on Intel's CPU driver",
                ["allocations", "native", "clcapture", "`clreplay`", "`diff`", "`show`", "`report`"],
                map(row, (8_000, 80_000)))


def unrelated(options):
    def row(launches):
        samples = against_native([PROGRAM, "unrelated", launches, 128], on("intel"), options, everything,
                                 limit=([app("hash_pass"), 128, launches], {}))
        native, ours, limit = (median(samples[name], "loop") for name in ("native", "ours", "limit"))
        added = ours - native
        return [str(launches), f"{added:.2f} s", f"{limit:.2f} s", f"{added / limit:.1f}x"]

    print_table("`--snapshot all` beside 128 MiB of shared USM",
                ["launches", "added", "one hashing pass a launch", "ratio"], map(row, (50, 500)))


def sycl(options):
    def row(command, mebibytes):
        launches = 23
        samples = against_native([*command, 0.2, mebibytes], on("intel"), options, everything,
                                 limit=([app("hash_pass"), mebibytes, launches], {}),
                                 without=(everything(*command), on("intel")), bare=(command, on("intel")))
        native, ours, without, bare = (median(samples[name], "wall") for name in ("native", "ours", "without", "bare"))
        added, limit = (ours - native) - (without - bare), median(samples["limit"], "loop")
        return [f"{mebibytes:,} MiB", f"{native:.2f} s", f"{ours:.2f} s", f"{added:.2f} s", f"{limit:.2f} s",
                f"{added / limit:.1f}x"]

    with tempfile.TemporaryDirectory() as scratch:
        command = sycl_command(pathlib.Path(scratch))
        print_table("`--snapshot all` of a SYCL program, beside device USM that no kernel touches",
                    ["memory", "native", "clcapture", "added by that memory", "one hashing pass a launch", "ratio"],
                    (row(command, mebibytes) for mebibytes in (128, 1280)))


def pool(_):
    def row(launches):
        size = measure(everything(PROGRAM, "pool", launches, 256), on("pocl")).size
        with tempfile.TemporaryDirectory() as scratch:
            bus = pathlib.Path(scratch) / "bus"
            measure(everything(PROGRAM, "pool", launches, 256), {**on("gpu_like"), "GPU_LIKE_BUS": str(bus)})
            pools = json.loads(bus.read_text())["to_host"] / (256 * MIB)
        return [f"{launches:,}", f"{size / MIB:.1f} MiB", f"{pools:.2f} pools",
                f"{(pools - 2) / (launches - 1):.3%}"]

    print_table("`--snapshot all` of launches that each touch 4 KiB of 256 MiB",
                ["launches", "capture", "read over the GPU-like bus", "for each launch after the first"],
                map(row, (200, 2_000)))


def programs(_):
    def row(count):
        with tempfile.TemporaryDirectory() as scratch:
            folder = f"{scratch}/capture"
            measure(everything(PROGRAM, "programs", count, folder=folder), on("oclgrind"))
            cells = [f"{count:,}"]
            for index, words in enumerate((["launches", folder, "--args"], ["diff", folder, folder])):
                env = {"XDG_CACHE_HOME": f"{scratch}/cache{index}"}
                cells += [f"{measure([tool('clinspect'), *words], env).wall / count * 1e3:.2f} ms" for _ in range(2)]
        return cells

    print_table("Distinct programs, time for each", ["programs", "`launches --args`", "again", "`diff`", "again"],
                map(row, (300, 3_000)))


def rebuilds(options):
    def row(count):
        samples = against_native([PROGRAM, "rebuilds", count], on("pocl"), options)
        native, ours = median(samples["native"], "loop"), median(samples["ours"], "loop")
        return [str(count), f"{native / count * 1e3:.1f} ms", f"{(ours - native) / count * 1e3:+.1f} ms"]

    print_table("Rebuilding a source with an `#include`", ["builds", "native, each", "clcapture"], map(row, (20, 200)))


def mismatches(options):
    def row(others):
        with tempfile.TemporaryDirectory() as scratch:
            folder = f"{scratch}/capture"
            flags = ["--snapshot", "all", "--kernel", "rare"]
            measure(captured(PROGRAM, "among", others, 1000, flags=flags, folder=folder), on("pocl"))
            replay = [tool("clreplay"), folder, "--no-bench"]
            runs = [[measure(replay, env, must_succeed=False) for _ in range(options.rounds)]
                    for env in (on("pocl"), miscompiling(r"\+= 1", "+= 2"))]
        if "1,000 mismatch" not in runs[1][0].output.replace("1000", "1,000"):
            raise SystemExit(runs[1][0].output[-2000:])
        return [f"{others + 1000:,}", *(f"{median(each, 'wall'):.2f} s" for each in runs)]

    print_table("Replaying 1,000 snapshots", ["among launches", "all exact", "all mismatches"],
                map(row, (0, 50_000, 500_000)))


def closing(_):
    def row(launches):
        with tempfile.TemporaryDirectory() as scratch:
            (pathlib.Path(scratch) / "idle.icd").write_text(f"{app('libidle_driver.so')}\n")
            run = measure(captured(app("launch_loop"), 1, launches, flags=["--snapshot", "none"]),
                          {"OCL_ICD_VENDORS": scratch + "/"})
        return [f"{launches:,}", f"{run.wall - run.loop:.3f} s", f"{run.peak:.0f} MiB"]

    print_table("The launcher", ["launches", "time outside their loop", "peak memory"],
                map(row, (1_000_000, 10_000_000)))


def long_chains(_):
    def row(scene, *counts):
        command = [app("chain_costs"), scene, *counts]
        measure(command, on("pocl"))
        native = measure(command, on("pocl"))
        with tempfile.TemporaryDirectory() as scratch:
            measure(captured(*command, flags=["--snapshot", "chain"], folder=f"{scratch}/c"), on("pocl"))
            ours = measure([tool("clreplay"), f"{scratch}/c", "--no-bench"], on("pocl"))
        return [f"`{scene}`", " and ".join(f"{each:,}" for each in counts),
                *(f"{each.wall:.2f} s, {each.peak:.0f} MiB" for each in (native, ours))]

    shapes = [("round_trips", 10_000), ("round_trips", 100_000), ("temporaries", 16), ("temporaries", 160),
              ("pointers", 1000, 1000), ("pointers", 1000, 10_000)]
    print_table("Verifying a long chain, on PoCL 3.1", ["scene", "size", "native", "`clreplay --no-bench`"],
                (row(*shape) for shape in shapes))


GROWTH = (long_chains, queues, usm, unrelated, pool, programs, rebuilds, mismatches, closing)
