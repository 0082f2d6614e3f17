"""Machine learning and statistics."""
import numpy as np

from .kernel import Kernel, normal, uniform, whole, zeros

KERNELS = [
    Kernel("softmax", """
__kernel void softmax(__global const float *in, __global float *out, int n) {
    __global const float *x = in + get_global_id(0) * n;
    float top = x[0], sum = 0.0f;
    for (int j = 1; j < n; j++) top = fmax(top, x[j]);
    for (int k = 0; k < n; k++) sum += exp(x[k] - top);
    for (int j = 0; j < n; j++) out[get_global_id(0) * n + j] = exp(x[j] - top) / sum;
}""", (128,), lambda r: [normal(r, 12800, 0, 4), zeros(12800), np.int32(100)],
           right=[("/ sum", "* (1.0f / sum)"), ("exp(x[j] - top)", "exp2((x[j] - top) * M_LOG2E_F)"),
                  ("int k = 0; k < n; k++", "int k = n - 1; k >= 0; k--")],
           wrong=[("exp(x[k] - top)", "exp(x[k])"), ("exp(x[j] - top)", "exp2((x[j] - top) * 1.4426f)"),
                  ("sum += exp", "if (x[k] > top - 10.0f) sum += exp")]),

    Kernel("layer_norm", """
float total(__local float *s, float v) {
    int t = get_local_id(0);
    s[t] = v;
    for (int d = 32; d > 0; d /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < d) s[t] += s[t + d];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return s[0];
}
__kernel void layer_norm(__global const float4 *in, __global const float4 *gamma, __global float4 *out) {
    __local float first[64], second[64];
    float4 x = in[get_global_id(0)];
    x -= total(first, x.x + x.y + x.z + x.w) / 256.0f;
    float variance = total(second, dot(x, x)) / 256.0f;
    out[get_global_id(0)] = x / sqrt(variance + 1e-5f) * gamma[get_local_id(0)];
}""", (2048,), lambda r: [normal(r, 8192, 0.4, 0.6), normal(r, 256, 1, 0.2), zeros(8192)], group=(64,),
           right=[("x / sqrt(", "x * rsqrt("), ("x.x + x.y + x.z + x.w", "(x.x + x.z) + (x.y + x.w)"),
                  ("x / sqrt(variance + 1e-5f) * gamma[get_local_id(0)]",
                   "x * (gamma[get_local_id(0)] / sqrt(variance + 1e-5f))")],
           wrong=[("d = 32", "d = 16"), (" + 1e-5f", ""), ("x)) / 256.0f", "x)) / 255.0f")]),

    Kernel("attention", """
__kernel void attention(__global const float8 *q, __global const float8 *k, __global const float8 *v,
                        __global float8 *out) {
    int i = get_global_id(0);
    float top = -1e30f, sum = 0.0f;
    float8 acc = 0.0f;
    for (int j = 0; j <= i; j++) {
        float s = (dot(q[i].lo, k[j].lo) + dot(q[i].hi, k[j].hi)) / sqrt(8.0f);
        float next = fmax(top, s), keep = exp(top - next), w = exp(s - next);
        acc = acc * keep + w * v[j];
        sum = sum * keep + w;
        top = next;
    }
    out[i] = acc / sum;
}""", (192,), lambda r: [normal(r, 1536), normal(r, 1536), normal(r, 1536), zeros(1536)],
           right=[("int j = 0; j <= i; j++", "int j = i; j >= 0; j--"), ("/ sqrt(8.0f)", "* 0.353553391f"),
                  ("acc / sum", "acc * (1.0f / sum)")],
           wrong=[("acc * keep", "acc"), ("/ sqrt(8.0f)", "* 0.3535f"), ("j <= i", "j <= min(i, 190)")]),

    Kernel("gelu_half", """
__kernel void gelu_half(__global const half *in, __global const float *bias, __global half *out) {
    int i = get_global_id(0);
    float x = vload_half(i, in) + bias[i & 255];
    float u = 0.797884561f * (x + 0.044715f * x * x * x);
    vstore_half(0.5f * x * (1.0f + tanh(u)), i, out);
}""", (32768,), lambda r: [normal(r, 32768, dtype=np.float16), normal(r, 256, 0, 0.1), zeros(32768, np.float16)],
           right=[("0.5f * x * (1.0f + tanh(u))", "x / (1.0f + exp(-2.0f * u))"),
                  ("0.797884561f * (x + 0.044715f * x * x * x)", "x * fma(0.0356774081f, x * x, 0.797884561f)"),
                  ("(1.0f + tanh(u))", "(float)(1.0 + tanh((double)u))")],
           wrong=[("i & 255", "i & 127"), ("vstore_half(", "vstore_half_rtz("), ("0.797884561f", "0.798f")]),

    Kernel("quantise_blocks", """
__kernel void quantise_blocks(__global const float *in, __global char *codes, __global float *scales) {
    int b = get_global_id(0);
    float top = 0.0f;
    for (int j = 0; j < 32; j++) top = fmax(top, fabs(in[b * 32 + j]));
    float scale = top / 127.0f;
    scales[b] = scale;
    for (int k = 0; k < 32; k++) codes[b * 32 + k] = convert_char_sat_rte(in[b * 32 + k] / scale);
}""", (4096,), lambda r: [normal(r, 131072, dtype=np.float16).astype(np.float32), zeros(131072, np.int8), zeros(4096)],
           right=[("top / 127.0f", "top * (1.0f / 127.0f)"), ("/ scale", "* (127.0f / top)"),
                  ("/ scale", "* (1.0f / scale)")],
           wrong=[("fabs(in[b * 32 + j])", "in[b * 32 + j]"), ("_sat_rte", "_sat"),
                  ("top / 127.0f", "top * 0.007875f")]),

    # The update is small beside the weight that it changes.
    Kernel("adam", """
__kernel void adam(__global float *w, __global float *m, __global float *v, __global const float *grad, int step) {
    int i = get_global_id(0);
    float g = grad[i];
    m[i] = 0.9f * m[i] + 0.1f * g;
    v[i] = 0.999f * v[i] + 0.001f * g * g;
    float mean = m[i] / (1.0f - pown(0.9f, step)), square = v[i] / (1.0f - pown(0.999f, step));
    w[i] -= 1e-3f * (mean / (sqrt(square) + 1e-8f) + 0.01f * w[i]);
}""", (4096,), lambda r: [normal(r, 4096, 0, 0.05), normal(r, 4096, 0, 1e-4), uniform(r, 1e-9, 1e-7, 4096),
                          normal(r, 4096, 0, 3e-4), np.int32(900)],
           right=[("0.9f * m[i] + 0.1f * g", "mix(m[i], g, 0.1f)"), ("0.001f * g * g", "0.001f * (g * g)"),
                  ("mean / (sqrt(square) + 1e-8f)", "mean * (1.0f / (sqrt(square) + 1e-8f))")],
           wrong=[("w[i] -=", "w[i] +="), (" + 1e-8f", ""), ("0.999f, step", "0.999f, step - 1")]),

    Kernel("neighbour_keys", """
__kernel void neighbour_keys(__global const float4 *points, __global const float4 *query, __global ulong *keys) {
    uint i = get_global_id(0);
    float4 d = points[i] - query[0];
    float range = sqrt(d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w);
    keys[i] = (ulong)as_uint(range) << 32 | i;
}""", (4096,), lambda r: [normal(r, 16384), normal(r, 4), zeros(4096, np.uint64)],
           right=[("d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w", "dot(d.wzyx, d.wzyx)"),
                  ("sqrt(d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w)", "hypot(length(d.lo), length(d.hi))"),
                  ("float4 d = points[i] - query[0]",
                   "double4 d = convert_double4(points[i]) - convert_double4(query[0])")],
           wrong=[(" + d.w * d.w", ""), ("| i;", "| (i & ~1u);"), ("as_uint(range)", "(as_uint(range) & ~255u)")]),

    Kernel("nearest_centroid", """
__kernel void nearest_centroid(__global const float4 *points, __global const float4 *centres, __global float2 *out) {
    float4 p = points[get_global_id(0)];
    float best = MAXFLOAT;
    int which = 0;
    for (int c = 0; c < 48; c++) {
        float4 d = p - centres[c];
        float square = d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w;
        if (square < best) { best = square; which = c; }
    }
    out[get_global_id(0)] = (float2)(sqrt(best), as_float(which));
}""", (4096,), lambda r: [normal(r, 16384), normal(r, 192), zeros(8192)],
           right=[("d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w", "dot(d.lo, d.lo) + dot(d.hi, d.hi)"),
                  ("sqrt(best)", "hypot(length((p - centres[which]).even), length((p - centres[which]).odd))"),
                  ("sqrt(best)", "distance(p.wzyx, centres[which].wzyx)")],
           wrong=[("p - centres", "p + centres"), ("as_float(which)", "as_float(which & 31)"),
                  ("square < best", "square < best * 0.999f")]),

    # The mean is large beside the spread.
    Kernel("column_variance", """
__kernel void column_variance(__global const float *x, __global float2 *out, int n) {
    int c = get_global_id(0);
    float sum = 0.0f;
    for (int i = 0; i < n; i++) sum += x[i * 64 + c];
    float mean = sum / n;
    float squares = 0.0f;
    for (int j = 0; j < n; j++) { float d = x[j * 64 + c] - mean; squares += d * d; }
    out[c] = (float2)(mean, squares / (n - 1));
}""", (64,), lambda r: [normal(r, 192000, 1013, 6), zeros(128), np.int32(3000)],
           right=[("float sum", "double sum"), ("int j = 0; j < n; j++", "int j = n - 1; j >= 0; j--"),
                  ("for (int i = 0; i < n; i++) sum += x[i * 64 + c];",
                   "float lost = 0.0f; for (int i = 0; i < n; i++) "
                   "{ float y = x[i * 64 + c] - lost, t = sum + y; lost = t - sum - y; sum = t; }")],
           wrong=[("x[j * 64 + c]", "x[j + c]"), ("(n - 1)", "n"), ("int i = 0", "int i = 1")]),

    Kernel("int8_dense", """
__kernel void int8_dense(__global const char *w, __global const uchar *x, __global const float *scale,
                         __global float *y, float step) {
    int row = get_global_id(0), batch = get_global_id(1), acc = 0;
    for (int k = 0; k < 256; k++) acc += w[row * 256 + k] * (x[batch * 256 + k] - 128);
    float v = acc * scale[row] * step;
    y[batch * 128 + row] = v > 0.0f ? v : v / 6.0f;
}""", (128, 16), lambda r: [whole(r, -127, 128, 32768, np.int8), whole(r, 0, 256, 4096, np.uint8),
                            uniform(r, 1e-3, 4e-3, 128), zeros(2048), np.float32(0.0137)],
           right=[("acc * scale[row] * step", "acc * (scale[row] * step)"), ("v / 6.0f", "v * (1.0f / 6.0f)"),
                  ("acc * scale[row]", "(double)acc * scale[row]")],
           wrong=[("scale[row]", "scale[batch]"), ("v / 6.0f", "v * 0.16667f"), ("= acc *", "= (acc & ~1) *")]),

    Kernel("fixed_point_loss", """
__kernel void fixed_point_loss(__global const float *logit, __global const uchar *label, __global long *totals) {
    int g = get_global_id(0);
    long total = 0;
    for (int i = g * 64; i < g * 64 + 64; i++) {
        float z = label[i] ? logit[i] : -logit[i];
        float loss = (z < 0 ? -z : 0) + log1p(exp(-fabs(z)));
        total += convert_long_rte(loss * 0x1p32f);
    }
    totals[g] = total;
}""", (256,), lambda r: [normal(r, 16384, 0, 3), whole(r, 0, 2, 16384, np.uint8), zeros(256, np.int64)],
           right=[("exp(-fabs(z))", "exp2(-fabs(z) * M_LOG2E_F)"), ("float z", "double z"),
                  ("log1p(exp(-fabs(z)))", "2.0f * atanh(1.0f / (1.0f + 2.0f * exp(fabs(z))))")],
           wrong=[("z < 0 ? -z", "z > 0 ? z"), ("convert_long_rte(loss * 0x1p32f)", "(long)(loss * 0x1p14f) << 18"),
                  ("log1p(exp(-fabs(z)))", "(fabs(z) > 7.0f ? 0.0f : log1p(exp(-fabs(z))))")]),
]
