/* Integer operations that OpenCL C leaves undefined. A site of 0 is not to be reported. */
#define CLC_SCALAR(value) (value)
#define CLC_VECTOR(value) (value).s0
#define CLC_IS_NEGATIVE_CLC_SCALAR(value) ((value) < 0)
#define CLC_IS_NEGATIVE_CLC_VECTOR(value) any(value)

/* `wrong` is negative in each lane that overflows. */
#define CLC_CHECKED(name, T, SHAPE, operation, wrong)                                   \
  CLC_INLINE T clc_##name##_##T(CLC_CONTEXT, uint site, T a, T b) {                     \
    T result = as_##T(as_u##T(a) operation as_u##T(b));                                 \
    if (CLC_IS_NEGATIVE_##SHAPE(wrong) && site)                                         \
      clc_report(clc, CLC_OVERFLOW, 0, site, (long)SHAPE(a), (long)SHAPE(b));           \
    return result;                                                                      \
  }

#define CLC_HIGH_CLC_SCALAR(T, a, b) (sizeof(T) == 4 ? (T)((long)(a) * (b) >> 32) : mul_hi(a, b))
#define CLC_HIGH_CLC_VECTOR(T, a, b) mul_hi(a, b)
#define CLC_UNLESS_ZERO_CLC_SCALAR(value) -((value) != 0)
#define CLC_UNLESS_ZERO_CLC_VECTOR(value) ((value) != ((value) ^ (value)))

#define CLC_SIGNED(T, SHAPE, sign_bit)                                 \
  CLC_CHECKED(add, T, SHAPE, +, (a ^ result) & (b ^ result))           \
  CLC_CHECKED(subtract, T, SHAPE, -, (a ^ b) & (a ^ result))           \
  CLC_CHECKED(multiply, T, SHAPE, *, CLC_UNLESS_ZERO_##SHAPE(CLC_HIGH_##SHAPE(T, a, b) ^ result >> sign_bit))

/* Gives the divisor, or 1 in its place. A bad read gave 0, and has been reported already. */
#define CLC_DIVISOR(T, least)                                                      \
  CLC_INLINE T clc_divisor_##T(CLC_CONTEXT, uint site, T a, T b) {                 \
    if (b != 0 && (least == 0 || a != least || b != (T)-1)) return b;              \
    if (site && !clc->has_strayed) clc_report(clc, b ? CLC_OVERFLOW : CLC_ZERO_DIVISOR, 0, site, a, b); \
    return 1;                                                                      \
  }

CLC_DIVISOR(int, INT_MIN)
CLC_DIVISOR(uint, 0)
CLC_DIVISOR(long, LONG_MIN)
CLC_DIVISOR(ulong, 0)
