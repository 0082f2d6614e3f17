"""The record of one kernel, and makers of its buffers."""
import dataclasses
from typing import Callable

import numpy as np


@dataclasses.dataclass
class Kernel:
    name: str            # of the one __kernel function in `source`; unique
    source: str          # OpenCL C 1.2
    items: tuple         # the global size
    arguments: Callable  # takes a numpy Generator; returns a list: a numpy array is a buffer, a numpy scalar a value
    right: list          # (old, new) text replacements, each applied alone; `old` occurs exactly once in source
    wrong: list          # likewise
    group: tuple | None = None   # the local size
    options: str = ""


def uniform(rng, low, high, count, dtype=np.float32):
    return rng.uniform(low, high, count).astype(dtype)


def normal(rng, count, mean=0.0, deviation=1.0, dtype=np.float32):
    return rng.normal(mean, deviation, count).astype(dtype)


def whole(rng, low, high, count, dtype):
    return rng.integers(low, high, count).astype(dtype)


def zeros(count, dtype=np.float32):
    return np.zeros(count, dtype)
