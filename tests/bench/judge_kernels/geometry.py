"""Ray tracing, geometry and fractals."""
import numpy as np

from .kernel import Kernel, normal, uniform, whole, zeros


def tagged(rng, count):
    """Points whose fourth lane holds the bits of an index."""
    points = normal(rng, (count, 4))
    points[:, 3] = rng.permutation(count).astype(np.int32).view(np.float32)
    return points.ravel()


KERNELS = [
    Kernel("ray_spheres", """
__kernel void ray_spheres(__global const float4 *spheres, __global float *depth, __global int *hit) {
    int x = get_global_id(0), y = get_global_id(1), which = -1;
    float3 d = normalize((float3)((x + 0.5f) / 48.0f - 1.0f, (y + 0.5f) / 48.0f - 1.0f, 1.5f));
    float nearest = 100.0f;
    for (int s = 0; s < 12; s++) {
        float3 c = spheres[s].xyz + (float3)(0.0f, 0.0f, 5.0f);
        float radius = 0.5f + 0.2f * fabs(spheres[s].w), b = dot(c, d);
        float disc = b * b - dot(c, c) + radius * radius;
        if (disc < 0.0f) continue;
        float t = b - sqrt(disc);
        if (t > 0.0f && t < nearest) { nearest = t; which = s; }
    }
    depth[y * 96 + x] = nearest;
    hit[y * 96 + x] = which;
}""", (96, 96), lambda r: [uniform(r, -2, 2, 48), zeros(9216), zeros(9216, np.int32)],
           right=[("b * b - dot(c, c) + radius * radius", "radius * radius - dot(c - b * d, c - b * d)"),
                  ("(x + 0.5f) / 48.0f - 1.0f", "(x - 47.5f) * (1.0f / 48.0f)"),
                  ("b - sqrt(disc)", "(dot(c, c) - radius * radius) / (b + sqrt(disc))")],
           wrong=[("b - sqrt", "b + sqrt"), ("disc < 0.0f", "disc < 0.005f"), ("1.5f", "1.5005f")]),

    Kernel("triangle_normals", """
__kernel void triangle_normals(__global const float4 *v, __global float4 *out) {
    int i = get_global_id(0);
    float3 a = v[3 * i].xyz, b = v[3 * i + 1].xyz, c = v[3 * i + 2].xyz;
    float3 n = cross(b - a, c - a);
    float size = sqrt(n.x * n.x + n.y * n.y + n.z * n.z);
    out[i] = (float4)(n / size, 0.5f * size);
}""", (2048,), lambda r: [normal(r, 24576), zeros(8192)],
           right=[("n / size", "n * (1.0f / size)"), ("cross(b - a, c - a)", "cross(c - b, a - b)"),
                  ("sqrt(n.x * n.x + n.y * n.y + n.z * n.z)", "hypot(n.x, hypot(n.y, n.z))")],
           wrong=[("b - a, c - a", "c - a, b - a"), ("n / size", "n / (size + 1e-5f)"),
                  ("0.5f * size", "0.4999f * size")]),

    Kernel("rotate_tagged", """
__kernel void rotate_tagged(__global const float4 *in, __global const float4 *turn, __global float4 *out) {
    int i = get_global_id(0);
    float4 p = in[i], q = normalize(turn[i / 64]);
    float3 t = 2.0f * cross(q.xyz, p.xyz);
    float3 moved = p.xyz + q.w * t + cross(q.xyz, t);
    out[i] = (float4)(moved, p.w);
}""", (4096,), lambda r: [tagged(r, 4096), normal(r, 256), zeros(16384)],
           right=[("p.xyz + q.w * t + cross(q.xyz, t)", "p.xyz + (q.w * t + cross(q.xyz, t))"),
                  ("normalize(turn[i / 64])",
                   "turn[i / 64] / hypot(length(turn[i / 64].lo), length(turn[i / 64].hi))"),
                  ("p.xyz + q.w * t + cross(q.xyz, t)",
                   "(q.w * q.w - dot(q.xyz, q.xyz)) * p.xyz + 2.0f * dot(q.xyz, p.xyz) * q.xyz + q.w * t")],
           wrong=[("+ q.w * t", "- q.w * t"), ("moved, p.w", "moved, 0.0f"),
                  ("moved, p.w", "moved, as_float(as_int(p.w) & ~1)")]),

    Kernel("mandelbrot", """
__kernel void mandelbrot(__global int *counts, float left, float top, float width) {
    int i = get_global_id(0), j = get_global_id(1), n = 0;
    float cx = left + width * i / 120.0f, cy = top + width * j / 120.0f, x = 0.0f, y = 0.0f;
    for (; n < 100 && x * x + y * y <= 4.0f; n++) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
    }
    counts[j * 120 + i] = n;
}""", (120, 120), lambda r: [zeros(14400, np.int32), uniform(r, -0.9, -0.85, 1)[0], np.float32(0.05), np.float32(0.3)],
           right=[("x * x - y * y + cx", "(x - y) * (x + y) + cx"),
                  ("x * x - y * y + cx", "fma(x, x, fma(-y, y, cx))"), ("float cx", "double cx")],
           wrong=[("2.0f * x * y", "2.0f * next * y"), ("n < 100", "n < 99"), ("<= 4.0f", "<= 3.99f")]),

    Kernel("ggx_shading", """
__kernel void ggx_shading(__global const float4 *angles, __global float *out) {
    float4 s = angles[get_global_id(0)];
    float a2 = s.w * s.w * s.w * s.w, e = s.x * s.x * (a2 - 1.0f) + 1.0f;
    float d = a2 / (M_PI_F * e * e);
    float f = 0.04f + 0.96f * pow(1.0f - s.y, 5.0f);
    float k = (s.w + 1.0f) * (s.w + 1.0f) / 8.0f;
    out[get_global_id(0)] = native_divide(d * f * s.z, s.z * (1.0f - k) + k + 1e-4f);
}""", (4096,), lambda r: [uniform(r, 0.1, 0.99, 16384), zeros(4096)], options="-cl-fast-relaxed-math",
           right=[("pow(1.0f - s.y, 5.0f)", "(1.0f - s.y) * (1.0f - s.y) * (1.0f - s.y) * (1.0f - s.y) * (1.0f - s.y)"),
                  ("s.x * s.x * (a2 - 1.0f) + 1.0f", "(1.0f - s.x) * (1.0f + s.x) + s.x * s.x * a2"),
                  ("s.z * (1.0f - k) + k", "mix(s.z, 1.0f, k)")],
           wrong=[("5.0f", "4.0f"), (" + 1e-4f", ""), ("M_PI_F", "3.1415f")]),

    Kernel("haversine", """
__kernel void haversine(__global const double2 *from, __global const double2 *to, __global double *km) {
    int i = get_global_id(0);
    double2 a = from[i] * M_PI / 180.0, b = to[i] * M_PI / 180.0, s = sin(0.5 * (b - a));
    double h = s.x * s.x + cos(a.x) * cos(b.x) * s.y * s.y;
    km[i] = 2.0 * 6371.0088 * asin(sqrt(h));
}""", (2048,), lambda r: [uniform(r, -70, 70, 4096, np.float64), uniform(r, -70, 70, 4096, np.float64),
                          zeros(2048, np.float64)],
           right=[("asin(sqrt(h))", "atan2(sqrt(h), sqrt(1.0 - h))"), ("from[i] * M_PI / 180.0", "radians(from[i])"),
                  ("* s.y * s.y", "* (s.y * s.y)")],
           wrong=[("cos(b.x)", "cos(b.y)"), ("6371.0088", "6371.0"), ("to[i] * M_PI", "to[i] * (double)M_PI_F")]),

    Kernel("depth_keys", """
__kernel void depth_keys(__global const float4 *centres, __global const float4 *view, __global uint *keys) {
    uint i = get_global_id(0);
    float4 p = centres[i], v = view[0];
    float depth = (p.x * v.x + p.y * v.y + p.z * v.z + v.w) / 7.0f;
    keys[i] = (as_uint(depth) & 0xffffff00u) | (i & 255u);
}""", (16384,), lambda r: [uniform(r, 1, 20, 65536), uniform(r, 0.3, 0.8, 4), zeros(16384, np.uint32)],
           right=[("p.x * v.x + p.y * v.y + p.z * v.z + v.w", "fma(p.x, v.x, fma(p.y, v.y, fma(p.z, v.z, v.w)))"),
                  ("/ 7.0f", "* (1.0f / 7.0f)"), ("p.x * v.x + p.y * v.y + p.z * v.z", "dot(p.zyx, v.zyx)")],
           wrong=[("p.z * v.z", "p.w * v.z"), ("i & 255u", "i & 254u"), ("0xffffff00u", "0xfffffe00u")]),

    Kernel("march_torus", """
float field(float3 p) {
    float ring = sqrt(p.x * p.x + p.y * p.y) - 1.0f;
    return fmin(sqrt(ring * ring + p.z * p.z) - 0.35f, 1.0f - p.z);
}
__kernel void march_torus(__global float *depth, float away) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 d = normalize((float3)(x - 30.3f, y - 33.1f, 60.0f)), eye = (float3)(0.1f, 0.2f, -away);
    float t = 0.0f;
    for (int n = 0; n < 48; n++) {
        float gap = field(eye + t * d);
        t += gap;
        if (gap < 1e-3f) break;
    }
    depth[y * 64 + x] = t;
}""", (64, 64), lambda r: [zeros(4096), uniform(r, 2.8, 3.2, 1)[0]],
           right=[("sqrt(p.x * p.x + p.y * p.y)", "hypot(p.y, p.x)"),
                  ("normalize((float3)(x - 30.3f, y - 33.1f, 60.0f))",
                   "normalize((float3)(x - 30.3f, y - 33.1f, 60.0f) / 60.0f)"),
                  ("sqrt(ring * ring + p.z * p.z)", "sqrt(fma(p.z, p.z, ring * ring))")],
           wrong=[("fmin(", "fmax("), ("0.35f", "0.3501f"),
                  ("t += gap;\n        if (gap < 1e-3f) break;", "if (gap < 1e-3f) break;\n        t += gap;")]),

    # Whole-number coordinates keep the sums exact, so only the last divisions round.
    Kernel("polygon_centroid", """
__kernel void polygon_centroid(__global const float2 *v, __global float4 *out) {
    int g = get_global_id(0);
    float twice = 0.0f;
    float2 moment = 0.0f;
    for (int k = 0; k < 4; k++) {
        float2 a = v[g * 4 + k], b = v[g * 4 + (k + 1) % 4];
        float c = a.x * b.y - b.x * a.y;
        twice += c;
        moment += (a + b) * c;
    }
    out[g] = (float4)(moment / (3.0f * twice), 0.5f * twice, 1.0f);
}""", (1024,), lambda r: [whole(r, 0, 30, 8192, np.float32) + np.tile(np.float32([0, 0, 60, 0, 60, 60, 0, 60]), 1024),
                          zeros(4096)],
           right=[("moment / (3.0f * twice)", "moment * (1.0f / (3.0f * twice))"),
                  ("moment / (3.0f * twice)", "moment / twice / 3.0f"),
                  ("moment / (3.0f * twice)", "moment * (1.0f / 3.0f) / twice")],
           wrong=[("k < 4", "k < 3"), ("0.5f * twice", "(float)((int)twice / 2)"),
                  ("moment / (3.0f * twice)", "moment * 0.33333f / twice")]),

    Kernel("octahedral_pack", """
__kernel void octahedral_pack(__global const float4 *normals, __global float *packed) {
    int i = get_global_id(0);
    float4 n = normals[i];
    float2 p = n.xy / (fabs(n.x) + fabs(n.y) + fabs(n.z));
    if (n.z < 0.0f) p = copysign(1.0f - fabs(p.yx), p);
    uint2 code = convert_uint2_rte((0.5f * p + 0.5f) * 32767.0f);
    packed[i] = as_float(code.y << 15 | code.x);
}""", (16384,), lambda r: [normal(r, 65536), zeros(16384)],
           right=[("n.xy / (fabs(n.x) + fabs(n.y) + fabs(n.z))", "n.xy * (1.0f / (fabs(n.x) + fabs(n.y) + fabs(n.z)))"),
                  ("(0.5f * p + 0.5f) * 32767.0f", "16383.5f * p + 16383.5f"),
                  ("fabs(n.x) + fabs(n.y) + fabs(n.z)", "fabs(n.z) + fabs(n.y) + fabs(n.x)")],
           wrong=[("p.yx", "p.xy"), ("_rte", "_rtz"), ("| code.x", "| (code.x & ~3u)")]),

    Kernel("bezier_length", """
__kernel void bezier_length(__global const float2 *control, __global float *out) {
    __global const float2 *p = control + 4 * get_global_id(0);
    float2 a = p[1] - p[0], b = p[2] - p[1], c = p[3] - p[2];
    float sum = 0.0f;
    for (int k = 0; k <= 30; k++) {
        float t = k / 30.0f, u = 1.0f - t;
        float2 d = u * u * a + 2.0f * u * t * b + t * t * c;
        sum += (k == 0 || k == 30 ? 1.0f : k & 1 ? 4.0f : 2.0f) * native_sqrt(dot(d, d));
    }
    out[get_global_id(0)] = sum / 30.0f;
}""", (1024,), lambda r: [uniform(r, 0, 800, 8192), zeros(1024)],
           right=[("u * u * a + 2.0f * u * t * b + t * t * c", "mix(mix(a, b, t), mix(b, c, t), t)"),
                  ("native_sqrt(dot(d, d))", "hypot(d.x, d.y)"), ("k / 30.0f", "k * (1.0f / 30.0f)")],
           wrong=[("4.0f : 2.0f", "2.0f : 2.0f"), ("k <= 30", "k < 30"), ("k / 30.0f", "k * 0.03333f")]),
]
