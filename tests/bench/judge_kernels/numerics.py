"""Finance, linear algebra, stencils and differential equations."""
import numpy as np

from .kernel import Kernel, normal, uniform, zeros

KERNELS = [
    Kernel("black_scholes", """
float cdf(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }
__kernel void black_scholes(__global const float *spot, __global const float *years, __global float *call,
                            float strike, float rate, float vol) {
    int i = get_global_id(0);
    float s = spot[i], t = years[i], spread = vol * sqrt(t);
    float d1 = (log(s / strike) + (rate + 0.5f * vol * vol) * t) / spread;
    call[i] = s * cdf(d1) - strike * exp(-rate * t) * cdf(d1 - spread);
}""", (4096,), lambda r: [uniform(r, 60, 150, 4096), uniform(r, 0.1, 3, 4096), zeros(4096),
                          np.float32(100), np.float32(0.03), np.float32(0.27)],
           right=[("vol * sqrt(t)", "sqrt(vol * vol * t)"), ("strike * exp(-rate * t)", "strike / exp(rate * t)"),
                  ("(rate + 0.5f * vol * vol) * t) / spread", "rate * t) / spread + 0.5f * spread")],
           wrong=[("d1 - spread", "d1 + spread"), ("M_SQRT1_2_F", "0.707f"),
                  ("exp(-rate * t)", "(1.0f - rate * t + 0.5f * rate * rate * t * t)")]),

    Kernel("asian_paths", """
__kernel void asian_paths(__global const float *shock, __global float *payoff, float rate, float vol, float dt) {
    int i = get_global_id(0);
    float s = 100.0f, sum = 0.0f, drift = (rate - 0.5f * vol * vol) * dt;
    for (int k = 0; k < 63; k++) {
        s *= exp(drift + vol * sqrt(dt) * shock[k * 1024 + i]);
        sum += s;
    }
    payoff[i] = fmax(sum / 63.0f - 98.0f, 0.0f);
}""", (1024,), lambda r: [normal(r, 64512), zeros(1024), np.float32(0.04), np.float32(0.3), np.float32(1 / 252)],
           right=[("s *= exp(", "s += s * expm1("), ("float s = 100.0f,", "double s = 100.0; float"),
                  ("sum / 63.0f - 98.0f", "(sum - 63.0f * 98.0f) / 63.0f")],
           wrong=[("sqrt(dt)", "dt"), ("sum / 63.0f", "sum * 0.015875f"),
                  ("(rate - 0.5f", "(log1p(rate) - 0.5f")]),

    Kernel("bond_yield", """
__kernel void bond_yield(__global const double *price, __global const double *coupon, __global double *yield) {
    int i = get_global_id(0);
    double y = 0.05;
    for (int n = 0; n < 8; n++) {
        double value = 0.0, slope = 0.0, discount = 1.0;
        for (int k = 1; k <= 20; k++) {
            double flow = coupon[i] + (k == 20 ? 100.0 : 0.0);
            discount /= 1.0 + y;
            value += flow * discount;
            slope += k * flow * discount;
        }
        y += (value - price[i]) * (1.0 + y) / slope;
    }
    yield[i] = y;
}""", (1024,), lambda r: [uniform(r, 80, 115, 1024, np.float64), uniform(r, 2, 7, 1024, np.float64),
                          zeros(1024, np.float64)],
           right=[("discount /= 1.0 + y", "discount *= 1.0 / (1.0 + y)"),
                  ("value += flow * discount", "value += coupon[i] * discount; if (k == 20) value += 100.0 * discount"),
                  ("discount /= 1.0 + y", "discount = pown(1.0 + y, -k)")],
           wrong=[("k <= 20", "k < 20"), ("n < 8", "n < 3"), ("- price[i]", "- (float)price[i]")]),

    Kernel("tiled_gemm", """
__kernel void tiled_gemm(__global const float *a, __global const float *b, __global float *c, float alpha, float beta) {
    __local float ta[8][8], tb[8][8];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < 256; t += 8) {
        ta[y][x] = a[row * 256 + t + x];
        tb[y][x] = b[(t + y) * 64 + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++) sum += ta[y][k] * tb[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * 64 + col] = alpha * sum + beta * c[row * 64 + col];
}""", (64, 64), lambda r: [normal(r, 16384), normal(r, 16384), normal(r, 4096), np.float32(0.7), np.float32(1e-3)],
           group=(8, 8),
           right=[("for (int k = 0; k < 8; k++) sum += ta[y][k] * tb[k][x];",
                   "float part = 0.0f; for (int k = 0; k < 8; k++) part += ta[y][k] * tb[k][x]; sum += part;"),
                  ("int t = 0; t < 256; t += 8", "int t = 248; t >= 0; t -= 8"), ("float sum", "double sum")],
           wrong=[("tb[k][x]", "tb[x][k]"), (" + beta * c[row * 64 + col]", ""),
                  ("= b[(t + y) * 64 + col]", "= b[min((t + y) * 64 + col, 16382)]")]),

    Kernel("tridiagonal", """
__kernel void tridiagonal(__global const float *rhs, __global float *out, float r) {
    int g = get_global_id(0);
    float c[48], d[48], lastc = 0.0f, lastd = 0.0f, x = 0.0f;
    for (int i = 0; i < 48; i++) {
        float pivot = 1.0f + 2.0f * r + r * lastc;
        lastc = c[i] = -r / pivot;
        lastd = d[i] = (rhs[i * 128 + g] + r * lastd) / pivot;
    }
    for (int j = 47; j >= 0; j--) out[j * 128 + g] = x = d[j] - c[j] * x;
}""", (128,), lambda r: [normal(r, 6144), zeros(6144), np.float32(11.3)],
           right=[("r * lastd) / pivot", "r * lastd) * (1.0f / pivot)"), ("float c[48]", "double c[48]"),
                  ("1.0f + 2.0f * r + r * lastc", "fma(r, 2.0f + lastc, 1.0f)")],
           wrong=[("d[j] - c[j]", "d[j] + c[j]"), ("j >= 0", "j > 0"), ("= 1.0f + 2.0f", "= 1.001f + 2.0f")]),

    # A smooth field on a large offset: the stencil cancels most of its digits.
    Kernel("heat_step", """
#define AT(i, j) u[clamp(j, 0, 95) * 96 + clamp(i, 0, 95)]
__kernel void heat_step(__global const float *u, __global float *next, float k) {
    int x = get_global_id(0), y = get_global_id(1);
    float c = AT(x, y), w = AT(x - 1, y), e = AT(x + 1, y), s = AT(x, y - 1), n = AT(x, y + 1);
    float curvature = w + e + s + n - 4.0f * c;
    next[y * 96 + x] = c + k * curvature - 2e-4f * (c - 285.0f);
}""", (96, 96), lambda r: [np.float32(293 + 8 * np.outer(np.sin(np.arange(96) / 9), np.cos(np.arange(96) / 7))).ravel()
                           + normal(r, 9216, 0, 0.05), zeros(9216), np.float32(0.21)],
           right=[("w + e + s + n - 4.0f * c", "(w - c) + (e - c) + (s - c) + (n - c)"),
                  ("w + e + s + n", "(w + e) + (s + n)"),
                  ("c + k * curvature - 2e-4f * (c - 285.0f)", "c + (k * curvature - 2e-4f * (c - 285.0f))")],
           wrong=[("AT(x + 1, y)", "AT(x, y)"), (" - 2e-4f * (c - 285.0f)", ""),
                  ("clamp(i, 0, 95)", "clamp(i, 0, j == 95 ? 94 : 95)")]),

    Kernel("lattice_collide", """
__constant float CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__kernel void lattice_collide(__global float *f, float tau) {
    int i = get_global_id(0);
    float rho = 0.0f;
    float2 u = 0.0f;
    for (int k = 0; k < 9; k++) { rho += f[k * 2048 + i]; u += f[k * 2048 + i] * (float2)(CX[k], CY[k]); }
    u /= rho;
    for (int q = 0; q < 9; q++) {
        float w = q == 0 ? 4.0f / 9.0f : q < 5 ? 1.0f / 9.0f : 1.0f / 36.0f, cu = CX[q] * u.x + CY[q] * u.y;
        float rest = w * rho * (1.0f + 3.0f * cu + 4.5f * cu * cu - 1.5f * dot(u, u));
        f[q * 2048 + i] += (rest - f[q * 2048 + i]) / tau;
    }
}""", (2048,), lambda r: [np.float32([16, 4, 4, 4, 4, 1, 1, 1, 1]).repeat(2048) * normal(r, 18432, 1 / 36, 1e-3),
                          np.float32(0.62)],
           right=[("/ tau", "* (1.0f / tau)"), ("3.0f * cu + 4.5f * cu * cu", "cu * (3.0f + 4.5f * cu)"),
                  ("int k = 0; k < 9; k++", "int k = 8; k >= 0; k--")],
           wrong=[("q < 5", "q < 4"), (" - 1.5f * dot(u, u)", ""), ("1.0f / 36.0f", "0.02778f")]),

    Kernel("lorenz", """
float3 flow(float3 p) {
    return (float3)(10.0f * (p.y - p.x), p.x * (28.0f - p.z) - p.y, p.x * p.y - 8.0f / 3.0f * p.z);
}
__kernel void lorenz(__global float4 *state, float h) {
    float3 p = state[get_global_id(0)].xyz;
    for (int n = 0; n < 150; n++) {
        float3 a = flow(p), b = flow(p + 0.5f * h * a), c = flow(p + 0.5f * h * b), d = flow(p + h * c);
        p += h / 6.0f * (a + 2.0f * b + 2.0f * c + d);
    }
    state[get_global_id(0)].xyz = p;
}""", (512,), lambda r: [normal(r, 2048, 5, 4), np.float32(0.01)],
           right=[("a + 2.0f * b + 2.0f * c + d", "(a + d) + 2.0f * (b + c)"),
                  ("p.x * (28.0f - p.z) - p.y", "28.0f * p.x - p.y - p.x * p.z"),
                  ("8.0f / 3.0f * p.z", "8.0f * p.z / 3.0f")],
           wrong=[("p.x * p.y -", "p.x * p.x -"), ("8.0f / 3.0f", "2.667f"), ("p + h * c", "p + h * b")]),

    # Twice the precision of a float, so an error of one float rounding is a bug here.
    Kernel("compensated_dot", """
#pragma OPENCL FP_CONTRACT OFF
__kernel void compensated_dot(__global const float *a, __global const float *b, __global double *out) {
    int g = get_global_id(0);
    float high = 0.0f, low = 0.0f;
    for (int k = 0; k < 200; k++) {
        float x = a[k * 256 + g], y = b[k * 256 + g], p = x * y, s = high + p, v = s - high;
        low += ((high - (s - v)) + (p - v)) + fma(x, y, -p);
        high = s;
    }
    out[g] = (double)high + low;
}""", (256,), lambda r: [normal(r, 51200), normal(r, 51200), zeros(256, np.float64)],
           right=[("int k = 0; k < 200; k++", "int k = 199; k >= 0; k--"),
                  ("float high = 0.0f, low", "float high = 0.0f; double low"),
                  (" + fma(x, y, -p)", "; low += fma(x, y, -p)")],
           wrong=[("k < 200", "k < 199"), (" + fma(x, y, -p)", ""), ("high + low", "high")]),

    Kernel("kepler", """
__kernel void kepler(__global const float *anomaly, __global const float *eccentricity, __global float2 *place) {
    int i = get_global_id(0);
    float m = anomaly[i], e = eccentricity[i], x = m + e * sin(m);
    for (int n = 0; n < 20; n++) {
        float step = (x - e * sin(x) - m) / (1.0f - e * cos(x));
        x -= step;
        if (fabs(step) < 1e-5f) break;
    }
    place[i] = (float2)(cos(x) - e, sqrt(1.0f - e * e) * sin(x));
}""", (2048,), lambda r: [uniform(r, -3.1, 3.1, 2048), uniform(r, 0, 0.85, 2048), zeros(4096)],
           right=[("x - e * sin(x) - m", "(x - m) - e * sin(x)"), ("1.0f - e * e", "(1.0f - e) * (1.0f + e)"),
                  ("/ (1.0f - e * cos(x))", "* (1.0f / (1.0f - e * cos(x)))")],
           wrong=[("cos(x) - e", "cos(x) + e"), ("1e-5f", "2e-2f"), ("n < 20", "n < 2")]),

    Kernel("prefix_sum", """
__kernel void prefix_sum(__global const float *rate, __global float *volume, float seconds) {
    __local float s[128];
    int t = get_local_id(0);
    s[t] = rate[get_global_id(0)] * seconds / 3600.0f;
    for (int d = 1; d < 128; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float left = t >= d ? s[t - d] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        s[t] += left;
    }
    volume[get_global_id(0)] = s[t];
}""", (4096,), lambda r: [np.exp(normal(r, 4096, 0, 3)), zeros(4096), np.float32(7)], group=(128,),
           right=[("__local float", "__local double"), ("* seconds / 3600.0f", "* (seconds / 3600.0f)"),
                  ("int d = 1; d < 128; d *= 2", "int d = 64; d > 0; d /= 2")],
           wrong=[("d < 128", "d < 64"), ("/ 3600.0f", "* 2.778e-4f"), ("t >= d", "t >= d + (d == 64)")]),
]
