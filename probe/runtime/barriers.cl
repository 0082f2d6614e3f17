/* What the work-items of a group do together. */
CLC_INLINE uint clc_mixed(uint history, uint value) { return (history ^ history >> 15) * 2654435761u + value; }

CLC_INLINE void clc_fence(CLC_CONTEXT, uint flags) {
  clc->now = (clc->now | (CLC_BARRIER_STEP - 1)) + 1;
  if (clc->now == 0) clc->log->has_too_many_barriers = 1;
  if (flags & CLK_LOCAL_MEM_FENCE) clc->local_fenced = clc->now;
  if (flags & CLK_GLOBAL_MEM_FENCE) clc->global_fenced = clc->now;
}

/* Past the last step that it can count, a sub-group's accesses are all taken as ordered. */
CLC_INLINE void clc_sub_group_fence(CLC_CONTEXT) {
  if (((clc->now | CLC_SITE_MASK) + 1) % CLC_BARRIER_STEP != 0) clc->now += CLC_SITE_MASK + 1;
}

#if CLC_COUNTED_BARRIERS
#define CLC_MOST_ROUNDS (1 << 20)

/* With the barriers taken out, a loop may wait for ever for another work-item. */
CLC_INLINE long clc_branch(CLC_CONTEXT, long way) {
  if (++clc->history < CLC_MOST_ROUNDS) return way;
  clc->log->has_run_out = 1;
  return 0;
}

CLC_INLINE void clc_arrive(CLC_CONTEXT, uint barrier_number, uint path) {
  clc->arrivals[2 * barrier_number] += 1;
  clc->arrivals[2 * barrier_number + 1] = clc_mixed(clc->arrivals[2 * barrier_number + 1], path + 1);
}

/* A word has the first work-item to end, how often it arrived, and a hash of the calls that led there. */
CLC_INLINE void clc_compare_arrivals(CLC_CONTEXT, uint barrier_number, uint site) {
  uint count = min(clc->arrivals[2 * barrier_number], (uint)CLC_MOST_ARRIVALS);
  uint own = (clc->me - clc->first + 1) << 18 | count << 9 | clc_mixed(clc->arrivals[2 * barrier_number + 1], 0) >> 23;
  uint other = atomic_cmpxchg(&clc_group_words(clc, clc->group)[CLC_GROUP_WORDS + barrier_number], 0, own);
  if (other && (other ^ own) << 14)
    clc_record(clc->log, CLC_UNEVEN, site, clc->me, clc->first + (other >> 18) - 1, count, other >> 9 & 511);
}
#else
/* A CPU's compiler takes it that all go the same way here, and would conclude that they have. */
CLC_INLINE long clc_branch(CLC_CONTEXT, long way) {
  clc->history = clc_mixed(clc->history, (uint)way + 1);
  return way ^ clc->zero;
}
#endif

CLC_INLINE void clc_end(CLC_CONTEXT) {
  if (clc->copies_under_way) clc_report(clc, CLC_NEVER_AWAITED, 0, clc->last_copy, 0, 0);
#if CLC_RECORDS_BRANCHES && !CLC_COUNTED_BARRIERS
  if (clc->group >= clc->table->groups) return;
  volatile __global uint* word = &clc_group_words(clc, clc->group)[CLC_HISTORY];
  uint own = clc->history * 2 + 1, other = *word;
  if (other == 0) other = atomic_cmpxchg(word, 0, own);
  if (other != 0 && other != own) clc->log->has_parted_ways = 1;
  if (atomic_inc(word + CLC_ENDED - CLC_HISTORY) + 1 == get_local_size(0) * get_local_size(1) * get_local_size(2))
    atomic_inc(&clc->log->ended_groups);
#endif
}

/* Each work-item accounts for a share of the elements. Strides count in bytes. */
CLC_INLINE void clc_copy(CLC_CONTEXT, CLC_REGION to, ulong to_offset, ulong to_stride, CLC_REGION from,
                       ulong from_offset, ulong from_stride, ulong count, uint size, uint from_site, uint to_site) {
  ulong me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  for (ulong at = me; at < count; at += get_local_size(0) * get_local_size(1) * get_local_size(2)) {
    clc_read(clc, from, from_offset + at * from_stride, size, CLC_COPY, from_site);
    clc_update(clc, to, to_offset + at * to_stride, size, CLC_COPY, to_site);
    clc_copy_marks(clc, to, to_offset + at * to_stride, from, from_offset + at * from_stride, size, to_site);
  }
}

CLC_INLINE void clc_copy_begins(CLC_CONTEXT, bool has_new_event, uint site) {
  clc->copies_under_way += has_new_event || !clc->copies_under_way;
  clc->last_copy = site;
}

CLC_INLINE void clc_copies_end(CLC_CONTEXT, uint events) { clc->copies_under_way -= min(events, clc->copies_under_way); }
