/* A value's mark is 0 if it is defined. Else its low half has a bit for each lane that is not, or all bits for a
   scalar. Its high half is what memory keeps for each granule: the site that first read it, and whether
   anything has been computed from it. */
#define CLC_COMPUTED 0x80000000u

CLC_INLINE uint clc_lanes(uint mark, uint lanes) { return lanes ? (mark & 0xffff0000u) | lanes : 0; }
CLC_INLINE uint clc_any(uint mark) { return mark ? mark | 0xffff : 0; }
CLC_INLINE uint clc_join(uint a, uint b) { return ((a > b ? a : b) & 0xffff0000u) | ((a | b) & 0xffff); }
CLC_INLINE uint clc_computed(uint mark) { return mark ? mark | CLC_COMPUTED : 0; }
CLC_INLINE uint clc_only(uint mark, uint lanes) { return clc_lanes(mark, mark & lanes); }
CLC_INLINE uint clc_if_all(uint mark, uint lanes) { return (mark & lanes) == lanes ? clc_any(mark) : 0; }

CLC_INLINE uint clc_move(uint mark, uint from, uint count, uint to) {
  return clc_lanes(mark, (mark >> from & ((1u << count) - 1)) << to);
}

CLC_INLINE uint clc_fresh(uint mark, uint site) {
  return mark >> 16 == CLC_NEVER_WRITTEN ? site << 16 | (mark & 0xffff) : mark;
}

CLC_INLINE void clc_use(CLC_CONTEXT, uint mark, uint site) {
  if (!mark) return;
  clc_report(clc, CLC_UNDEFINED_USE, 0, (mark >> 16 & CLC_NEVER_WRITTEN) | site << 16, 0, 0);
  clc->has_strayed |= 1;
}

/* What goes to global memory is a result. Returns the mark that it has there. */
CLC_INLINE uint clc_publish(CLC_CONTEXT, CLC_REGION region, uint mark, uint all_lanes, uint site) {
  if (!mark || region->space != CLC_GLOBAL) return mark;
  clc->log->has_stored_undefined = 1;
  if (mark & CLC_COMPUTED || (mark & all_lanes) == all_lanes) {
    clc_report(clc, mark & CLC_COMPUTED ? CLC_UNDEFINED_USE : CLC_UNDEFINED_STORE, region->id,
               (mark >> 16 & CLC_NEVER_WRITTEN) | site << 16, 0, 0);
  }
  return mark & CLC_COMPUTED ? 0 : mark;
}

CLC_INLINE uint clc_mark_at(CLC_REGION region, ulong offset) {
  return region->own_marks ? region->own_marks[offset >> region->shift]
         : region->marks   ? region->marks[offset >> region->shift]
                           : 0;
}

CLC_INLINE void clc_set_marks(CLC_REGION region, ulong offset, uint size, uint mark) {
  for (uint at = 0; at == 0 || at < size >> region->shift; ++at) {
    if (region->own_marks) {
      region->own_marks[(offset >> region->shift) + at] = mark;
    } else if (region->marks) {
      region->marks[(offset >> region->shift) + at] = mark;
    }
  }
}

/* A number that is defined in part counts as defined: the rest may be masked away. */
CLC_INLINE uint clc_load_mark(CLC_CONTEXT, CLC_REGION region, ulong offset, uint lanes, uint lane_size, uint site) {
  uint mark = 0;
  for (uint lane = 0; lane < lanes; ++lane) {
    uint kept = clc_mark_at(region, offset + lane * lane_size);
    if (kept && (lane_size >> region->shift <= 1 || clc_mark_at(region, offset + (lane + 1) * lane_size - 1)))
      mark = clc_join(mark, kept << 16 | (lanes == 1 ? 0xffff : 1u << lane));
  }
  if (mark >> 16 != CLC_NEVER_WRITTEN) return mark;
  clc_report(clc, CLC_UNDEFINED_READ, region->id, site, offset, 0);
  return clc_fresh(mark, site);
}

/* Of those lanes that are in `written`. */
CLC_INLINE void clc_store_mark(CLC_REGION region, ulong offset, uint lanes, uint lane_size, uint written, uint mark) {
  for (uint lane = 0; lane < lanes; ++lane) {
    if (written >> lane & 1) clc_set_marks(region, offset + lane * lane_size, lane_size, mark >> lane & 1 ? mark >> 16 : 0);
  }
}

/* For a struct, or an element of an asynchronous copy. A source that has no place is all defined. */
#define CLC_NOWHERE ULONG_MAX

CLC_INLINE void clc_copy_marks(CLC_CONTEXT, CLC_REGION to, ulong to_offset, CLC_REGION from, ulong from_offset,
                               uint size, uint site) {
  for (uint at = 0; at < size; at += 1u << to->shift) {
    uint mark = from_offset == CLC_NOWHERE ? 0 : clc_mark_at(from, from_offset + at);
    mark = clc_publish(clc, to, clc_lanes(mark << 16, mark != 0), 0xffff, site) >> 16;
    clc_set_marks(to, to_offset + at, 1, mark);
  }
}
