/* Regions, and whether an access stays inside its own. */
CLC_INLINE clc_region clc_unshared(uint id, uint space, ulong size, uint shift, __private ushort* marks) {
  clc_region region = {0, size, space == CLC_CONSTANT ? 0 : size, 0, 0, 0, 0, marks, id, space, shift, 0};
  return region;
}

CLC_INLINE __global const struct clc_row* clc_row_of(CLC_CONTEXT, uint id) {
  return (__global const struct clc_row*)(clc->table + 1) + id;
}

CLC_INLINE clc_region clc_shared(CLC_CONTEXT, uint id, uint space, ulong address, uint shift, uint cell_words) {
  __global const struct clc_row* row = clc_row_of(clc, id);
  clc_region region = {address - row->lead, row->readable, row->writable, 0, row->first_cell, row->cell_count,
                       0, 0, id, space, shift, cell_words};
  region.cells = (volatile __global uint*)(clc->shadow + row->cells);
  region.marks = row->marks ? (__global ushort*)(clc->shadow + row->marks) : 0;
  if (space == CLC_LOCAL) {
    ulong earlier = (clc->group - clc->table->first_group) * region.cell_count;
    region.first_cell = 0;
    region.cells += earlier * cell_words;
    region.marks = row->marks && clc->is_counted ? region.marks + earlier : 0;
    region.cell_count = clc->is_counted && cell_words ? region.cell_count : 0;
  }
  return region;
}

CLC_INLINE CLC_REGION clc_at(__private clc_region* region, ulong address) {
  region->begin = address;
  return region;
}

#if CLC_IS_ON_CPU
/* It has one space of addresses. PoCL 3.1 also refuses the casts below, though it claims OpenCL C 2.0. */
#define clc_address(region, pointer) (ulong)(size_t)(pointer)
#elif CLC_HAS_GENERIC
/* A device may number one byte otherwise in the generic space. */
CLC_INLINE ulong clc_address(CLC_REGION region, const volatile void* pointer) {
  if (region->space == CLC_LOCAL) return (size_t)(const volatile __local void*)pointer;
  if (region->space == CLC_PRIVATE) return (size_t)(const volatile __private void*)pointer;
  return (size_t)(const volatile __global void*)pointer;
}
#endif

CLC_INLINE bool clc_fits(ulong offset, ulong size, ulong limit) {
  return offset < (limit >= size ? limit - size + 1 : 0);
}

/* Each of these returns whether the access may go ahead. `skew` is its pointer's own offset. */
CLC_INLINE bool clc_reach(CLC_CONTEXT, CLC_REGION region, ulong offset, ulong size, ulong skew, uint alignment,
                          bool reads, bool writes, uint site) {
  ulong limit = !writes ? region->readable : reads && !region->readable ? 0 : region->writable;
  if (clc_fits(offset, size, limit) & ((skew & (alignment - 1)) == 0)) return true;
  bool is_inside = clc_fits(offset, size, region->readable | region->writable);
  bool is_skewed = is_inside && (skew & (alignment - 1)) != 0;
  clc_report(clc, is_skewed ? CLC_MISALIGNED : CLC_OUTSIDE, region->id, site, is_skewed ? skew : offset,
             is_skewed ? alignment : size);
  clc->has_strayed |= !is_inside || is_skewed;
  return is_inside && !is_skewed;
}

CLC_INLINE bool clc_index(CLC_CONTEXT, long index, ulong length, uint site) {
  if ((ulong)index < length) return true;
  clc_report(clc, CLC_BAD_INDEX, 0, site, index, length);
  clc->has_strayed |= 1;
  return false;
}

CLC_INLINE bool clc_pixel(CLC_CONTEXT, long coordinate, ulong extent, uint axis, uint sampler, uint site) {
  if (!(sampler & CLC_UNADDRESSED) || (ulong)coordinate < extent) return true;
  clc_report(clc, CLC_BAD_PIXEL, 0, site, coordinate, extent * 4 + axis);
  clc->has_strayed |= 1;
  return false;
}

CLC_INLINE long clc_sampled(float coordinate, ulong extent, uint sampler) {
  return convert_long_sat_rtn(sampler & CLC_NORMALIZED ? coordinate * extent : coordinate);
}

#if CLC_FOLLOWS_UNTRACED
/* `known` has the kernel's arguments and local variables, and then the latest others whose address was stored. */
#define CLC_ESCAPES 16

CLC_COLD void clc_escape(CLC_CONTEXT, CLC_REGION region) {
  if (region->id < CLC_NAMED_REGIONS || region->space == CLC_LOCAL || region->id < CLC_FIXED_REGIONS) return;
  /* Whatever it overlaps is either itself, or a variable of a function that has returned. */
  for (uint at = CLC_FIXED_REGIONS; at < CLC_FIXED_REGIONS + min(clc->escapes, (uint)CLC_ESCAPES); ++at) {
    __private clc_region* other = &clc->known[at];
    if (other->space != region->space || other->begin >= region->begin + region->readable ||
        region->begin >= other->begin + other->readable)
      continue;
    if (other->id == region->id && other->begin == region->begin) return;
    other->readable = other->writable = 0;
  }
  clc->known[CLC_FIXED_REGIONS + clc->escapes++ % CLC_ESCAPES] = *region;
}

CLC_COLD bool clc_look_up(CLC_CONTEXT, __private clc_region* found, ulong address, uint space) {
  for (uint at = CLC_NAMED_REGIONS; at < CLC_FIXED_REGIONS + min(clc->escapes, (uint)CLC_ESCAPES); ++at) {
    CLC_REGION each = &clc->known[at];
    if ((each->space == space || space == CLC_GENERIC) && address - each->begin < (each->readable | each->writable))
      return *found = *each, true;
  }
  if (space != CLC_GLOBAL && space != CLC_GENERIC) return false;
  uint low = clc->table->first_allocation, high = clc->table->rows;
  while (low < high) {
    uint middle = (low + high) / 2;
    __global const struct clc_row* row = clc_row_of(clc, middle);
    if (address - row->address < row->readable)
      return *found = clc_shared(clc, middle, CLC_GLOBAL, row->address, CLC_UNTRACED_SHIFT, CLC_UNTRACED_WORDS), true;
    if (address < row->address) high = middle; else low = middle + 1;
  }
  return false;
}

/* Such a pointer belongs to where the access lands; or else to where it points, which the access has left. */
CLC_INLINE void clc_trace(CLC_CONTEXT, __private clc_region* region, ulong pointer, ulong offset, uint space) {
  if (region->id != CLC_UNTRACED_REGION || clc_look_up(clc, region, pointer + offset, space) ||
      clc_look_up(clc, region, pointer, space))
    return;
  if (pointer == 0 && space != CLC_LOCAL) {
    region->id = CLC_NULL_REGION;
  } else if (space != CLC_LOCAL && (space != CLC_GLOBAL || CLC_HAS_PROGRAM_VARIABLES)) {
    clc->log->has_untraced_access = 1;
    region->readable = region->writable = ULONG_MAX;
  }
}
#endif
