"""Small runs for clinspect's tests: scenes.py SCENE [NAME=VALUE...]"""

import ctypes
import sys

import numpy as np
import pyopencl as cl

CHAIN = """
#include "step.h"
kernel void advance(global float* values, int step, float gain) {
  int i = get_global_id(0);
  values[i] = ADVANCE(values[i], gain);
  if (step == FAULT && i == 100) values[i] += 0.5f;
}
kernel void warm_up(global float* values) { values[get_global_id(0)] = 1; }
"""

SHOWCASE = """
// </script><script>document.title = "injected"</script><!-- <img src=x onerror=alert(1)> \x1b[31m
typedef struct { float mass; int id; } Particle;
typedef float real;
kernel void weigh(global Particle* particles, Particle extra, real factor, int2 range, local float* scratch,
                  global int* nothing, ulong big) {
  int i = get_global_id(0);
  if (i >= range.x && i < range.y) particles[i].mass = factor * (particles[i].mass + extra.mass);
}
kernel void invert(read_only image2d_t from, write_only image2d_t to) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, 1 - read_imagef(from, at));
}
"""

LIST = """
typedef struct Node { global struct Node* next; long value; } Node;
kernel void walk(global Node* node) { for (; node; node = node->next) node->value *= 2; }
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kept = []


def upload(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)


def chain(headers, fault=-1, poke=-1, gain=-1, nudge=-1, extra=-1, local=64, launches=12):
    """Each launch adds 1 to 1,024 floats. The options name the launch at which something else happens."""
    program = cl.Program(context, CHAIN).build(["-I", headers, f"-DFAULT={fault}"])
    advance = program.advance
    values = upload(np.arange(1024, dtype=np.float32))
    for step in range(launches):
        if step == extra:
            scratch = upload(np.zeros(1024, np.float32))
            program.warm_up(queue, (1024,), (local,), scratch)
            advance(queue, (1024,), (local,), scratch, np.int32(step), np.float32(1))
        if step == poke:
            cl.enqueue_copy(queue, values, np.float32([-5]), dst_offset=4 * 200)
        if step == nudge:
            cl.enqueue_copy(queue, values, np.nextafter(np.float32([1000 + step]), 0), dst_offset=4 * 1000)
        advance(queue, (1024,), (local,), values, np.int32(step), np.float32(3 if step == gain else 1))


def showcase():
    """Every kind of argument, transfers of known sizes, and a buffer that is never released."""
    program = cl.Program(context, SHOWCASE).build()
    particle = np.dtype([("mass", np.float32), ("id", np.int32)])
    particles = np.array([(i, 100 + i) for i in range(16)], particle)
    buffer = cl.Buffer(context, 0, particles.nbytes)
    cl.enqueue_copy(queue, buffer, particles)
    for size, factor in ((16, 2), (16, 2), (8, 0.25)):
        program.weigh(queue, (size,), (8,), buffer, np.array([(1.5, -7)], particle)[0], np.float32(factor),
                      np.int32([3, 6]), cl.LocalMemory(32), None, np.uint64(2**63 + 1))
    cl.enqueue_copy(queue, particles, buffer)
    buffer.release()

    pixels = np.zeros((48, 64, 4), np.uint8)
    pixels[..., 0], pixels[..., 1] = np.meshgrid(4 * np.arange(64), 5 * np.arange(48))
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    images = [cl.Image(context, cl.mem_flags.COPY_HOST_PTR, rgba, (64, 48), hostbuf=content)
              for content in (pixels, np.zeros_like(pixels))]
    program.invert(queue, (64, 48), None, *images).wait()
    for image in images:
        image.release()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(cl.Buffer(context, 0, 1000)))


def many(launches=1, kernels=1, builds=1, invalid=-1):
    """Launch n passes n. It is of kernel k{n % kernels}, in build n % builds, and makes a NaN if n is `invalid`."""
    source = "".join(f"kernel void k{i}(global float* values, int n, float by) {{ values[get_global_id(0)] *= by; }}\n"
                     for i in range(kernels))
    programs = [cl.Program(context, f"// build {i}\n{source}").build([f"-DBUILD={i}"]) for i in range(builds)]
    made = [[cl.Kernel(program, f"k{i}") for i in range(kernels)] for program in programs]
    values = upload(np.arange(200, dtype=np.float32))
    for n in range(launches):
        factor = np.float32("nan" if n == invalid else -1)
        made[n % builds][n % kernels](queue, (200,), None, values, np.int32(n), factor)


def narrow(add=1):
    """Adds to 100 floats, which go from 1000 up to 1000.99."""
    program = cl.Program(context, "kernel void add(global float* to) { to[get_global_id(0)] += %d; }" % add).build()
    program.add(queue, (100,), None, upload(1000 + np.arange(100, dtype=np.float32) / 100)).wait()


def broken_build():
    try:
        cl.Program(context, "kernel void k(global int* a) { a[0] = undeclared; }").build()
    except cl.Error:
        pass


def field(wrong=-1, factor=1):
    """Copies 256 x 256 floats, each off by `factor` millionths. The one at `wrong` is far off."""
    kernel = cl.Program(context, """kernel void copy(global float* out, global const float* in) {
      int i = get_global_id(1) * 256 + get_global_id(0);
      out[i] = i == %d ? 7 : in[i] * (1 + %d * 1e-6f);
    }""" % (wrong, factor)).build().copy
    kernel(queue, (256, 256), None, upload(np.zeros(65536, np.float32)), upload(np.ones(65536, np.float32)))


def dim_strip(invalid=-1):
    """Halves an image of 400 x 10 floats, all 8, in place of another that holds 16. Row `invalid` becomes NaN."""
    kernel = cl.Program(context, """kernel void dim(read_only image2d_t from, write_only image2d_t to) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(to, at, at.y == %d ? (float4)NAN : read_imagef(from, at) / 2);
    }""" % invalid).build().dim
    floats = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    images = [cl.Image(context, cl.mem_flags.COPY_HOST_PTR, floats, (400, 10),
                       hostbuf=np.full((10, 400, 4), value, np.float32)) for value in (8, 16)]
    kernel(queue, (400, 10), None, *images).wait()


def half_written(headers):
    """A kernel fills half of a new buffer; the rest holds what the allocator left there."""
    program = cl.Program(context, CHAIN).build(["-I", headers, "-DFAULT=-1"])
    values = cl.Buffer(context, 0, 4 * 2048)
    program.warm_up(queue, (1024,), (64,), values)
    program.advance(queue, (1024,), (64,), values, np.int32(0), np.float32(1))


def linked_list(padding=0, second=1):
    """Nodes in SVM that point at each other. `padding` moves them to other addresses."""
    program = cl.Program(context, LIST).build(["-cl-std=CL3.0"])
    kept.append([bytearray(4096) for _ in range(padding)])
    nodes = cl.fsvm_empty(context, (3, 2), np.uint64)
    start = nodes.ctypes.data
    nodes[:] = [(start + 16 * second, 1), (start + 32, 2), (0, 3)]
    print(start)
    program.walk(queue, (1,), None, cl.SVM(nodes)).wait()


def module(path):
    """Runs the kernel `scale` of a SPIR-V module."""
    with open(path, "rb") as file:
        program = cl.Program(context, file.read()).build()
    program.scale(queue, (64,), None, upload(np.arange(64, dtype=np.int32))).wait()


def value_of(text):
    return int(text) if text.lstrip("-").isdigit() else text


globals()[sys.argv[1]](**{name: value_of(text) for name, text in (word.split("=") for word in sys.argv[2:])})
queue.finish()
