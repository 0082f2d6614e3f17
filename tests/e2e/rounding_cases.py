"""Small kernels, each with one edit and the verdict that the mathematics gives it."""

from typing import NamedTuple

HEAD = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { char tag; float value; } Padded;
float2 turned(float2 v, float angle) { float c, s = sincos(angle, &c); return (float2)(v.x * c - v.y * s, v.x * s); }
int next(int* counter) { return (*counter)++; }
"""
ITEMS = 1024
EVEN = "random.uniform(0.5, 2, 1 << 14).astype('float32')"
SIGNED = "random.normal(0, 1, 1 << 14).astype('float32')"


class Case(NamedTuple):
    status: str
    body: str
    old: str
    new: str
    output: str = "float"
    data: str = EVEN


SUM = "float s = 0; for (int j = 0; j < 4096; ++j) s += %s; y[i] = s;"
KAHAN = "{ float v = %s - c, t = s + v; c = (t - s) - v; s = t; }"
WAVE = "cos(i * j % 256 * (M_PI_F / 128))"
CASES = {
    "transform_of_whole_numbers": Case(
        "close", f"float s = 0; for (int j = 0; j < 256; ++j) s += x[j] * {WAVE}; y[i] = s;", WAVE,
        "cospi(i * j % 256 / 128.f)", data="numpy.round(9000 * numpy.cos(numpy.arange(256) / 16 * numpy.pi), 0, "
                                           "numpy.empty(256, 'f4'))"),
    "sum_that_drifts_is_compensated": Case("close", "float c = 0; " + SUM % "0.1f", "s += 0.1f;", KAHAN % "0.1f"),
    "compensation_is_dropped": Case("mismatch", "float s = 0, c = 0; for (int j = 0; j < 2048; ++j) "
                                    + KAHAN % "x[j] * x[i]" + " y[i] = s;", "c = (t - s) - v;", ""),
    "sum_that_cancels_is_reordered": Case("close", "y[i] = (x[i] + x[i + 1]) + x[i + 2];",
                                          "(x[i] + x[i + 1]) + x[i + 2]",
                                          "x[i] + (x[i + 1] + x[i + 2])", data=SIGNED),
    "literal_gets_its_suffix": Case("close", "y[i] = x[i] * 0.1 - x[i + 1] * 0.11;", "0.1 - x[i + 1] * 0.11",
                                    "0.1f - x[i + 1] * 0.11f"),
    "double_becomes_float": Case("mismatch", "double v = x[i]; y[i] = v / 3;", "double v", "float v", "double"),
    "small_error_everywhere": Case("mismatch", "y[i] = x[i] * 0.9999f;", "0.9999f", "0.999899f"),
    "ties_between_pixels": Case("close", "y[i] = 200 * (x[i] / (x[i] + x[i]));", "x[i] / (x[i] + x[i])",
                                "x[i] * (1 / (x[i] + x[i]))", "uchar"),
    "pixels_are_cut": Case("mismatch", "y[i] = rint(100 * x[i]);", "rint", "trunc", "uchar"),
    "stored_half_is_scaled": Case("mismatch", "vstore_half(x[i] * x[i], i, y);", "x[i] * x[i]", "x[i] * x[i] * 1.002f",
                                  "half"),
    "half_arithmetic": Case("close", "half a = x[i], b = x[i + 1]; y[i] = exp(a * b / (a + b));", "a * b / (a + b)",
                            "a * (b / (a + b))", "half"),
    "fixed_point": Case("close", "y[i] += (long)(x[i] / x[i + 1] * 0x1p32f);", "/ x[i + 1]", "* (1 / x[i + 1])",
                        "ulong"),
    "key_loses_low_bits": Case("mismatch", "y[i] = (ulong)as_uint(x[i]) << 20 | i;", " | i", "", "ulong"),
    "index_below_a_computed_float": Case("mismatch", "y[i] = (ulong)as_uint(x[i] * x[i]) << 32 | i;", "| i", "| i & ~1",
                                         "ulong"),
    "colour_in_a_float": Case("mismatch", "y[i] = (float2)(x[i] * x[i], as_float(0x40203000 + i));", "+ i", "+ (i ^ 1)",
                              "float2"),
    "colour_that_reads_as_nan": Case("mismatch", "y[i] = as_float(0xffe03000 | i);", "| i", "| i ^ 1"),
    "data_in_a_fourth_lane": Case("mismatch", "((global float4*)y)[i] = (float4)(x[i], 1, 2, i);", "2, i)", "2, 0)",
                                  "float3"),
    "data_in_padding": Case("mismatch", "y[i].value = x[i]; ((global char*)(y + i))[1] = 5;", "= 5", "= 6", "Padded"),
    "exact_result_is_rounded": Case("close", "y[i] = (i + 0.5f) * 41;", "* 41", "/ (1 / 41.f)"),
    "lane_that_zero_is_added_to": Case("mismatch",
                                       "y[i] = (float2)(x[i], as_float(0x40203001 + i)) + (float2)(x[0], 0);",
                                       "0x40203001", "0x40203002", "float2"),
    "count_in_a_float": Case("mismatch", "float n = 1 << 20; n += i; y[i] = n;", "n += i", "n += i + (i == 3)"),
    "lanes_effects_and_helpers": Case(
        "close", "int n = i; y[i] = 1; y[next(&n)].zx *= turned((float2)(x[i], 3), x[i + 1]); y[i].w -= n * x[i] / 3;"
        "y[i].y += dot(normalize(vload3(i, x)), cross(vload3(i + 1, x), mix(vload3(i, x), (float3)1, 0.3f)));",
        "n * x[i] / 3", "n * (x[i] / 3)", "float4"),
    "approximation_becomes_precise": Case("close", "y[i] = native_rsqrt(x[i]) + half_exp(x[i]);", "native_rsqrt",
                                          "rsqrt"),
    "approximation_is_brought_in": Case("mismatch", "y[i] = rsqrt(x[i]);", "rsqrt", "native_rsqrt"),
    "fault_beside_an_approximation": Case("mismatch", "y[i] = native_rsqrt(x[i]) * 0.7f;", "0.7f", "0.70002f"),
    "chaos": Case("unverified", "float v = x[i] / 3; for (int j = 0; j < 99; ++j) v = 3.9f * v * (1 - v); y[i] = v;",
                  "3.9f * v * (1 - v)", "3.9f * (v - v * v)"),
    "order_of_a_counter": Case("unverified", "if (!i) for (int j = 0; j < 99; ++j) y[1 + atomic_inc(y)] = j;", "= j",
                               "= 98 - j", "int"),
    "fault_beside_a_counter": Case("mismatch", "if (!i) for (int j = 0; j < 99; ++j) y[1 + atomic_inc(y)] = j;", "= j",
                                   "= 99 - j", "int"),
}


def source(cases, is_edited):
    return HEAD + "".join(
        f"kernel void {name}(global const float* x, global {case.output}* y) {{\n  int i = get_global_id(0);\n  "
        + (case.body.replace(case.old, case.new) if is_edited else case.body) + "\n}\n" for name, case in cases.items())


def script(cases):
    return "".join(f"\nkept = [upload({case.data}), upload(bytes(16 * {ITEMS}))]\n"
                   f"program.{name}(queue, ({ITEMS},), (64,), *kept).wait()" for name, case in cases.items())
