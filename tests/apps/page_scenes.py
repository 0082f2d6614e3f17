"""Runs that are hard to show in a report: page_scenes.py SCENE [WORD...]"""

import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)


def upload(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.float32(values))


def image(values, order=cl.channel_order.R):
    shape = values.shape[::-1] if order == cl.channel_order.R else values.shape[-2::-1]
    return cl.Image(context, cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(order, cl.channel_type.FLOAT), shape,
                    hostbuf=np.ascontiguousarray(values, np.float32))


def floats():
    """The first and the last launch have extreme numbers. Each other one copies its first image over its second."""
    program = cl.Program(context, """
      kernel void look(global float* large, global float* small, read_only image2d_t picture,
                       read_only image3d_t volume) {}
      kernel void wide(global ulong* stamps, global double* extremes) {}
      kernel void copy(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, at));
      }""").build()
    ramp = np.tile(np.linspace(0, 1, 50), (50, 1))
    volume = np.zeros((3, 8, 8))
    volume[2, 4, 5] = np.nan
    program.look(queue, (1,), None, upload(3.5e20 * ramp[0]), upload(2.5e-10 * ramp[0]), image(7.125e10 * ramp),
                 image(volume))
    spiked, large, clear = ramp.copy(), np.zeros((500, 500)), np.ones((8, 8, 4))
    spiked[7, 7], large[203, 101], clear[2, 3, 3] = 1e25, np.nan, np.nan
    pairs = [(ramp, np.full((50, 50), 1e30)), (ramp, 1e6 * ramp), (300 + ramp, np.full((50, 50), 300)), (spiked, ramp),
             (large, np.zeros((500, 500)))]
    for source, target in pairs:
        program.copy(queue, source.shape, None, image(source), image(target))
    program.copy(queue, (8, 8), None, *(image(clear, cl.channel_order.RGBA) for _ in range(2)))
    program.copy(queue, (50, 50), None, image(10 ** (12 * ramp - 6)), image(0 * ramp))
    program.copy(queue, (50, 50), None, image(20 * ramp - 70), image(0 * ramp))
    extremes = 2 ** 60 + np.arange(50, dtype=np.uint64), 1.7e308 * np.linspace(-1, 1, 50)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in extremes]
    program.wide(queue, (1,), None, *buffers)


def padded(value):
    """Stores `value` at x 70, y 30 of 100 x 50 elements, in a launch that is rounded up to whole work-groups."""
    program = cl.Program(context, """kernel void paint(global float* to, write_only image2d_t picture) {
      int x = get_global_id(0), y = get_global_id(1);
      if (x >= 100 || y >= 50) return;
      to[100 * y + x] = x == 70 && y == 30 ? %s : 1;
      write_imagef(picture, (int2)(x, y), (float4)to[100 * y + x]);
    }""" % value).build()
    program.paint(queue, (112, 64), (16, 16), upload(np.zeros(5000)), image(np.zeros((50, 100))))


def levels(size, queues="1"):
    """24 kernels take five turns. The work of `level23` alone goes by `size`, and begins as the least."""
    body = "(global float* to, int n) { for (int i = 0; i < n; ++i) to[0] = to[0] * 0.5f + 1; }\n"
    program = cl.Program(context, "".join(f"kernel void level{i}{body}" for i in range(24))).build()
    lanes = [(cl.CommandQueue(context), upload([0])) for _ in range(int(queues))]
    for i in list(range(24)) * 5:
        own, values = lanes[i % len(lanes)]
        cl.Kernel(program, f"level{i}")(own, (1,), None, values, np.int32(int(size) if i == 23 else 50000)).wait()


def built(path, *kernels):
    """Runs those kernels of a file, twice each. Several files, parted by commas, are linked."""
    parts = [cl.Program(context, open(each, "rb").read().decode()) for each in path.split(",")]
    options = ["-I", path.split(",")[0].rpartition("/")[0]]
    program = parts[0].build(options) if len(parts) == 1 else cl.link_program(
        context, [part.compile(options) for part in parts])
    for name in kernels * 2:
        cl.Kernel(program, name)(queue, (16,), (16,), upload(np.arange(16)))


def ranks(ending):
    """Ranks sum a value after each two launches. In the 21st turn, rank 2 ends as `ending` says."""
    from mpi4py import MPI
    world = MPI.COMM_WORLD
    program = cl.Program(context, """kernel void relax(global float* to, long n) { to[get_global_id(0)] += 1; }
      kernel void scatter(global float* to, long n) { to[n] = 1; }""").build()
    values = upload(np.zeros(16))
    for turn in range(30):
        fails = turn == 20 and world.rank == 2
        program.relax(queue, (16,), None, values, np.int64(turn))
        program.scatter(queue, (1,), None, values, np.int64(1 << 42 if fails and ending == "crash" else 0))
        # The others wait for it with their launches in flight.
        if fails:
            queue.finish()
            world.Abort(5)
        world.allreduce(turn)
        queue.finish()


globals()[sys.argv[1]](*sys.argv[2:])
queue.finish()
