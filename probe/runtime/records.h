/* What the host and a probed kernel both read. It is OpenCL C and C++ at once. */
#ifndef CLC_RECORDS_H
#define CLC_RECORDS_H

enum {
  CLC_PRIVATE,
  CLC_GLOBAL,
  CLC_LOCAL,
  CLC_CONSTANT,
  CLC_GENERIC
};

/* Regions that are no variable and no argument. */
enum {
  CLC_NULL_REGION,
  CLC_UNTRACED_REGION, /* of a pointer that came from memory or from a number */
  CLC_NAMED_REGIONS
};

/* Bits of a sampler. */
enum {
  CLC_UNADDRESSED = 1, /* it leaves coordinates outside the image undefined */
  CLC_NORMALIZED = 2,
  CLC_LINEAR = 4
};

/* In a footprint, a word has a bit for each of so many bytes or pixels that is read, and above those, written. */
enum {
  CLC_TOUCHES_IN_WORD = 16
};

/* With what a record's `a` and `b` hold. */
enum {
  CLC_OUTSIDE = 1,    /* the offset, and the bytes accessed */
  CLC_BAD_INDEX,      /* the index, and the array's length */
  CLC_MISALIGNED,     /* the offset, and the alignment that is needed */
  CLC_BAD_PIXEL,      /* the coordinate, and the image's extent times 4 plus the axis */
  CLC_RACE,           /* the offset, and whether a barrier with another fence lies between */
  CLC_UNEVEN,         /* how often each of the two work-items arrived */
  CLC_NEVER_AWAITED,  /* nothing */
  CLC_UNDEFINED_READ, /* the offset; it is no fault until one of the next two names its site */
  CLC_UNDEFINED_USE,
  CLC_UNDEFINED_STORE, /* a plain copy, to global memory */
  CLC_OVERFLOW,        /* the operands */
  CLC_ZERO_DIVISOR
};

enum {
  CLC_RECORDS = 1024,
  CLC_MOST_COUNTED = 1 << 24,
  CLC_MOST_ARRIVALS = 511,
  CLC_WHO = (1 << 29) - 1, /* the bits of a work-item's number, which counts from 1, group by group */
  CLC_NEVER_WRITTEN = 0x7fff /* a mark; any lower one is the site that first read such memory */
};

/* One for each event at each pair of sites. Its details are those of the first time. */
struct clc_record {
  uint key;
  uint count;
  uint event;
  uint region;
  uint site;
  uint other_site;
  uint who;
  uint other_who;
  ulong a;
  ulong b;
};

struct clc_log {
  uint local_size[3];
  uint is_full;
  uint has_untraced_access;
  uint has_too_many_barriers;
  uint has_parted_ways; /* the work-items of a group, at a branch that may decide on a barrier */
  uint has_run_out;     /* of rounds, with the barriers taken out */
  uint has_stored_undefined;
  uint ended_groups; /* a driver may drop the work-items that wait at a barrier for ever */
  struct clc_record records[CLC_RECORDS];
};

/* A region of global or local memory. Places in the shadow count in bytes, and 0 is none. */
struct clc_row {
  ulong address; /* of an allocation that only pointers in memory lead to */
  ulong lead;    /* the bytes ahead of where an argument points */
  ulong readable;
  ulong writable;
  ulong cells;
  ulong first_cell; /* the granules that this pass watches for races */
  ulong cell_count;
  ulong marks;
};

/* It stands ahead of the rows. */
struct clc_table {
  ulong group_words;
  uint groups;
  uint first_group; /* those whose local memory this pass watches, and whose other faults it counts */
  uint group_count;
  uint first_allocation; /* rows, by address */
  uint rows;
  uint zero; /* that no optimiser knows */
};

/* Each work-group's words in the shadow. One for each barrier may follow. */
enum {
  CLC_HISTORY,
  CLC_ENDED,
  CLC_RELEASED,
  CLC_ACQUIRED,
  CLC_GROUP_WORDS
};

#endif
