"""Signal processing, audio and video."""
import numpy as np

from .kernel import Kernel, normal, uniform, whole, zeros

KERNELS = [
    Kernel("fft256", """
float2 cmul(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
__kernel void fft256(__global const float2 *in, __global float2 *out) {
    __local float2 s[256];
    int t = get_local_id(0), base = get_group_id(0) * 256;
    float2 a = in[base + t], b = in[base + t + 128];
    for (int p = 1; p < 256; p *= 2) {
        int k = t & (p - 1), j = 2 * t - k;
        float angle = -M_PI_F * k / p;
        b = cmul(b, (float2)(cos(angle), sin(angle)));
        s[j] = a + b;
        s[j + p] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = s[t];
        b = s[t + 128];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + t] = a;
    out[base + t + 128] = b;
}""", (2048,), lambda r: [normal(r, 8192), zeros(8192)], group=(128,),
           right=[("cos(angle), sin(angle)", "cospi((float)k / p), -sinpi((float)k / p)"),
                  ("a.x * b.x - a.y * b.y", "fma(-a.y, b.y, a.x * b.x)"),
                  ("a.x * b.y + a.y * b.x", "(float)((double)a.x * b.y + (double)a.y * b.x)")],
           wrong=[("-M_PI_F", "M_PI_F"), ("M_PI_F", "3.1415f"),
                  ("128] = b;", "128] = t == 0 ? (float2)(b.x, 0.0f) : b;")]),

    Kernel("fir_lowpass", """
__kernel void fir_lowpass(__global const float *x, __global const float *h, __global float *y, int taps) {
    int i = get_global_id(0);
    float sum = 0.0f;
    for (int k = 0; k < taps; k++) {
        float v = i - k >= 0 ? x[i - k] : 0.0f;
        sum += h[k] * v;
    }
    y[i] = sum;
}""", (8192,), lambda r: [normal(r, 8192), np.float32(0.23 * np.sinc(0.23 * np.arange(-31, 32)) * np.hamming(63)),
                          zeros(8192), np.int32(63)],
           right=[("int k = 0; k < taps; k++", "int k = taps - 1; k >= 0; k--"),
                  ("float sum", "double sum"),
                  ("int k = 0; k < taps; k++", "int m = 0, k = 0; m < taps; m++, k = 2 * m % taps")],
           wrong=[("sum += h", "sum -= h"), ("k < taps", "k < taps - 1"), ("i - k >= 0", "i - k > 0")]),

    Kernel("biquad", """
__kernel void biquad(__global const float *in, __global float *out, float w, float q) {
    int c = get_global_id(0);
    float alpha = sin(w) / (2.0f * q), a0 = 1.0f + alpha;
    float b0 = alpha / a0, a1 = -2.0f * cos(w) / a0, a2 = (1.0f - alpha) / a0;
    float x1 = 0.0f, x2 = 0.0f, y1 = 0.0f, y2 = 0.0f;
    for (int n = 0; n < 512; n++) {
        float x = in[n * 32 + c];
        float y = b0 * (x - x2) - a1 * y1 - a2 * y2;
        x2 = x1; x1 = x; y2 = y1; y1 = y;
        out[n * 32 + c] = y;
    }
}""", (32,), lambda r: [uniform(r, -1, 1, 16384), zeros(16384), np.float32(0.131), np.float32(4.3)],
           right=[("b0 * (x - x2) - a1 * y1 - a2 * y2", "fma(b0, x - x2, -fma(a1, y1, a2 * y2))"),
                  ("b0 * (x - x2)", "b0 * x - b0 * x2"), ("float x1 = 0.0f", "double x1 = 0.0f")],
           wrong=[("x2 = x1; x1 = x;", "x1 = x; x2 = x1;"), ("cos(w)", "(1.0f - 0.5f * w * w)"),
                  ("n < 512", "n < 511")]),

    Kernel("spectrum_db", """
__kernel void spectrum_db(__global const float2 *bins, __global float *db, float gain) {
    int i = get_global_id(0);
    float2 z = bins[i];
    float power = (z.x * z.x + z.y * z.y) / gain;
    db[i] = 10.0f * log10(power + 1e-12f);
}""", (4096,), lambda r: [normal(r, 8192) * 10 ** uniform(r, -3, 2, 4096).repeat(2), zeros(4096), np.float32(3.7)],
           right=[("10.0f * log10(", "3.01029996f * log2("),
                  ("(z.x * z.x + z.y * z.y)", "pown(hypot(z.x, z.y), 2)"), ("/ gain", "* (1.0f / gain)")],
           wrong=[("10.0f *", "20.0f *"), (" + 1e-12f", ""), ("10.0f * log10(", "4.343f * log(")]),

    Kernel("mix_to_pcm", """
__kernel void mix_to_pcm(__global const float *a, __global const float *b, __global short *pcm, float fade) {
    int i = get_global_id(0);
    float v = a[i] * (1.0f - fade) + b[i] * fade;
    v = v / sqrt(1.0f + v * v);
    pcm[i] = convert_short_sat_rte(v * 32767.0f);
}""", (32768,), lambda r: [normal(r, 32768), normal(r, 32768), zeros(32768, np.int16), np.float32(0.37)],
           right=[("a[i] * (1.0f - fade) + b[i] * fade", "mix(a[i], b[i], fade)"),
                  ("v / sqrt(", "v * rsqrt("), ("sqrt(1.0f + v * v)", "(float)sqrt(1.0 + (double)v * v)")],
           wrong=[("b[i] * fade", "a[i] * fade"), ("_sat_rte", "_sat"), ("32767.0f", "32768.0f")]),

    Kernel("fm_voice", """
__kernel void fm_voice(__global float *out, float pitch, float rate, float depth) {
    int i = get_global_id(0);
    float t = i / rate;
    float phase = 6.28318531f * pitch * t;
    float envelope = exp(-3.0f * t);
    out[i] = envelope * native_sin(phase + depth * native_sin(1.5f * phase));
}""", (8192,), lambda r: [zeros(8192), uniform(r, 200, 300, 1)[0], np.float32(44100), np.float32(1.7)],
           right=[("i / rate", "i * (1.0f / rate)"), ("exp(-3.0f * t)", "exp2(-4.32808512f * t)"),
                  ("6.28318531f * pitch * t", "6.28318531f * (pitch * t)")],
           wrong=[("phase + depth", "phase - depth"), ("6.28318531f", "6.283f"),
                  ("exp(-3.0f * t)", "pow(1.0f - 3.0f / 512, 512 * t)")]),

    Kernel("yuv_to_rgba", """
__kernel void yuv_to_rgba(__global const uchar *luma, __global const uchar2 *chroma, __global uchar4 *rgba) {
    int x = get_global_id(0), row = get_global_id(1);
    float y = (luma[row * 640 + x] - 16.0f) / 219.0f;
    float2 c = (convert_float2(chroma[row / 2 * 320 + x / 2]) - 128.0f) / 224.0f;
    float g = y - 0.187324f * c.x - 0.468124f * c.y;
    float4 colour = (float4)(y + 1.5748f * c.y, g, y + 1.8556f * c.x, 1.0f);
    rgba[row * 640 + x] = convert_uchar4_sat_rte(colour * 255.0f);
}""", (640, 480), lambda r: [whole(r, 16, 236, 307200, np.uint8), whole(r, 16, 241, 153600, np.uint8),
                             zeros(1228800, np.uint8)],
           right=[("/ 219.0f", "* (1.0f / 219.0f)"),
                  ("y - 0.187324f * c.x - 0.468124f * c.y", "y - dot(c, (float2)(0.187324f, 0.468124f))"),
                  ("- 128.0f) / 224.0f", "- 128.0f) * (1.0f / 224.0f)")],
           wrong=[("+ x / 2]", "+ x / 2].yx"), ("1.5748f", "1.575f"), ("_sat_rte", "_sat")]),

    Kernel("dct8", """
__kernel void dct8(__global const uchar *pixels, __global float *out) {
    int i = get_global_id(0), u = i & 7, v = i >> 3 & 7, base = i & ~63;
    float sum = 0.0f;
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            sum += (pixels[base + y * 8 + x] - 128) * cospi((2 * x + 1) * u / 16.0f) * cospi((2 * y + 1) * v / 16.0f);
    out[i] = 0.25f * sum * (u ? 1.0f : M_SQRT1_2_F) * (v ? 1.0f : M_SQRT1_2_F);
}""", (1024,), lambda r: [whole(r, 0, 256, 1024, np.uint8), zeros(1024)],
           right=[("int y = 0; y < 8; y++", "int y = 7; y >= 0; y--"), ("float sum", "double sum"),
                  ("(u ? 1.0f : M_SQRT1_2_F)", "1.0f / (u ? 1.0f : M_SQRT2_F)")],
           wrong=[("y * 8 + x", "x * 8 + y"), ("(v ? 1.0f : M_SQRT1_2_F)", "(v ? 1.0f : 0.707f)"),
                  ("- 128)", "- 127.5f)")]),

    Kernel("phase_histogram", """
__kernel void phase_histogram(__global const float2 *iq, __global int *counts, int bins) {
    float2 z = iq[get_global_id(0)];
    float turn = (atan2(z.y, z.x) + M_PI_F) / (2.0f * M_PI_F);
    int bin = (int)(turn * bins);
    atomic_inc(counts + clamp(bin, 0, bins - 1));
}""", (65536,), lambda r: [normal(r, 131072, 0.3), zeros(3600, np.int32), np.int32(3600)],
           right=[("(atan2(z.y, z.x) + M_PI_F) / (2.0f * M_PI_F)", "0.5f * atan2pi(z.y, z.x) + 0.5f"),
                  ("/ (2.0f * M_PI_F)", "* (0.5f * M_1_PI_F)"), ("turn * bins", "(double)turn * bins")],
           wrong=[("z.y, z.x", "z.x, z.y"), ("(2.0f * M_PI_F)", "6.283f"), ("0, bins - 1", "0, bins - 2")]),

    Kernel("resample_cubic", """
__kernel void resample_cubic(__global const float *in, __global float *out, int n, float from, float to) {
    int i = get_global_id(0);
    float at = i * from / to;
    int k = (int)at;
    float t = at - k;
    float a = in[max(k - 1, 0)], b = in[k], c = in[min(k + 1, n - 1)], d = in[min(k + 2, n - 1)];
    float p = c - a, q = 2.0f * a - 5.0f * b + 4.0f * c - d, s = 3.0f * (b - c) + d - a;
    out[i] = b + 0.5f * (p * t + q * t * t + s * t * t * t);
}""", (2048,), lambda r: [normal(r, 1882), zeros(2048), np.int32(1882), np.float32(44100), np.float32(48000)],
           right=[("(p * t + q * t * t + s * t * t * t)", "t * (p + t * (q + t * s))"),
                  ("i * from / to", "i * (from / to)"), ("3.0f * (b - c) + d - a", "fma(3.0f, b - c, d - a)")],
           wrong=[("p = c - a", "p = a - c"), ("max(k - 1, 0)", "max(k - 1, 1)"),
                  ("i * from / to", "i * 0.9187f")]),

    Kernel("blend_packed", """
__kernel void blend_packed(__global const float *over, __global const float *under, __global float *out, float fade) {
    int i = get_global_id(0);
    float4 a = convert_float4(as_uchar4(over[i])), b = convert_float4(as_uchar4(under[i]));
    float cover = a.w / 255.0f * fade;
    float4 c = a * cover + b * (1.0f - cover);
    uchar4 p = convert_uchar4_sat(c + 0.5f);
    p.w = 64;
    out[i] = as_float(p);
}""", (16384,), lambda r: [whole(r, 0, 127, 65536, np.uint8).view(np.float32),
                           whole(r, 0, 127, 65536, np.uint8).view(np.float32), zeros(16384), np.float32(0.85)],
           right=[("a * cover + b * (1.0f - cover)", "mix(b, a, cover)"),
                  ("a.w / 255.0f * fade", "a.w * (fade / 255.0f)"),
                  ("a * cover + b * (1.0f - cover)", "fma(a, (float4)cover, fma(-b, (float4)cover, b))")],
           wrong=[("a * cover + b *", "b * cover + a *"), ("p.w = 64;", "p.w = 64; p.x = (uchar)c.x;"),
                  ("255.0f", "256.0f")]),
]
