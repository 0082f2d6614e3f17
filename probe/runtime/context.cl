/* The state of a work-item, and its way to the log. */

/* The memory that a pointer started from. */
typedef struct {
  ulong begin;
  ulong readable;
  ulong writable;
  volatile __global uint* cells;
  ulong first_cell;
  ulong cell_count;
  __global ushort* marks;
  __private ushort* own_marks;
  uint id;
  uint space;
  uint shift;      /* a granule has 1 << shift bytes, and no store covers only part of one */
  uint cell_words; /* as races.cl lays them out */
} clc_region;

typedef struct {
  __global const struct clc_table* table;
  __global struct clc_log* log;
  __global uchar* shadow;
  uint me;
  uint first; /* of its group */
  uint group_size;
  uint group;
  uint is_counted;
  uint has_strayed; /* it has had a fault, and counts the rounds of loops since */
  /* Times, which count barriers above the bits of a site. */
  uint now;
  uint local_fenced;
  uint global_fenced;
  uint sub_group_first;
  uint sub_group_size;
  uint rival;
  uint history;
  uint zero;
  uint copies_under_way;
  uint last_copy;
  __private uint* arrivals;
  __private clc_region* known;
  uint escapes;
  /* What goes with the value that a function returns. */
  uint returned_mark;
  clc_region returned_region;
} clc_context;

#define CLC_CONTEXT __private clc_context* clc
#define CLC_REGION __private const clc_region*

CLC_COLD void clc_record(__global struct clc_log* log, uint event_and_region, uint sites, uint who,
                         uint other_who, ulong a, ulong b) {
  uint event = event_and_region & 15;
  uint key = (sites * 2654435761u + event_and_region) * 2246822519u | 1;
  for (uint probe = 0; probe < CLC_RECORDS; ++probe) {
    volatile __global struct clc_record* record = &log->records[((key >> 20) + probe) % CLC_RECORDS];
    uint held = record->key;
    if (held == 0) held = atomic_cmpxchg(&record->key, 0, key);
    if (held != 0 && held != key) continue;
    /* Those that may be harmless are not worth counting. */
    if (record->count >= (event == CLC_UNDEFINED_READ ? 1 : CLC_MOST_COUNTED)) return;
    if (atomic_inc(&record->count) != 0) return;
    record->event = event;
    record->region = event_and_region >> 4;
    record->site = sites & 0xffff;
    record->other_site = sites >> 16;
    record->who = who;
    record->other_who = other_who;
    record->a = a;
    record->b = b;
    return;
  }
  log->is_full = 1;
}

CLC_INLINE void clc_report(CLC_CONTEXT, uint event, uint region, uint sites, ulong a, ulong b) {
  if (clc->is_counted) clc_record(clc->log, event | region << 4, sites, clc->me, 0, a, b);
}

/* The value that stands in for a bad one may keep a loop from ever ending, and the log would then be lost. */
CLC_INLINE bool clc_may_go_on(CLC_CONTEXT) { return !clc->has_strayed || ++clc->has_strayed < 1 << 16; }

CLC_INLINE volatile __global uint* clc_group_words(CLC_CONTEXT, uint group) {
  return (volatile __global uint*)(clc->shadow + clc->table->group_words) +
         (ulong)group * (CLC_GROUP_WORDS + CLC_COUNTED_BARRIERS);
}

#if __OPENCL_C_VERSION__ >= 200
#define CLC_LOCAL_SIZE(axis) (uint) get_enqueued_local_size(axis)
#else
#define CLC_LOCAL_SIZE(axis) (uint) get_local_size(axis)
#endif

CLC_INLINE void clc_begin(CLC_CONTEXT, __global const struct clc_table* table, __global struct clc_log* log,
                          __global uchar* shadow) {
  uint width = CLC_LOCAL_SIZE(0), height = CLC_LOCAL_SIZE(1), depth = CLC_LOCAL_SIZE(2);
  clc->table = table;
  clc->log = log;
  clc->shadow = shadow;
  clc->group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  clc->group_size = width * height * depth;
  clc->first = clc->group * clc->group_size + 1;
  clc->me = clc->first + (uint)((get_local_id(2) * height + get_local_id(1)) * width + get_local_id(0));
  clc->is_counted = clc->group - table->first_group < table->group_count;
  clc->has_strayed = clc->now = clc->local_fenced = clc->global_fenced = 0;
  clc->history = clc->copies_under_way = clc->last_copy = clc->escapes = 0;
  clc->zero = table->zero;
#if CLC_SUB_GROUP_BITS
  clc->sub_group_first = clc->me - get_sub_group_local_id();
  clc->sub_group_size = get_sub_group_size();
#endif
#if CLC_TELLS_LOCAL_SIZE
  if (clc->me == 1) log->local_size[0] = width, log->local_size[1] = height, log->local_size[2] = depth;
#endif
}
