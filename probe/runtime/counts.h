/* What the host and a kernel with counters both read. It is OpenCL C and C++ at once. */
#ifndef CLC_COUNTS_H
#define CLC_COUNTS_H

enum {
  CLC_SAMPLED_WARPS = 16,
  CLC_ID_WORDS = 3
};

/* Rows of 64-bit counters follow: first the shared ones, and then one for each of the first work-groups. Behind
   those, each sampled work-item has its global id, and for each sample a count and `depth` pairs: a key for the
   calls and rounds around it, and a value. */
struct clc_counts {
  uint shared_rows; /* a power of two */
  uint own_rows;
  uint width_bits;  /* of a warp */
  uint spread_bits; /* one of so many warps is sampled */
  uint depth;       /* 0 for no samples */
  uint goes_by_global_id; /* since the work-group size is not the application's */

  ulong groups;
};

#endif
