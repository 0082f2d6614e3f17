/* A granule's cell holds its last writer; then, if anything reads it, two readers that nothing orders; and then
   two such atomic operations. Each is two words: who, with flags, and when, with the site. `who` is written first
   and read last, so that a pair that is being changed never makes an old access look new. */
#define CLC_READERS 2
#define CLC_ATOMICS 6
#define CLC_ATOMIC 0x80000000u
#define CLC_READABLE 0x40000000u /* a compare-and-exchange, or one of several stores of one value */
#define CLC_COPY 0x20000000u     /* an asynchronous copy, which is not the work-item that accounts for it */
#define CLC_SITE_MASK ((1u << CLC_SITE_BITS) - 1)
#define CLC_BARRIER_STEP (1u << (CLC_SITE_BITS + CLC_SUB_GROUP_BITS))

#if CLC_INLINES_RACES
#define CLC_WATCH CLC_INLINE
#else
#define CLC_WATCH CLC_COLD
#endif

CLC_INLINE bool clc_is_unordered(CLC_CONTEXT, CLC_REGION region, uint flags, uint who, uint when) {
  /* A site is never 0, so this also passes over an empty pair. */
  if (region->space == CLC_LOCAL && when <= clc->local_fenced) return false;
  if (who == 0 || (who & (CLC_WHO | CLC_COPY)) == (clc->me | (flags & CLC_COPY))) return false;
  if (region->space != CLC_LOCAL && (who & CLC_WHO) - clc->first >= clc->group_size) return true;
#if CLC_SUB_GROUP_BITS
  if ((who & CLC_WHO) - clc->sub_group_first < clc->sub_group_size &&
      ((when | CLC_SITE_MASK) < clc->now || ((clc->now | CLC_SITE_MASK) + 1) % CLC_BARRIER_STEP == 0))
    return false;
#endif
  return region->space == CLC_LOCAL || when >= clc->global_fenced;
}

CLC_INLINE void clc_race(CLC_CONTEXT, CLC_REGION region, ulong offset, uint site, uint who, uint when) {
#if CLC_SYNCHRONIZES_BY_ATOMICS
  if (clc->group < clc->table->groups && clc_group_words(clc, clc->group)[CLC_ACQUIRED] &&
      clc_group_words(clc, ((who & CLC_WHO) - 1) / clc->group_size)[CLC_RELEASED] >= when)
    return;
#endif
  clc_record(clc->log, CLC_RACE | region->id << 4, site | (when & CLC_SITE_MASK) << 16, clc->me, who & CLC_WHO,
             offset, when / CLC_BARRIER_STEP < clc->now / CLC_BARRIER_STEP);
}

/* The cells of an access that this pass watches. `at` counts its granules. */
#define CLC_FOR_CELLS(region, offset, size)                                                            \
  for (uint at = 0; at == 0 || at < (size) >> region->shift; ++at)                                     \
    for (ulong index = ((offset) >> region->shift) + at - region->first_cell; index < region->cell_count; \
         index = ULONG_MAX)
#define CLC_CELL (region->cells + index * region->cell_words)

/* Returns who was there. */
CLC_INLINE uint clc_stamp(CLC_CONTEXT, CLC_REGION region, volatile __global uint* pair, uint flags, uint site) {
  uint former;
  if (CLC_RUNS_IN_TURN && region->space == CLC_LOCAL) {
    former = pair[0];
    pair[0] = clc->me | flags;
  } else {
    former = atomic_xchg(pair, clc->me | flags);
  }
  pair[1] = clc->now | site;
  return former;
}

/* Of accesses that need no order among themselves, two stand for all: any third differs from one of them. */
CLC_INLINE void clc_share(CLC_CONTEXT, CLC_REGION region, volatile __global uint* pairs, uint flags, uint site) {
  if (region->space == CLC_LOCAL && !CLC_SUB_GROUP_BITS && pairs[3] > clc->local_fenced) return;
  uint first_when = pairs[1], first = pairs[0];
  if (clc_is_unordered(clc, region, flags, first, first_when)) {
    uint when = pairs[3], second = pairs[2];
    /* Two of one other group would hide this one from a writer in that group. */
    bool is_of_one_group = region->space != CLC_LOCAL && (first & CLC_WHO) - clc->first >= clc->group_size &&
                           ((first & CLC_WHO) - 1) / clc->group_size == ((second & CLC_WHO) - 1) / clc->group_size;
    if (is_of_one_group ||
        (!clc_is_unordered(clc, region, flags, second, when) && (second != (clc->me | flags) || when < clc->now)))
      clc_stamp(clc, region, pairs + 2, flags, site);
  } else if (first_when < clc->now || (first != (clc->me | flags) && first != (clc->me | (flags & ~CLC_ATOMIC)) &&
                                       first != (clc->me | (flags & ~CLC_READABLE)))) {
    /* An access of its own that more can race with stays. */
    uint former = clc_stamp(clc, region, pairs, flags, site);
    if (former != first) pairs[2] = former, pairs[3] = clc->now | site;
  }
}

/* Reports the first of some pairs that nothing orders, and that has none of the `harmless` flags. */
CLC_INLINE bool clc_check(CLC_CONTEXT, CLC_REGION region, volatile __global uint* pairs, uint words, ulong offset,
                          uint flags, uint harmless, uint site) {
  for (uint word = 0; word < words; word += 2) {
    uint when = pairs[word + 1], who = pairs[word];
    if (clc_is_unordered(clc, region, flags, who, when) && !(who & harmless))
      return clc_race(clc, region, offset, site, who, when), true;
  }
  return false;
}

CLC_WATCH void clc_read(CLC_CONTEXT, CLC_REGION region, ulong offset, uint size, uint flags, uint site) {
  CLC_FOR_CELLS(region, offset, size) {
    volatile __global uint* cell = CLC_CELL;
    /* What would race with a read of its own store races with that store. */
    if (cell[1] > clc->now && (cell[0] & ~CLC_READABLE) == clc->me && !flags) continue;
    clc_share(clc, region, cell + CLC_READERS, flags, site);
    if (!clc_check(clc, region, cell, 2, offset, flags, CLC_READABLE, site) && region->cell_words > CLC_ATOMICS &&
        !(flags & CLC_ATOMIC))
      clc_check(clc, region, cell + CLC_ATOMICS, 4, offset, flags, CLC_READABLE, site);
  }
}

CLC_WATCH void clc_atomic(CLC_CONTEXT, CLC_REGION region, ulong offset, uint size, uint flags, uint site) {
  CLC_FOR_CELLS(region, offset, size) {
    volatile __global uint* cell = CLC_CELL;
    clc_share(clc, region, cell + CLC_ATOMICS, flags, site);
    clc_check(clc, region, cell, flags & CLC_READABLE ? 2 : CLC_ATOMICS, offset, flags, CLC_ATOMIC, site);
  }
}

/* A store whose value cannot excuse it: it depends on what was there, or is a copy's. */
CLC_WATCH void clc_update(CLC_CONTEXT, CLC_REGION region, ulong offset, uint size, uint flags, uint site) {
  CLC_FOR_CELLS(region, offset, size) {
    volatile __global uint* cell = CLC_CELL;
    uint when = cell[1], writer = cell[0];
    uint former = clc_stamp(clc, region, cell, flags, site);
    if (former != writer) {
      clc_race(clc, region, offset, site, former, clc->now | site);
    } else if (clc_is_unordered(clc, region, flags, writer, when)) {
      clc_race(clc, region, offset, site, writer, when);
    } else {
      clc_check(clc, region, cell + CLC_READERS, region->cell_words - CLC_READERS, offset, flags, 0, site);
    }
  }
}

/* Of the granules in `rivals`. */
CLC_COLD uint clc_digest(volatile __global uchar* in_global, volatile __local uchar* in_local, bool is_local,
                         uint size, uint shift, uint rivals) {
  uint digest = 0;
  for (uint at = 0; at < size; ++at) {
    if (rivals >> (at >> shift) % 32 & 1) digest = (digest ^ (is_local ? in_local[at] : in_global[at])) * 16777619u + 1;
  }
  return digest;
}

#define CLC_DIGEST(rivals)                                                                    \
  clc_digest((volatile __global uchar*)(size_t)(region->begin + offset),                      \
             (volatile __local uchar*)(size_t)(region->begin + offset), region->space == CLC_LOCAL, size, \
             region->shift, rivals)

/* Stores of one value do not race, so a plain store looks at what its rivals left. Only then does it take
   their place: whoever sees a writer can count on its value being there. */
CLC_WATCH ulong clc_before_store(CLC_CONTEXT, CLC_REGION region, ulong offset, uint size) {
  uint rivals = 0;
  CLC_FOR_CELLS(region, offset, size) {
    uint when = CLC_CELL[1];
    if (clc_is_unordered(clc, region, 0, CLC_CELL[0], when)) rivals |= 1u << at % 32;
  }
  return rivals ? (ulong)CLC_DIGEST(rivals) << 32 | rivals : 0;
}

/* Returns whether another store came at the same moment, as in lock-step. */
CLC_WATCH bool clc_after_store(CLC_CONTEXT, CLC_REGION region, ulong offset, uint size, ulong before, uint site) {
  uint rivals = (uint)before;
  bool has_changed = rivals && CLC_DIGEST(rivals) != before >> 32;
  clc->rival = 0;
  CLC_FOR_CELLS(region, offset, size) {
    volatile __global uint* cell = CLC_CELL;
    uint when = cell[1], seen = cell[0];
    bool had_rival = rivals >> at % 32 & 1;
    uint former = clc_stamp(clc, region, cell, had_rival && !has_changed ? CLC_READABLE : 0, site);
    if (had_rival && (has_changed || former & CLC_COPY)) {
      clc_race(clc, region, offset, site, former, when);
      continue;
    }
    if (!had_rival && (former != seen || clc_is_unordered(clc, region, 0, seen, when))) {
      clc->rival = former;
      atomic_or(cell, CLC_READABLE);
    }
    clc_check(clc, region, cell + CLC_READERS, region->cell_words - CLC_READERS, offset, 0, 0, site);
  }
  return clc->rival != 0;
}

/* A release in one group and an acquire in another are taken to order all that came before and after. */
CLC_INLINE void clc_release(CLC_CONTEXT) {
  if (clc->group < clc->table->groups)
    atomic_max(&clc_group_words(clc, clc->group)[CLC_RELEASED], clc->now | (CLC_BARRIER_STEP - 1));
}

CLC_INLINE void clc_acquire(CLC_CONTEXT) {
  if (clc->group < clc->table->groups) clc_group_words(clc, clc->group)[CLC_ACQUIRED] = 1;
}
