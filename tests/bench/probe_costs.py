"""Measures what --lines and --follow add to a replay, with the drivers' caches warm."""

import pathlib
import tempfile

import following
import harness
from measure import in_turns, median, print_table

KERNELS = {
    "stream": "out[i] = 2 * in[i] + 1;",
    "stencil": "int n = get_global_size(0) - 1; out[i] = in[max(i - 1, 0)] + in[i] * exp(-in[min(i + 1, n)]);",
    "loop": "float sum = 0; for (int j = 0; j < 64; ++j) sum += in[j + (i & 1023)] * in[j]; out[i] = sum;",
}


def row_of(folder, name, items, rounds):
    source = following.HEAD + f"int i = get_global_id(0);\n{KERNELS[name]}\n}}\n"
    capture = following.capture(folder / f"{name}-{items}", source, items, 256)
    launch = harness.replay(capture, "--lines")["benchmarks"][0]["median_ns"] / 1e9
    harness.replay(capture, "--follow", items - 1)
    flags = {"plain": [], "lines": ["--lines"], "follow": ["--follow", items - 1]}
    runs = in_turns({key: ([harness.tool("clreplay"), capture, "--no-bench", *more], harness.on("pocl"))
                     for key, more in flags.items()}, rounds)
    plain, lines, follow = (median(runs[key], "wall") for key in flags)
    return [name, f"{items:,}", f"{launch * 1e3:.1f} ms", f"{plain:.2f} s", f"{lines - plain:.2f} s",
            f"{(lines - plain) / launch:.0f}x", f"{follow - plain:.2f} s",
            f"{median(runs['follow'], 'peak') - median(runs['plain'], 'peak'):.0f} MiB"]


def probe_costs(options):
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row_of(pathlib.Path(scratch), name, items, options.rounds)
                for name in KERNELS for items in (1 << 20, 10 << 20)]
    print_table("--lines and --follow on PoCL 3.1", ["kernel", "work-items", "launch", "plain replay", "--lines adds",
                                                     "in launches", "--follow adds", "and in memory"], rows)
