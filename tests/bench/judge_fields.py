"""Measures the judge on kernels from many fields, with written edits and between drivers."""

import collections
import pathlib
import pickle
import tempfile

import numpy

import harness
from inspecting import python_on
from judge_kernels import KERNELS
from measure import print_table

HALVES = {"first": KERNELS[::2], "second": KERNELS[1::2]}  # tune on the first alone
# Where a kernel is captured, and where it is replayed unedited.
ROUTES = [("pocl", "intel"), ("intel", "pocl"), ("intel", "pocl7")]
LAUNCHER = harness.PYOPENCL + """
import pickle
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
for name, source, options, items, group, values in pickle.load(open(sys.argv[1], "rb")):
    given = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) if each.ndim else each for each in values]
    cl.Kernel(cl.Program(context, source).build(options), name)(queue, items, group, *given).wait()
"""


def capture_all(folder, kernels, driver):
    launches = [(each.name, each.source, each.options, each.items, each.group,
                 each.arguments(numpy.random.default_rng(1))) for each in kernels]
    folder.with_suffix(".pickle").write_bytes(pickle.dumps(launches))
    harness.capture(folder, harness.PYTHON, "-c", LAUNCHER, folder.with_suffix(".pickle"), env=python_on(driver),
                    timeout=600)


def replayed(capture, driver, *flags):
    return harness.replay(capture, "--no-bench", *flags, env=harness.on(driver), status=None, timeout=900)["results"]


def edited(capture, kernel, edit):
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(kernel.source.replace(*edit))
        file.flush()
        (result,) = replayed(capture, "intel", "--kernel", kernel.name, "--source", file.name)
        return {**result, "what": "`{}` as `{}`".format(*(" ".join(text.split()) for text in edit))}


def trials(pool, folder, kernels):
    """By kind of trial. An edit that changes no byte is none."""
    list(pool.map(lambda driver: capture_all(folder / driver, kernels, driver), ["pocl", "intel"]))
    found = {}
    for kind in "right", "wrong":
        jobs = [(folder / "intel", kernel, edit) for kernel in kernels for edit in getattr(kernel, kind)]
        found[f"{kind} edits"] = [each
                                  for each in pool.map(lambda job: edited(*job), jobs) if each["status"] != "exact"]
    routes = pool.map(lambda route: replayed(folder / route[0], route[1]), ROUTES)
    found["other drivers"] = [{**each, "what": " to ".join(route)} for route, results in zip(ROUTES, routes)
                              for each in results]
    return found


def outcome(result):
    return {"exact": "pass", "close": "pass", "unverified": "unverified"}.get(result["status"], "fail")


def report(found):
    """`found` is by half."""
    rows = [(half, kind, results) for half, kinds in found.items() for kind, results in kinds.items()]
    counts = [collections.Counter(map(outcome, results)) for _, _, results in rows]
    print_table(f"The judge, on {len(KERNELS)} kernels from other fields",
                ["half", "trial", "made", "pass", "unverified", "fail"],
                ([half, kind, str(len(results)), *(str(count[key]) for key in ("pass", "unverified", "fail"))]
                 for (half, kind, results), count in zip(rows, counts)))
    for _, kind, results in rows:
        for each in results:
            if outcome(each) != ("fail" if kind == "wrong edits" else "pass"):
                ratio = max((part.get("noise_ratio", 0) for part in each.get("differences", [])), default=0)
                print(f"\n- {each['kernel']}, {kind}, {each['what']}: {each['status']}, {ratio:.1f} times the noise: "
                      + each["reason"])


def measure_fields(pool):
    found = {}
    for half, kernels in HALVES.items():
        with tempfile.TemporaryDirectory() as scratch:
            found[half] = trials(pool, pathlib.Path(scratch), kernels)
    report(found)
