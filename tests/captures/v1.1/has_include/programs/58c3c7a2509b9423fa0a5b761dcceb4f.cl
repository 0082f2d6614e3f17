#define HAS(x) __has_include(x)
      #define NAMED(x) HAS(#x)
      #if HAS("one.h")
      #include "one.h"
      #endif
      #if NAMED(sub/unread.h) && !HAS("beside.h") && !HAS(<missing.h>)
      #define AMOUNT (ONE + TWO + 300)
      #else
      #define AMOUNT 0
      #endif
kernel void add(global uint* data) { data[0] += AMOUNT; }
