#if __OPENCL_C_VERSION__ >= 120
#define CLC_STATIC static
#else
#define CLC_STATIC
#endif
#define CLC_INLINE CLC_STATIC __attribute__((always_inline))
#define CLC_COLD CLC_STATIC __attribute__((noinline))
