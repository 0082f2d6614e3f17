"""Twelve steps of subspace iteration with CLBlast: multiply, take the norm, read it, and scale by it."""

import ctypes

import numpy as np
import pyopencl as cl

ORDER = 500
ROW_MAJOR, AS_IT_IS = 101, 111

library = ctypes.CDLL("libclblast.so.1")
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def call(name, *arguments):
    def native(value):
        if isinstance(value, cl.Buffer):
            return ctypes.c_void_p(value.int_ptr)
        return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_size_t(value)
    assert library["CLBlast" + name](*map(native, arguments), ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None) == 0


start = np.random.default_rng(1).uniform(0, 1, (ORDER, ORDER)).astype("float32")
norm = np.zeros(1, "float32")
matrix, vectors, product, length = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
                                    for values in (start, start, start, norm))
for _ in range(12):
    call("Sgemm", ROW_MAJOR, AS_IT_IS, AS_IT_IS, ORDER, ORDER, ORDER, 1.0, matrix, 0, ORDER, vectors, 0, ORDER, 0.0,
         product, 0, ORDER)
    call("Snrm2", ORDER * ORDER, length, 0, product, 0, 1)
    cl.enqueue_copy(queue, norm, length)
    call("Sscal", ORDER * ORDER, 1 / float(norm[0]), product, 0, 1)
    cl.enqueue_copy(queue, vectors, product)
queue.finish()
# The largest eigenvalue of such a matrix is near its mean row sum.
assert abs(norm[0] / start.sum(axis=1).mean() - 1) < 0.01
