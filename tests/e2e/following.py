"""Captures small kernels that take (in, out): floats that count from 0, and zeros."""

import harness

SCRIPT = harness.PYOPENCL + """
file, whole, group, *options = sys.argv[1:]
whole, group = ([int(size) for size in sizes.split(",")] for sizes in (whole, group))
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl._cl._Program(context, open(file).read())
program.build(" ".join(options).encode())
count = max(int(numpy.prod(whole)), 4096)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
           for data in (numpy.arange(count, dtype="f4"), numpy.zeros(count, "f4"))]
for name in program.get_info(cl.program_info.KERNEL_NAMES).split(";"):
    cl.Kernel(program, name)(queue, whole, group, *buffers)
    buffers.reverse()
queue.finish()
"""
HEAD = "kernel void k(global const float* in, global float* out) {\n"


def capture(folder, source, whole=64, group=16, options="", snapshot="all"):
    """Each kernel of the source runs once on PoCL, on the result of the one before."""
    folder.mkdir(exist_ok=True)
    (folder / "k.cl").write_text(source)
    harness.capture(folder / "capture", harness.PYTHON, "-c", SCRIPT, folder / "k.cl", whole, group, options,
                    flags=["--snapshot", snapshot])
    return folder / "capture"
