"""A host program with a bug: nothing makes its second queue wait for the first. It needs PyOpenCL."""

import numpy
import pyopencl as cl

SOURCE = """
kernel void produce(global int* field) { field[get_global_id(0)] = 1; }
kernel void consume(global const int* field, global int* twice) {
  twice[get_global_id(0)] = 2 * field[get_global_id(0)];
}
"""


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    first, second = cl.CommandQueue(context), cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    values = numpy.zeros(1024, numpy.int32)
    field, twice = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in range(2))
    program.produce(first, values.shape, None, field)
    program.consume(second, values.shape, None, field, twice)
    cl.enqueue_copy(second, values, twice)
    first.finish()
    print("sum", values.sum())


if __name__ == "__main__":
    main()
