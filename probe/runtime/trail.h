/* What the host and a kernel with notes both read. It is OpenCL C and C++ at once. */
#ifndef CLC_TRAIL_H
#define CLC_TRAIL_H

#ifdef __cplusplus
#include "probe/runtime/records.h"
#endif

/* One more space. A pixel's address has so many bits for each coordinate. */
enum {
  CLC_IMAGE = CLC_GENERIC + 1,
  CLC_COORDINATE_BITS = 28,
  CLC_DEPTH_BITS = 14
};

/* What work-items are to do. */
enum {
  CLC_FOLLOWS = 1, /* one of them writes down all notes */
  CLC_WATCHES = 2, /* each tells if it stores to the watched bytes */
  CLC_SEEKS = 4    /* each tells the operation that gives it its first NaN or infinity */
};

/* What stands below a note's number, in a call. The size of its floating-point numbers does too. */
enum {
  CLC_FLOAT_SIZE = 15,
  CLC_MAY_MAKE = 16,
  CLC_BRINGS_IN = 32,
  CLC_IS_STORE = 64,
  CLC_HAS_ADDRESS = 128,
  CLC_SPACE_SHIFT = 8,
  CLC_NOTE_SHIFT = 11
};

enum {
  CLC_WRITERS = 16
};

/* A word follows for each note: the least work-item that found a NaN or an infinity there. Then come the
   entries, each a note's number, two words for any address, and the value in whole words. A round's value is
   its number and the barriers passed, and a barrier's is the latter. */
struct clc_trail {
  ulong followed[3];
  ulong watched_offset; /* or a pixel's address */
  ulong watched_size;
  ulong watched_group; /* 1 + its linear id, or 0 for any */
  uint watched_memory; /* a note, or else ~0 for a pixel */
  uint watched_barriers; /* a store counts if fewer are passed */
  uint modes;
  uint capacity; /* in words */
  uint kept_rounds; /* of each loop, beside its last */

  uint used;
  uint is_full;
  uint writer_count;
  ulong group; /* of the followed work-item, like watched_group */
  uint local_size[4];
  uint writers[CLC_WRITERS]; /* linear ids, in a ring */
};

#endif
