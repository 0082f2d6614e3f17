"""Writes the weights of a small random network, in leela-zero's format: go_network.py FILE."""

import random
import sys

FILTERS = 8
POINTS = 361


def convolution(inputs, outputs, edge):
    """The sizes of its weights, biases, means and variances."""
    return [inputs * outputs * edge * edge, outputs, outputs, -outputs]


def main(file):
    generator = random.Random(1)
    sizes = convolution(18, FILTERS, 3) + 2 * convolution(FILTERS, FILTERS, 3)
    sizes += convolution(FILTERS, 2, 1) + [2 * POINTS * (POINTS + 1), POINTS + 1]
    sizes += convolution(FILTERS, 1, 1) + [POINTS * 256, 256, 256, 1]
    with open(file, "w") as out:
        print(1, file=out)
        for size in sizes:
            least = 0.5 if size < 0 else -0.1
            print(*(f"{generator.uniform(least, least + 0.2):.4f}" for _ in range(abs(size))), file=out)


if __name__ == "__main__":
    main(sys.argv[1])
