"""Finds each point's nearest neighbour from all pairwise distances, with an ITT task around each step.

Needs PyOpenCL, NumPy and ittapi. It knows nothing of clcapture, which shows the tasks as phases.
"""

import sys
from typing import Any

import ittapi
import numpy as np
import pyopencl as cl

SOURCE = """
kernel void squared_norms(global const float* points, global float* norms, int features) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < features; ++k) sum += points[i * features + k] * points[i * features + k];
  norms[i] = sum;
}

// |a - b|^2 = |a|^2 + |b|^2 - 2 a.b
kernel void distances(global const float* points, global const float* norms, global float* out,
                      int features) {
  int j = get_global_id(0), i = get_global_id(1);
  float product = 0;
  for (int k = 0; k < features; ++k) product += points[i * features + k] * points[j * features + k];
  out[i * get_global_size(0) + j] = sqrt(max(norms[i] + norms[j] - 2 * product, 0.0f));
}

kernel void nearest(global const float* distances, global int* neighbours) {
  int i = get_global_id(0), count = get_global_size(0), best = i == 0 ? 1 : 0;
  for (int j = 0; j < count; ++j) {
    if (j != i && distances[i * count + j] < distances[i * count + best]) best = j;
  }
  neighbours[i] = best;
}
"""
FEATURES = 32


def nearest_on_device(queue: Any, program: Any, points: Any) -> Any:
    count = len(points)
    with ittapi.task("upload"):
        on_device, norms, distances, neighbours = (
            cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4 * elements)
            for elements in (points.size, count, count * count, count))
        cl.enqueue_copy(queue, on_device, points)
    with ittapi.task("compute"):
        with ittapi.task("norms"):
            program.squared_norms(queue, (count,), None, on_device, norms, np.int32(FEATURES)).wait()
        with ittapi.task("distances"):
            program.distances(queue, (count, count), None, on_device, norms, distances,
                              np.int32(FEATURES)).wait()
        with ittapi.task("nearest"):
            program.nearest(queue, (count,), None, distances, neighbours).wait()
    with ittapi.task("download"):
        result = np.empty(count, np.int32)
        cl.enqueue_copy(queue, result, neighbours)
    return result


def nearest_on_host(points: Any) -> Any:
    squared = np.array([((points - point) ** 2).sum(axis=1) for point in points])
    np.fill_diagonal(squared, np.inf)
    return squared.argmin(axis=1)


def main() -> int:
    with ittapi.task("set up"):
        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        program = cl.Program(queue.context, SOURCE).build()
    right = True
    for count in (128, 256, 512):
        # Small whole numbers keep every sum exact, so the host and the device break ties alike.
        points = np.random.default_rng(count).integers(0, 16, (count, FEATURES)).astype(np.float32)
        with ittapi.task("solve"):
            neighbours = nearest_on_device(queue, program, points)
        with ittapi.task("check"):
            right &= bool((neighbours == nearest_on_host(points)).all())
    print(f"pairwise_distances: 3 point sets, {'right' if right else 'WRONG'}")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
