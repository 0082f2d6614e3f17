typedef struct {
  __global struct clc_trail* trail;
  ulong watched;
  uint watched_space;
  uint modes;
  uint barriers;
  uint used;
  uint who;
} clc_context;
#define CLC_CONTEXT __private clc_context* clc

/* A generic pointer may have other bits than one of a named space, so all that can take its form do. */
#if CLC_HAS_GENERIC
#define CLC_ADDRESS(pointer) ((ulong)(size_t)(const volatile void*)(pointer))
#else
#define CLC_ADDRESS(pointer) ((ulong)(size_t)(pointer))
#endif
#define CLC_CONSTANT_ADDRESS(pointer) ((ulong)(size_t)(pointer))

#if CLC_INLINES_NOTES
#define CLC_GATE CLC_INLINE
#else
#define CLC_GATE CLC_COLD
#endif

CLC_INLINE void clc_begin(CLC_CONTEXT, __global struct clc_trail* trail) {
  const ulong group = 1 + get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  clc->trail = trail;
  clc->watched = trail->watched_offset;
  clc->watched_space = trail->watched_memory == ~0U ? CLC_IMAGE : ~0U;
  clc->modes = trail->modes;
  clc->barriers = 0;
  clc->used = 0;
  clc->who = get_global_id(0) - get_global_offset(0) +
             get_global_size(0) * (get_global_id(1) - get_global_offset(1) +
                                   get_global_size(1) * (get_global_id(2) - get_global_offset(2)));
  if (trail->watched_group != 0 && trail->watched_group != group) clc->modes &= ~CLC_WATCHES;
  if ((get_global_id(0) == trail->followed[0]) & (get_global_id(1) == trail->followed[1]) &
      (get_global_id(2) == trail->followed[2])) {
    trail->group = group;
    trail->local_size[0] = get_local_size(0);
    trail->local_size[1] = get_local_size(1);
    trail->local_size[2] = get_local_size(2);
  } else {
    clc->modes &= ~CLC_FOLLOWS;
  }
}

CLC_INLINE int clc_is_nonfinite(__private const uchar* bytes, uint size, uint step) {
  const uint exponent = step == 2 ? 0x7c00 : step == 4 ? 0x7f80 : 0x7ff0;
  int found = 0;
  for (uint end = step; end <= size; end += step) found |= ((bytes[end - 1] << 8 | bytes[end - 2]) & exponent) == exponent;
  return found;
}

CLC_COLD void clc_put(CLC_CONTEXT, uint call, ulong address, uint extent, __private const uchar* bytes, uint size) {
  __global struct clc_trail* const trail = clc->trail;
  __global uint* const makers = (__global uint*)(trail + 1);
  const uint note = call >> CLC_NOTE_SHIFT;
  const uint space = call >> CLC_SPACE_SHIFT & 7;
  if (note == trail->watched_memory) {
    clc->watched = address + trail->watched_offset;
    clc->watched_space = space;
  }
  if ((clc->modes & CLC_WATCHES) && (call & CLC_IS_STORE) && space == clc->watched_space &&
      address < clc->watched + trail->watched_size && clc->watched < address + extent &&
      clc->barriers < trail->watched_barriers)
    trail->writers[atomic_inc(&trail->writer_count) % CLC_WRITERS] = clc->who;
  if ((clc->modes & CLC_SEEKS) && (call & (CLC_MAY_MAKE | CLC_BRINGS_IN)) &&
      clc_is_nonfinite(bytes, size, call & CLC_FLOAT_SIZE)) {
    if (call & CLC_MAY_MAKE) atomic_min(&makers[note], clc->who);
    clc->modes &= ~CLC_SEEKS;
  }
  if (!(clc->modes & CLC_FOLLOWS)) return;

  __global uint* entry = makers + CLC_NOTES + clc->used;
  const uint used = clc->used + 1 + (call & CLC_HAS_ADDRESS ? 2 : 0) + (size + 3) / 4;
  if (used > trail->capacity) {
    trail->is_full = 1;
    clc->modes &= ~CLC_FOLLOWS;
    return;
  }
  *entry++ = note;
  if (call & CLC_HAS_ADDRESS) {
    *entry++ = (uint)address;
    *entry++ = (uint)(address >> 32);
  }
  for (uint at = 0; at < size; ++at) ((__global uchar*)entry)[at] = bytes[at];
  trail->used = clc->used = used;
}

#define CLC_WANTS(call) \
  (clc->modes & (CLC_FOLLOWS | ((call) & CLC_IS_STORE ? CLC_WATCHES : 0) | ((call) & CLC_MAY_MAKE | (call) & CLC_BRINGS_IN ? CLC_SEEKS : 0)))

CLC_GATE void clc_mark(CLC_CONTEXT, uint call, ulong address, uint extent) {
  if (call & CLC_HAS_ADDRESS ? clc->modes : clc->modes & CLC_FOLLOWS) clc_put(clc, call, address, extent, 0, 0);
}

#define CLC_NOTING(type, size)                                                                   \
  CLC_GATE type clc_at_##type(CLC_CONTEXT, uint call, ulong address, uint extent, type value) { \
    if (CLC_WANTS(call)) {                                                                       \
      type copy = value;                                                                         \
      clc_put(clc, call, address, extent, (__private const uchar*)&copy, size);                  \
    }                                                                                            \
    return value;                                                                                \
  }

#define CLC_NOTING_OBJECTS(name, space)                                                                       \
  CLC_COLD void clc_object_##name(CLC_CONTEXT, uint call, ulong address, uint size, space const volatile void* from) { \
    if (!CLC_WANTS(call)) return;                                                                             \
    uchar copy[CLC_LARGEST_OBJECT];                                                                           \
    for (uint at = 0; at < size; ++at) copy[at] = ((space const volatile uchar*)from)[at];                    \
    clc_put(clc, call, address, size, copy, size);                                                            \
  }

CLC_GATE void clc_barrier(CLC_CONTEXT, uint call) {
  uint passed = ++clc->barriers;
  if (clc->modes & CLC_FOLLOWS) clc_put(clc, call, 0, 0, (__private const uchar*)&passed, 4);
}

/* A loop has its count of rounds, and where the first one past the kept ones began. Each later one goes there. */
CLC_GATE int clc_round(CLC_CONTEXT, uint call, __private uint* loop) {
  if (clc->modes & CLC_FOLLOWS) {
    uint value[2] = {++loop[0], clc->barriers};
    if (loop[0] - 1 <= clc->trail->kept_rounds) loop[1] = clc->used;
    clc->used = loop[1];
    clc_put(clc, call, 0, 0, (__private const uchar*)value, 8);
  }
  return 1;
}

CLC_INLINE ulong clc_pixel(uint x, uint y, uint z) {
  return x + ((ulong)y << CLC_COORDINATE_BITS) + ((ulong)z << (64 - CLC_DEPTH_BITS));
}
