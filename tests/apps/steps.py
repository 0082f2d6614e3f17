"""Runs in steps, for the tests of triggers, chains and trimming: steps.py SCENE [NAME=VALUE...]

Each scene checks what it reads against NumPy.
"""

import sys
import time

import numpy as np
import pyopencl as cl

cl._DEFAULT_INCLUDE_OPTIONS = []  # as in PYOPENCL of tests/e2e/harness.py

SOURCE = """
kernel void warm_up(global int* state) { state[get_global_id(0)] += 1; }
kernel void advance(global const int* state, global const int* forcing, global int* next) {
  int i = get_global_id(0);
  next[i] += state[i] + forcing[i];
}
kernel void wrap(global int* state) { state[get_global_id(0)] %= 1000; }
kernel void total(global const int* state, global int* sum) {
  for (int i = *sum = 0; i < 256; ++i) *sum += state[i];
}
"""
DIFFUSE = """
kernel void diffuse(global const float* in, global float* out) {
  int i = get_global_id(0);
  out[i] = 0.3f * in[(i + 255) % 256] - 0.61f * in[i] + 0.31f * in[(i + 1) % 256];
}
"""
BRIGHTEN = """
kernel void brighten(read_only image2d_t from, write_only image2d_t to) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagei(to, at, read_imagei(from, at) + 1);
}
"""
# FAST=1 is right. FAST=2 is faster still, and wrong in a launch that is neither the first, the last nor the longest.
WORK = """
#define FAST 0
kernel void work(global int* state, int step) {
  int i = get_global_id(0);
  for (volatile int spin = i > 0 || FAST > 1 ? 0 : (FAST ? 100000 : 1000000) * (step ? 1 : 8); spin > 0;) --spin;
  if (FAST < 2 || step != 2) state[i] += step + 1;
}
"""
SIZE = 256
WARM_UPS = 2


class Run:
    def __init__(self, source=SOURCE):
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        program = cl.Program(self.context, source).build()
        self.kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}

    def upload(self, values):
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

    def launch(self, name, *arguments, size=(SIZE,), queue=None, after=None):
        return self.kernels[name](queue or self.queue, size, None, *arguments, wait_for=after)

    def read(self, buffer, like):
        values = np.empty_like(like)
        cl.enqueue_copy(self.queue, values, buffer)
        return values


def stepper():
    """Launches 0 and 1 warm up. Step s is launches 2 + 3s to 4 + 3s, with a write, a fill, a copy and a read."""
    run = Run()
    model, pushes = np.arange(SIZE, dtype="int32"), np.zeros(SIZE, "int32")
    state, forcing, following, total = run.upload(model), run.upload(pushes), run.upload(pushes), run.upload(model[:1])
    for _ in range(WARM_UPS):
        run.launch("warm_up", state)
    model += WARM_UPS
    for step in range(1 << 30):
        yield
        pushes[16:48] = step + 1
        written = cl.enqueue_copy(run.queue, forcing, pushes[16:48].copy(), dst_offset=64, is_blocking=False)
        cl.enqueue_fill_buffer(run.queue, following, np.int32(7), 0, 4 * SIZE)
        run.launch("advance", state, forcing, following)
        cl.enqueue_copy(run.queue, state, following, byte_count=4 * (SIZE - 8), src_offset=32, dst_offset=0)
        run.launch("wrap", state)
        run.launch("total", state, total, size=(1,))
        model[:-8] = (model + pushes + 7)[8:]
        model %= 1000
        assert run.read(total, model[:1])[0] == model.sum() and written.command_execution_status == 0


def simulate(steps=12, pause=0, pause_before=0):
    run = stepper()
    next(run)
    for step in range(steps):
        time.sleep(pause if step == pause_before else 0)
        next(run)


def serve():
    """A step for each line."""
    for _ in stepper():
        print("ready", flush=True)
        if not sys.stdin.readline():
            return


def held():
    """The first launch runs last: a user event holds it back until another queue has ended."""
    run = Run()
    model = np.full(SIZE, 999, "int32")
    state, gate = run.upload(model), cl.UserEvent(run.context)
    run.launch("wrap", state, after=[gate])
    run.queue.flush()
    run.launch("warm_up", state, queue=cl.CommandQueue(run.context)).wait()
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert not run.read(state, model).any()


def shared():
    """The host reads and writes fine-grained SVM between launches, with no call."""
    run = Run()
    state = cl.fsvm_empty(run.context, SIZE, "int32")
    for step in range(3):
        state[:] = 10 * step
        run.launch("warm_up", cl.SVM(state)).wait()
        assert (state == 10 * step + 1).all()


def host_memory(copies=0):
    """The first result is in the host's own memory, and is read, or copied and read, before it is replaced."""
    run = Run()
    model = np.arange(SIZE, dtype="int32")
    state, other = cl.Buffer(run.context, cl.mem_flags.USE_HOST_PTR, hostbuf=model.copy()), run.upload(model)
    run.launch("warm_up", state)
    if copies:
        cl.enqueue_copy(run.queue, other, state)
    assert (run.read(other if copies else state, model) == model + 1).all()
    for buffer in state, other:
        cl.enqueue_fill_buffer(run.queue, buffer, np.int32(5), 0, 4 * SIZE)
    run.launch("wrap", state).wait()


def pool():
    """One part of a buffer is mapped while launches work on another."""
    run = Run()
    model = np.arange(2 * SIZE, dtype="int32")
    whole = run.upload(model)
    used, beside = whole[:4 * SIZE], whole[4 * SIZE:]
    run.launch("warm_up", used)
    mapped, _ = cl.enqueue_map_buffer(run.queue, beside, cl.map_flags.WRITE, 0, SIZE, "int32")
    run.launch("wrap", used)
    mapped.base.release(run.queue)
    assert (run.read(used, model[:SIZE]) == model[:SIZE] + 1).all()


def released():
    """The second launch's memory is released before it runs."""
    run = Run()
    model = np.arange(SIZE, dtype="int32")
    kept, dropped, gate = run.upload(model), run.upload(model), cl.UserEvent(run.context)
    run.launch("wrap", kept)
    run.launch("warm_up", dropped, after=[gate])
    dropped.release()
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert (run.read(kept, model) == model).all()


def boxes():
    """Rectangles, parts of images and a mapping, each of which a later launch depends on."""
    run = Run(SOURCE + BRIGHTEN)
    queue, model = run.queue, np.arange(SIZE, dtype="int32").reshape(16, 16)
    pixels = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
    grid, other = run.upload(model), run.upload(model)
    first, second = (cl.Image(run.context, cl.mem_flags.READ_WRITE, pixels, (16, 16)) for _ in range(2))
    run.launch("warm_up", other)
    cl.enqueue_copy(queue, grid, other, src_origin=(8, 1), dst_origin=(16, 4), region=(12, 5), src_pitches=(64,),
                    dst_pitches=(64,))
    model[4:9, 4:7] = model[1:6, 2:5] + 1
    cl.enqueue_copy(queue, grid, np.full((2, 3), -5, "int32"), buffer_origin=(4, 12), host_origin=(0, 0),
                    region=(12, 2), buffer_pitches=(64,), host_pitches=(12,))
    model[12:14, 1:4] = -5
    cl.enqueue_copy(queue, first, grid, offset=0, origin=(0, 0), region=(16, 16))
    cl.enqueue_fill_image(queue, first, np.full(4, 77, "int32"), (10, 10), (2, 3))
    model[10:13, 10:12] = 77
    run.launch("brighten", first, second, size=(16, 16))
    model += 1
    cl.enqueue_copy(queue, first, second, src_origin=(4, 4), dest_origin=(0, 0), region=(3, 5))
    corner = np.empty((5, 3), "int32")
    cl.enqueue_copy(queue, corner, first, origin=(0, 0), region=(3, 5), is_blocking=False).wait()
    assert (corner == model[4:9, 4:7]).all()
    cl.enqueue_copy(queue, grid, second, offset=0, origin=(0, 0), region=(16, 16))
    mapped, _ = cl.enqueue_map_buffer(queue, grid, cl.map_flags.READ | cl.map_flags.WRITE, 0, 16, "int32")
    mapped[3] = model[0, 3] = 1234
    mapped.base.release(queue)
    run.launch("wrap", grid)
    assert (run.read(grid, model) == np.fmod(model, 1000)).all()


def work():
    """Launches 0 to 4 add 1 to 5, each to a copy of the last result."""
    run = Run(WORK)
    model = np.arange(SIZE, dtype="int32")
    buffers = [run.upload(model), run.upload(model)]
    for step in range(5):
        run.launch("work", buffers[0], np.int32(step))
        cl.enqueue_copy(run.queue, buffers[1], buffers[0])
        buffers.reverse()
    assert (run.read(buffers[0], model) == model + 15).all()


def diffuse(launches=6):
    """Sums that cancel, so that their rounding is large against their own size."""
    run = Run(DIFFUSE)
    model = np.random.default_rng(1).uniform(-1, 1, SIZE).astype("float32")
    buffers = [run.upload(model), run.upload(model)]
    for _ in range(launches):
        run.launch("diffuse", *buffers)
        buffers.reverse()
        model = 0.3 * np.roll(model, 1) - 0.61 * model + 0.31 * np.roll(model, -1)
    assert np.allclose(run.read(buffers[0], model), model, atol=1e-5)
    # A rectangle that begins in memory which no launch takes.
    framed, corner = run.upload(np.zeros(2 * SIZE, "float32")), np.empty((32, 8), "float32")
    cl.enqueue_copy(run.queue, framed, buffers[0], dst_offset=4 * SIZE, byte_count=4 * SIZE)
    cl.enqueue_copy(run.queue, corner, framed, buffer_origin=(0, 0), host_origin=(0, 0), region=(32, 32),
                    buffer_pitches=(64,), host_pitches=(32,))
    assert np.allclose(corner[16:], model.reshape(16, 16)[:, :8], atol=1e-5)


if __name__ == "__main__":
    globals()[sys.argv[1]](**{name: int(value) for name, value in (word.split("=") for word in sys.argv[2:])})
