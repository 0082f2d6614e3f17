
kernel void stir(global const uint* in, global uint* out, uint count, uint step) {
  for (uint i = 0; i < count; ++i) out[i] = out[i] * 3 + in[i] + step;
}
kernel void stir_too(global const uint* in, global uint* out, uint count, uint step) {
  for (uint i = 0; i < count; ++i) out[i] = out[i] * 3 + in[i] + step;
}
