#if HAS("beside.h")
#define TWO 20
#else
#define TWO 0
#endif
