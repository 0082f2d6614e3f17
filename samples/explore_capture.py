"""Tries the kernel of a capture of vector_add on other data, and then with other work-groups.

    clcapture run -o capture vector_add
    python3 explore_capture.py capture
"""

import sys

import numpy as np

import clcapture


def main(folder: str) -> int:
    launch = clcapture.open(folder).launches[0]
    print(launch, launch.args)

    a = np.random.default_rng(1).random(launch.args["a"].before.shape, dtype=np.float32)
    result = launch.replay(args={"a": a}, expected={"sum": a + launch.args["b"].before})
    print("with random inputs:", result)

    for size in 16, 64:
        print(f"in groups of {size}:", launch.benchmark(local_size=size))
    return 0 if result.passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
