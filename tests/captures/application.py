"""The application behind the kept captures that no fidelity case gives.

usage: application.py phases | processes | crash | distinct | nonfinite

Like a fidelity case, it writes what the host expects of each launch into expected/.
"""

import pathlib
import subprocess
import sys

import ittapi
import numpy
import pyopencl as cl

SOURCE = """
kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }
kernel void store(global int* values, ulong address) { *(volatile global int*)address = values[0]; }
kernel void put(global float* values, float value) { values[5] = value; }
"""


class Session:
    def __init__(self, expected="expected"):
        self.expected = pathlib.Path(expected)
        self.launches = 0
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(context)
        # Not through cl.Program, which adds its own folder to the options.
        program = cl._cl._Program(context, SOURCE)
        program._build(b"", context.devices)
        self.kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}
        self.values = numpy.arange(1024, dtype=numpy.int32) % 16
        self.buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.values)

    def launch(self, name, scalar, status):
        folder = self.expected / str(self.launches)
        self.launches += 1
        folder.mkdir(parents=True)
        (folder / "verdict").write_text(f"{status}\n")
        if status == "exact":
            self.values.tofile(folder / "arg0.bin")
        self.kernels[name].set_arg(0, self.buffer)
        self.kernels[name].set_arg(1, scalar)
        cl.enqueue_nd_range_kernel(self.queue, self.kernels[name], self.values.shape, None)
        self.queue.finish()

    def scale(self, factor, status="exact"):
        self.values *= factor
        self.launch("scale", numpy.int32(factor), status)


def phases():
    session = Session()
    with ittapi.task("outer"):
        session.scale(2)
        with ittapi.task("inner"):
            session.scale(3)
    session.scale(5)


def processes():
    for number in range(3):
        subprocess.run([sys.executable, sys.argv[0], "child", str(number)], check=True)


def child(number):
    Session(f"expected/p{number}").scale(int(number) + 2)


def crash():
    session = Session()
    session.scale(7)
    session.launch("store", numpy.uint64(8), "crashed")


def distinct():
    session = Session()
    session.scale(2)
    session.scale(2, "absent")
    session.scale(3)


def nonfinite():
    session = Session()
    for value, status in (1.5, "absent"), (numpy.nan, "exact"), (numpy.inf, "absent"):
        session.values.view(numpy.float32)[5] = value
        session.launch("put", numpy.float32(value), status)


{each.__name__: each for each in (phases, processes, child, crash, distinct, nonfinite)}[sys.argv[1]](*sys.argv[2:])
