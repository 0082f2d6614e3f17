"""Pairs of arrays, each with the verdict that docs/reference/comparison.md gives it."""

from typing import NamedTuple

import numpy as np

DECLARATIONS = """
typedef struct { char tag; float value; } Padded;
typedef union { float number; int bits; } Either;
typedef union { struct { float re, im; }; float2 both; } Complex;
"""
PIECE = 1 << 20  # the floats that are compared at a time
# The kernel has no inputs whose rounding could excuse anything, so to clreplay what is undecided is wrong.
CLOSE, UNDECIDED, WRONG = "close", "undecided", "wrong"


class Vector(NamedTuple):
    type: str
    expected: np.ndarray
    actual: np.ndarray
    verdict: str
    rule: str = ""


def floats(*values):
    return np.array(values, np.float32).ravel()


def up(values, steps=1):
    """That many representable numbers further from zero."""
    return (values.view(f"u{values.itemsize}") + np.array(steps, f"u{values.itemsize}")).view(values.dtype)


def in_two_pieces(first, second, error):
    """The last value is off by `error`."""
    expected = np.repeat(floats(first, second), PIECE)
    return expected, np.append(expected[:-1], floats(second + error))


ONE = floats(1)
INTEGERS = np.int32([100, 200, 300])
VECTORS = {
    "integer_off_by_one": Vector("int", np.int32([1 << 30]), np.int32([(1 << 30) + 1]), WRONG),
    "float_at_limit": Vector("float", ONE, up(ONE, 64), CLOSE),
    "float_past_limit": Vector("float", ONE, up(ONE, 65), UNDECIDED),
    "half_the_digits": Vector("float", ONE, floats(1.0003), UNDECIDED),
    "fewer_digits": Vector("float", ONE, floats(1.0004), WRONG),
    "double_at_limit": Vector("double", np.float64([1]), up(np.float64([1]), 64), CLOSE),
    "double_past_limit": Vector("double", np.float64([1]), up(np.float64([1]), 65), UNDECIDED),
    "half_at_limit": Vector("half", np.float16([1]), up(np.float16([1]), 4), CLOSE),
    "half_past_limit": Vector("half", np.float16([1]), up(np.float16([1]), 5), UNDECIDED),
    "maybe_fixed_point": Vector("ulong", np.int64([1 << 40, -1]), np.int64([1 << 40, 1]), UNDECIDED),
    "wide_and_far_off": Vector("long", np.int64([1 << 40]), np.int64([1 << 41]), WRONG),
    "sign_of_zero": Vector("float", floats(0), floats(-0.0), CLOSE),
    "two_nans": Vector("float", floats(np.nan), up(floats(np.nan)), CLOSE),
    "nan_for_number": Vector("float", ONE, floats(np.nan), WRONG),
    "number_for_infinity": Vector("float", floats(np.inf), floats(3.4e38), WRONG),
    "opposite_infinities": Vector("float", floats(np.inf), floats(-np.inf), WRONG),
    "tiny_values": Vector("float", floats(1e-30), floats(2e-30), WRONG),
    "beside_a_mask": Vector("float", floats(*[-1e9] * 8, 0.5), np.append(up(floats([-1e9] * 8)), floats(0)), UNDECIDED),
    "fourth_lane": Vector("float3", floats(1, 2, 3, 4), floats(1, 2, 3, 5), CLOSE),
    "struct_padding": Vector("Padded", np.uint32([7, 0]), np.uint32([7 + 256, 0]), CLOSE),
    "struct_integer": Vector("Padded", np.uint32([7, 0]), np.uint32([8, 0]), WRONG),
    "mixed_union": Vector("Either", ONE, up(ONE), WRONG),
    "union_of_floats": Vector("Complex", floats(1, 2), up(floats(1, 2)), CLOSE),
    "void_pointer": Vector("void", ONE, up(ONE), WRONG),
    "after_last_element": Vector("float2", floats(1, 1, 1), np.append(floats(1, 1), up(ONE)), WRONG),
    "norm_from_another_piece": Vector("float", *in_two_pieces(1000, 1e-3, 1e-2), UNDECIDED),
    "no_norm_of_a_piece_alone": Vector("float", *in_two_pieces(1e-3, 1000, 0.5), WRONG),
    "read_as_floats": Vector("void", ONE, up(ONE), CLOSE, 'as = "float"'),
    "within_rtol": Vector("float", ONE, floats(1.009), CLOSE, "rtol = 0.01"),
    "past_rtol": Vector("float", ONE, up(ONE), WRONG, "rtol = 1e-9"),
    "within_ulp": Vector("float", floats(1e-45), floats(-1e-45), CLOSE, "ulp = 2"),
    "past_ulp": Vector("float", floats(1e-45), floats(-3e-45), WRONG, "ulp = 2"),
    "integer_within_atol": Vector("int", INTEGERS, INTEGERS + 1, CLOSE, "atol = 1"),
    "integer_past_atol": Vector("int", INTEGERS, INTEGERS - 2, WRONG, "atol = 1"),
    "integer_beside_floats": Vector("Padded", np.uint32([100, 0]), np.uint32([101, 0]), WRONG, "atol = 5\nnorm = 1"),
    "within_norm": Vector("float", floats(3, 4, 0), floats(3, 4, 0.49), CLOSE, "norm = 0.1"),
    "past_norm": Vector("float", floats(3, 4, 0), floats(3, 4, 0.51), WRONG, "norm = 0.1"),
    "nan_under_norm": Vector("float", floats(3, 4), floats(3, np.nan), WRONG, "norm = 1000"),
    "any_order": Vector("float2", floats(1, 2, 3, 4, 1, 0), up(floats(3, 4, 1, 0, 1, 2), [1, 1, 0, 0, 0, 1]), CLOSE,
                        "unordered = true"),
    "lanes_swapped": Vector("int2", np.int32([1, 2, 3, 4]), np.int32([2, 1, 3, 4]), WRONG, "unordered = true"),
    "one_twice": Vector("int", np.int32([1, 1, 2]), np.int32([1, 2, 2]), WRONG, "unordered = true"),
    "left_out": Vector("int", INTEGERS, -INTEGERS, CLOSE, "ignore = true"),
}
RULES = "".join(f'[[rule]]\nargument = "{name}"\n{each.rule}\n' for name, each in VECTORS.items() if each.rule)
