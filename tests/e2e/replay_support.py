"""Captures and edits that the tests of clreplay share."""

import pytest

import harness

VECTOR_ADD = """kernel void vector_add(global const float* a, global const float* b,
                       global float* sum, uint count) {
  size_t i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
}
"""

# Launches each named kernel on one buffer of `items` ints, which starts as 0, 1, 2...
LAUNCHER = harness.PYOPENCL + """
source, options, items, *kernels = sys.argv[1:]
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, source).build(options)
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.arange(int(items), dtype="int32"))
for name in kernels:
    kernel = cl.Kernel(program, name)
    kernel(queue, (int(items),), None, *[data] * kernel.num_args).wait()
"""


def launcher(source, *kernels, options="", items=64):
    return [harness.PYTHON, "-c", LAUNCHER, source, options, items, *kernels]


def capture_kernels(folder, source, *kernels, status=0, cwd=None, **launch):
    harness.capture(folder / "capture", *launcher(source, *kernels, **launch), status=status, cwd=cwd,
                    env={**harness.on("pocl"), "PYOPENCL_NO_CACHE": "1"})
    return folder / "capture"


def sample_fixture(name, *arguments):
    @pytest.fixture(scope="session", name=name)
    def fixture(tmp_path_factory):
        folder = tmp_path_factory.mktemp(name) / "capture"
        harness.capture(folder, harness.tool(name), *arguments)
        return folder
    return fixture


def clreplay(*arguments, **options):
    return harness.run(harness.tool("clreplay"), *arguments, **options)


def edited(folder, old, new, source=VECTOR_ADD):
    """The flags that replay with `old` replaced in the source."""
    assert old in source
    (folder / "edit.cl").write_text(source.replace(old, new))
    return ["--source", folder / "edit.cl"]


def only_result(capture, *flags, **options):
    (result,) = harness.replay(capture, "--no-bench", *flags, **options)["results"]
    return result
