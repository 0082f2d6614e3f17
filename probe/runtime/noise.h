/* What the worker tells a kernel with noise, as a uint4: a seed, an amplitude, a bit for each source that is to move, and
   these. */
#ifndef CLC_NOISE_H
#define CLC_NOISE_H
#define CLC_MEASURED 1 /* for an approximate function, its distance from the precise one on this device */
#define CLC_RELAXED 2 /* the bounds that the build's options allow */
#define CLC_FOREIGN 4 /* the bounds that are left to each device */
#define CLC_FLUSHES_HALF 8
#define CLC_FLUSHES_FLOAT 16
#define CLC_FLUSHES_DOUBLE 32
#define CLC_EXACT_TOO 64 /* also the operations that do not round */

/* The first source. Those past the last share its bit. */
#define CLC_DENORMALS 0
#define CLC_LAST_SOURCE 31
#endif
