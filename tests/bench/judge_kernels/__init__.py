"""Kernels with right and wrong edits, model-labelled by the mathematics alone and without running the judge.

A right edit is mathematically equal and not markedly less accurate. A wrong edit is a bug that changes the output:
the first of each kernel is gross, the other two are subtle.
"""
from . import geometry, learning, numerics, signals

KERNELS = signals.KERNELS + learning.KERNELS + geometry.KERNELS + numerics.KERNELS
