typedef struct {
  __global struct clc_counts* head;
  __global ulong* samples; /* null unless this work-item is sampled */
  uint counts[CLC_COUNTERS];
} clc_context;
#define CLC_CONTEXT __private clc_context* clc
#define CLC_COUNT(counter) ++clc->counts[counter]

CLC_INLINE ulong clc_group(void) {
  return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}

CLC_INLINE uint clc_place_in_group(void) {
  return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

CLC_INLINE void clc_begin(CLC_CONTEXT, __global struct clc_counts* head) {
  clc->head = head;
  if (clc_group() + clc_place_in_group() == 0) head->groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
#if CLC_SAMPLES > 0
  const uint bits = head->width_bits;
  const ulong warps_in_group = (get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 >> bits) + 1;
  const ulong who = head->goes_by_global_id
                        ? get_global_id(0) - get_global_offset(0) +
                              get_global_size(0) * (get_global_id(1) - get_global_offset(1) +
                                                    get_global_size(1) * (get_global_id(2) - get_global_offset(2)))
                        : (clc_group() * warps_in_group << bits) + clc_place_in_group();
  const ulong warp = who >> bits;
  const ulong slot = warp >> head->spread_bits;
  /* Each at another place in its stretch, so that they are not all at the edge of a picture. */
  if (((warp ^ slot * 0x9e3779b1U >> 5) & ((1UL << head->spread_bits) - 1)) == 0 & slot < CLC_SAMPLED_WARPS) {
    clc->samples = (__global ulong*)(head + 1) + (head->shared_rows + head->own_rows) * CLC_COUNTERS +
                   ((slot << bits) + who - (warp << bits)) * (CLC_ID_WORDS + CLC_SAMPLES * (1 + 2 * head->depth));
    clc->samples[0] = get_global_id(0);
    clc->samples[1] = get_global_id(1);
    clc->samples[2] = get_global_id(2);
  }
#endif
}

/* A loop has the same key in each round, and so keeps its last. */
CLC_COLD void clc_keep_sample(__global ulong* samples, uint depth, uint sample, uint key, ulong value) {
  __global ulong* const own = samples + CLC_ID_WORDS + sample * (1 + 2 * depth);
  if (own[0] == 0 || own[2 * own[0] - 1] != key) {
    if (own[0] == depth) return;
    ++own[0];
  }
  own[2 * own[0] - 1] = key;
  own[2 * own[0]] = value;
}
#define CLC_SAMPLE(sample, key, value) \
  (clc->samples ? clc_keep_sample(clc->samples, clc->head->depth, sample, key, value) : (void)0)

CLC_COLD void clc_add_shared(__global ulong* counter, uint count) {
  volatile __global uint* const halves = (volatile __global uint*)counter;
  if (atomic_add(halves, count) > ~count) atomic_inc(halves + 1);
}

/* A work-group has a row of its own only where its work-items run in turn. */
CLC_INLINE void clc_leave(CLC_CONTEXT) {
  __global ulong* const rows = (__global ulong*)(clc->head + 1);
  const uint shared_rows = clc->head->shared_rows;
  if (clc_group() < clc->head->own_rows) {
    volatile __global ulong* const row = rows + (shared_rows + clc_group()) * CLC_COUNTERS;
    CLC_UNROLL for (uint at = 0; at < CLC_COUNTERS; ++at) row[at] += clc->counts[at];
  } else {
    __global ulong* const row = rows + (clc_group() * 61 + clc_place_in_group() & shared_rows - 1) * CLC_COUNTERS;
    CLC_UNROLL for (uint at = 0; at < CLC_COUNTERS; ++at) {
      if (clc->counts[at] != 0) clc_add_shared(row + at, clc->counts[at]);
    }
  }
}
