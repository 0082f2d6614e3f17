"""Pairs of arrays, each with the verdict that docs/comparison.md gives it."""

from typing import NamedTuple

import numpy as np

DECLARATIONS = """
typedef struct { char tag; float value; } Padded;
typedef struct { int id; struct { float parts[2]; int other; } inner[2]; } Nested;
typedef union { float number; int bits; } Either;
"""
EPSILON = 2.0 ** -23
PIECE = 1 << 20  # the floats that are compared at a time


class Vector(NamedTuple):
    type: str
    expected: np.ndarray
    actual: np.ndarray
    passes: bool


def floats(*values):
    return np.array(values, np.float32).ravel()


def up(values, steps=1):
    """That many representable numbers further from zero."""
    return (values.view(f"u{values.itemsize}") + np.array(steps, f"u{values.itemsize}")).view(values.dtype)


def with_small_sum(count, error):
    """`count` values differ: all but one are 1,000 and a step off, and the last is near zero."""
    expected = floats(*[1000] * (count - 1), 1e-6)
    return expected, np.append(up(expected[:-1]), floats(1e-6 + error))


def in_two_pieces(first, second, count, error):
    """The first piece is a step off throughout; of the second, `count` values are off by `error`."""
    expected = np.repeat(floats(first, second), PIECE)
    actual = np.append(up(expected[:PIECE]), expected[PIECE:])
    actual[-count:] += np.float32(error)
    return expected, actual


def nested(small_error):
    """Only all places of `parts` together hold eight values that differ."""
    expected = np.tile(floats(0, 1000, 1000, 0, 1000, 1000, 0), 2)
    actual = up(expected, expected != 0)
    expected[-2], actual[-2] = 1e-6, 1e-6 + small_error
    return expected, actual


ONE = floats(1)
VECTORS = {
    "integer_off_by_one": Vector("int", np.int32([1 << 30]), np.int32([(1 << 30) + 1]), False),
    "float_at_limit": Vector("float", ONE, up(ONE, 64), True),
    "float_past_limit": Vector("float", ONE, up(ONE, 65), False),
    "double_at_limit": Vector("double", np.float64([1]), up(np.float64([1]), 64), True),
    "double_past_limit": Vector("double", np.float64([1]), up(np.float64([1]), 65), False),
    "half_at_limit": Vector("half", np.float16([1]), up(np.float16([1]), 4), True),
    "half_past_limit": Vector("half", np.float16([1]), up(np.float16([1]), 5), False),
    "sign_of_zero": Vector("float", floats(0), floats(-0.0), True),
    "two_nans": Vector("float", floats(np.nan), up(floats(np.nan)), True),
    "nan_for_number": Vector("float", ONE, floats(np.nan), False),
    "number_for_infinity": Vector("float", floats(np.inf), floats(3.4e38), False),
    "opposite_infinities": Vector("float", floats(np.inf), floats(-np.inf), False),
    "tiny_values": Vector("float", floats(1e-30), floats(2e-30), False),
    "fourth_lane": Vector("float3", floats(1, 2, 3, 4), floats(1, 2, 3, 5), True),
    "struct_padding": Vector("Padded", np.uint32([7, 0]), np.uint32([7 + 256, 0]), True),
    "struct_integer": Vector("Padded", np.uint32([7, 0]), np.uint32([8, 0]), False),
    "mixed_union": Vector("Either", ONE, up(ONE), False),
    "void_pointer": Vector("void", ONE, up(ONE), False),
    "after_last_element": Vector("float2", floats(1, 1, 1), np.append(floats(1, 1), up(ONE)), False),
    # The scale is 1,024, so the allowance is 64 * 1,024 epsilon.
    "cancelled_sum": Vector("float", *with_small_sum(8, 60 * 1024 * EPSILON), True),
    "cancelled_sum_too_far": Vector("float", *with_small_sum(8, 70 * 1024 * EPSILON), False),
    "too_few_for_a_scale": Vector("float", *with_small_sum(7, 1024 * EPSILON), False),
    "scale_of_another_lane": Vector("float2", floats(*[1e9, 1] * 8), up(floats(*[1e9, 1] * 8), [1, 1000] * 8), False),
    "scale_across_arrays": Vector("Nested", *nested(1024 * EPSILON), True),
    "scale_from_another_piece": Vector("float", *in_two_pieces(1000, 1e-3, 100, 1e-4), True),
    "no_scale_of_a_piece_alone": Vector("float", *in_two_pieces(1e-3, 1000, 100, 0.012), False),
}
