
kernel void derive(global const uint* in, global uint* out) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
kernel void paint(global const uint* in, write_only image1d_t out) {
  write_imageui(out, (int)get_global_id(0), in[get_global_id(0)] + 1);
}
kernel void paint_buffer(global const uint* in, write_only image1d_buffer_t out) {
  write_imageui(out, (int)get_global_id(0), in[get_global_id(0)] + 1);
}
kernel void follow(global const ulong* table, uint at) { ((global uint*)table[at])[get_global_id(0)] += 1; }
kernel void dawdle(global uint* state) {
  for (int i = 0; i < 5000000; ++i) *(volatile global uint*)state += i;
}
