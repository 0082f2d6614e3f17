/* Moves the result of an operation by a random error. That is a hash of the value, the site and the seed, so equal
   work gives equal results. `spare` counts the low bits that the operation's own type lacks, where a wider one stands in. */
#if CLC_INLINES_NOISE
#define CLC_OPERATION CLC_INLINE
#else
#define CLC_OPERATION CLC_COLD
#endif

#define CLC_SITE uint4 clc, uint site, uint spare
/* The compiler cannot know it. */
#define CLC_ZERO (clc.w >> 16)
#define CLC_HERE clc, site, spare
/* The low bits of a site are its source. */
#define CLC_STRENGTH(site) ((clc.z >> ((site) & CLC_LAST_SOURCE) & 1) * clc.y)
#define CLC_MAY(site, freedom) (CLC_STRENGTH(site) != 0 && (clc.w & (freedom)) != 0)
#define CLC_FORCES(site) CLC_MAY(site, CLC_EXACT_TOO)

/* A read from these converts nothing. */
#define CLC_HOLDS_FLOATS(image)                                                                                        \
  (get_image_channel_data_type(image) == CLK_FLOAT || get_image_channel_data_type(image) == CLK_HALF_FLOAT)
#define CLC_PIXEL_STEP(type)                                                                                           \
  ((type) == CLK_UNORM_INT8 ? 1 / 255.f : (type) == CLK_SNORM_INT8 ? 1 / 127.f                                         \
   : (type) == CLK_UNORM_INT16 ? 1 / 65535.f : (type) == CLK_SNORM_INT16 ? 1 / 32767.f                                 \
   : (type) == CLK_UNORM_INT_101010 ? 1 / 1023.f : (type) == CLK_FLOAT || (type) == CLK_HALF_FLOAT ? 0                 \
   : 1 / 31.f)

/* T has lanes of type S; U and W are unsigned integers like them. Bits are tested as integers, since relaxed math and
   flushed denormals would change the answers. */
#define CLC_NOISE(T, S, U, W, DIGITS, EPSILON, LEAST, FLUSH)                                                           \
  CLC_INLINE U clc_size_##T(T x) { return as_##U(x) << 1 >> 1; }                                                       \
  /* It keeps the compiler from fusing or reordering.     */                                                           \
  CLC_INLINE T clc_opaque_##T(uint4 clc, T x) { return as_##T(as_##U(x) ^ (W)CLC_ZERO); }                              \
  /* From -1 to 1. */                                                                                                  \
  CLC_INLINE T clc_random_##T(uint4 clc, uint site, U key) {                                                           \
    key = (key + (W)(clc.x + site * 0x9e3779b9u)) * (W)CLC_MIX_##W;                                                    \
    key = (key ^ key >> 4 * sizeof(W)) * (W)CLC_MIX_##W;                                                               \
    return as_##T(key >> (8 * sizeof(W) - DIGITS) | as_##W((S)2)) - (S)3;                                              \
  }                                                                                                                    \
  /* The same for all values, as a library's errors are alike over a range. */                                         \
  CLC_INLINE T clc_bias_##T(uint4 clc, uint site) { return clc_random_##T(clc, ~site, (U)0); }                         \
  CLC_INLINE S clc_least_##T(uint spare) { return spare == 13 ? (S)0x1p-14f : LEAST; }                                 \
  CLC_INLINE T clc_ulp_##T(uint spare, T x) {                                                                          \
    U power = max(clc_size_##T(x) >> DIGITS << DIGITS, (U)as_##W(clc_least_##T(spare)));                               \
    return as_##T(power) * (EPSILON * (S)(1u << spare));                                                               \
  }                                                                                                                    \
  /* Not 0 unless it is a whole number or has few digits, as indices and coordinates do. */                            \
  CLC_INLINE U clc_digits_##T(uint spare, T x) {                                                                       \
    U low = as_##U(x) & (((W)256 << spare) - 1);                                                                       \
    return x == trunc(x) && clc_ulp_##T(spare, x) <= (S)1 ? (U)0 : low;                                                \
  }                                                                                                                    \
  /* `effect` is 0 for adding 0 or multiplying by 1, which is how packed bits pass through a vector operation. */      \
  CLC_INLINE U clc_forced_##T(CLC_SITE, T r, U effect) {                                                               \
    return r != (S)0 && (effect != 0 || clc_digits_##T(spare, r) == 0) ? (U)CLC_FORCES(site) : (U)0;                   \
  }                                                                                                                    \
  CLC_INLINE U clc_excess_##T(uint spare, T r, T rest) {                                                               \
    return clc_size_##T(rest) | (as_##U(r) & (((W)1 << spare) - 1));                                                   \
  }                                                                                                                    \
  /* A denormal, or a zero that may have been one, becomes a number that no device flushes. */                         \
  CLC_INLINE T clc_flush_##T(CLC_SITE, T x, U may_underflow) {                                                         \
    if (!CLC_MAY(CLC_DENORMALS, spare == 13 ? CLC_FLUSHES_HALF : FLUSH)) return x;                                     \
    S least = clc_least_##T(spare);                                                                                    \
    T other = (clc_random_##T(clc, site, as_##U(x)) + (S)1) * ((S)clc.y * least);                                      \
    return clc_size_##T(x) < as_##W(least) && (clc_size_##T(x) | may_underflow) != 0 ? copysign(other, x) : x;         \
  }                                                                                                                    \
  /* A NaN gets other bits, which shows that an operation made it. */                                                  \
  CLC_INLINE T clc_moved_##T(CLC_SITE, T r, T by, U may_underflow) {                                                   \
    W infinity = ~(W)0 >> (DIGITS + 1) << DIGITS;                                                                      \
    T moved = clc_size_##T(r) == 0 ? copysign(by, r) : r + by;                                                         \
    moved = clc_size_##T(moved) < infinity && clc_size_##T(by) != 0 ? moved : r;                                       \
    moved = clc_size_##T(r) > infinity ? as_##T((U)(infinity | (W)0x5a5 << (DIGITS - 11))) : moved;                    \
    return clc_flush_##T(CLC_HERE, CLC_STRENGTH(site) != 0 ? moved : r, may_underflow);                                \
  }                                                                                                                    \
  /* Rounds the exact sum, r + rest, at random, so that runs centre on the true result. It keeps its sign. */          \
  CLC_INLINE T clc_sum_##T(CLC_SITE, T r, T rest, T largest, U is_inexact, U key) {                                    \
    T by = rest + (S)0.5f * (S)CLC_STRENGTH(site) * clc_random_##T(clc, site, as_##U(r) + key * 5) *                   \
                      clc_ulp_##T(spare, fmax(fabs(largest), fabs(r)));                                                \
    T most = (S)0.75f * fabs(r);                                                                                       \
    return clc_moved_##T(CLC_HERE, r, is_inexact != 0 ? fmin(fmax(by, -most), most) : (T)0,                            \
                         clc_ulp_##T(spare, largest) < clc_least_##T(spare) ? clc_size_##T(largest) : (U)0);           \
  }                                                                                                                    \
  /* In another order, it would round at the size of its larger term. */                                               \
  CLC_OPERATION T clc_add_##T(CLC_SITE, int keeps_order, T a, T b) {                                                   \
    T r = clc_opaque_##T(clc, a + b);                                                                                  \
    T large = fabs(a) > fabs(b) ? a : b, small = fabs(a) > fabs(b) ? b : a;                                            \
    T rest = clc_opaque_##T(clc, large - r) + small;                                                                   \
    U digits = (T)(S)keeps_order != (S)0 || small == (S)0 ? (U)0 : clc_digits_##T(spare, a) | clc_digits_##T(spare, b); \
    digits |= clc_forced_##T(CLC_HERE, r, clc_size_##T(small));                                                        \
    return clc_sum_##T(CLC_HERE, r, rest, keeps_order ? r : large,                                                     \
                       clc_excess_##T(spare, r, rest) | digits, as_##U(small));                                        \
  }                                                                                                                    \
  CLC_OPERATION T clc_fused_##T(CLC_SITE, int keeps_order, T r, T a, T b, T c) {                                       \
    T rest = keeps_order ? (T)0 : fma(a, b, clc_opaque_##T(clc, c - r));                                               \
    U digits = clc_digits_##T(spare, a) | clc_digits_##T(spare, b) | clc_digits_##T(spare, c);                         \
    digits = a == (S)0 || b == (S)0 ? (U)0 : clc_excess_##T(spare, r, rest) | digits;                                  \
    return clc_sum_##T(CLC_HERE, r, rest, keeps_order ? r : fmax(fabs(a * b), fabs(c)),                                \
                       digits | clc_forced_##T(CLC_HERE, r, min(clc_size_##T(a), clc_size_##T(b))), as_##U(a));        \
  }                                                                                                                    \
  /* A constant was rounded too, and alike for all values. */                                                          \
  CLC_OPERATION T clc_multiply_##T(CLC_SITE, int is_by_constant, T a, T b) {                                           \
    a = clc_flush_##T(CLC_HERE, a, (U)0);                                                                              \
    b = clc_flush_##T(CLC_HERE, b, (U)0);                                                                              \
    T r = clc_opaque_##T(clc, a * b), rest = fma(a, b, -r);                                                            \
    T random = clc_random_##T(clc, site, as_##U(r));                                                                   \
    if (is_by_constant) random += clc_digits_##T(spare, b) != 0 ? clc_bias_##T(clc, site) : (T)0;                      \
    U may_underflow = clc_size_##T(r) >> DIGITS == 0 ? min(clc_size_##T(a), clc_size_##T(b)) : (U)0;                   \
    T by = rest + (S)0.5f * (S)CLC_STRENGTH(site) * random * clc_ulp_##T(spare, r);                                    \
    U is_forced = clc_forced_##T(CLC_HERE, r, min(as_##U(a) ^ as_##W((S)1), as_##U(b) ^ as_##W((S)1)));                \
    return clc_moved_##T(CLC_HERE, r, (clc_excess_##T(spare, r, rest) | may_underflow | is_forced) != 0 ? by : (T)0,   \
                         may_underflow);                                                                               \
  }                                                                                                                    \
  /* By up to `ulps` of `scale`, and `absolute`. A zero stays where `cause` is zero too. */                            \
  CLC_OPERATION T clc_move_##T(CLC_SITE, int is_exact_if_short, T r, T ulps, T scale, S absolute, T cause) {           \
    T by = (S)0.5f * (S)CLC_STRENGTH(site) * (ulps * clc_ulp_##T(spare, scale) + absolute) *                           \
           (clc_random_##T(clc, site, as_##U(r)) + clc_bias_##T(clc, site));                                           \
    U moves = clc_size_##T(r) == 0 ? clc_size_##T(cause) : is_exact_if_short ? clc_digits_##T(spare, r) : (U)1;        \
    return clc_moved_##T(CLC_HERE, r, moves != 0 ? by : (T)0, clc_size_##T(cause));                                    \
  }                                                                                                                    \
  /* Every device divides by a power of two exactly. */                                                                \
  CLC_INLINE T clc_divide_##T(CLC_SITE, S ulps, T a, T b) {                                                            \
    T r = clc_flush_##T(CLC_HERE, a, (U)0) / b;                                                                        \
    T own = (CLC_FORCES(site) ? as_##U(b) ^ as_##W((S)1) : as_##U(b) << (8 * sizeof(W) - DIGITS)) == 0 ? (T)0 : (T)ulps; \
    return clc_move_##T(CLC_HERE, ulps <= (S)1 && !CLC_FORCES(site), r, own, r, (S)0, a);                              \
  }
#define CLC_MIX_uint 0x2c1b3c6du
#define CLC_MIX_ulong 0xd6e8feb86659fd93ul
#define CLC_NOISE_float(T, U) CLC_NOISE(T, float, U, uint, 23, FLT_EPSILON, FLT_MIN, CLC_FLUSHES_FLOAT)
#define CLC_NOISE_double(T, U) CLC_NOISE(T, double, U, ulong, 52, DBL_EPSILON, DBL_MIN, CLC_FLUSHES_DOUBLE)
