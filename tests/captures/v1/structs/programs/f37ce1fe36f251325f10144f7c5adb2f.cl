
#ifndef FLOAT_DRIFT
#define FLOAT_DRIFT 0
#endif
#ifndef INTEGER_DRIFT
#define INTEGER_DRIFT 0
#endif
typedef float number;
typedef number real;
typedef struct { real mass; int charge; } Particle;
typedef struct { char tag; ulong wide; short pair[2]; } Padded;
real drifted(real x) { return as_float(as_uint(x) + FLOAT_DRIFT); }

kernel void weigh(global Particle* particles, global real* masses, Particle extra) {
  particles[1].mass = drifted(particles[1].mass + extra.mass);
  particles[1].charge += extra.charge + INTEGER_DRIFT;
  masses[0] = drifted(particles[0].mass);
}
kernel void by_value(global uint* out, char tiny, ushort small, float real_number, int3 three, uchar16 sixteen,
                     Padded padded) {
  out[0] = tiny; out[1] = small; out[2] = as_uint(real_number); out[3] = three.z; out[4] = sixteen.sf;
  out[5] = padded.tag; out[6] = padded.wide >> 32; out[7] = padded.pair[1];
}
kernel void split(global uint* out, ulong wide) { out[0] = wide; out[1] = wide >> 32; }
kernel void optional(global uint* out, global const uint* maybe) { out[0] += maybe ? maybe[0] : 1; }
kernel void mirror(global uint* out, local uint* scratch) {
  size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1),
         z = get_global_id(2) - get_global_offset(2);
  size_t row = get_local_id(2) * 2;
  scratch[row + get_local_id(0)] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_global_id(2);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(z * 3 + y) * 4 + x] = scratch[row + 1 - get_local_id(0)];
}
