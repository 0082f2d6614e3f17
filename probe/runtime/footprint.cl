/* Which bytes and pixels a launch touches. A region's marks hold the bits. */
#if CLC_MAPS_TOUCHES
CLC_COLD void clc_touch_bits(volatile __global uint* words, ulong first, ulong count, bool reads, bool writes) {
  for (ulong end = first + count; words && first < end;) {
    uint lowest = first % CLC_TOUCHES_IN_WORD, taken = min(end - first, (ulong)(CLC_TOUCHES_IN_WORD - lowest));
    uint bits = ((1u << taken) - 1) << lowest;
    bits = (reads ? bits : 0) | (writes ? bits << CLC_TOUCHES_IN_WORD : 0);
    if (~words[first / CLC_TOUCHES_IN_WORD] & bits) atomic_or(&words[first / CLC_TOUCHES_IN_WORD], bits);
    first += taken;
  }
}

CLC_INLINE void clc_touch(CLC_REGION region, ulong offset, ulong size, bool reads, bool writes) {
  clc_touch_bits((volatile __global uint*)region->marks, offset, size, reads, writes);
}

/* Each work-item accounts for a share of a copy's elements. */
CLC_INLINE void clc_touch_copied(CLC_REGION region, ulong offset, ulong stride, ulong count, uint size, bool writes) {
  ulong me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  for (ulong at = me; at < count; at += get_local_size(0) * get_local_size(1) * get_local_size(2))
    clc_touch(region, offset + at * stride, size, !writes, writes);
}

/* Pixels count from the outermost axis in, and one outside the image makes the index negative for good. */
CLC_INLINE long clc_along(long outer, long coordinate, ulong extent) {
  return outer < 0 || (ulong)coordinate >= extent ? -1 : outer * (long)extent + coordinate;
}

CLC_INLINE void clc_touch_pixel(CLC_CONTEXT, uint image, long index, bool writes) {
  if (index >= 0)
    clc_touch_bits((volatile __global uint*)(clc->shadow + clc_row_of(clc, image)->marks), index, 1, !writes, writes);
}
#endif
