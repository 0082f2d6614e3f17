
kernel void put(global uint* out, uint stride, uint base, uint step) {
  out[get_global_id(0) * stride] = base + step * (uint)get_global_id(0);
}
kernel void add(global const uint* in, global uint* out, uint more) {
  out[get_global_id(0)] = in[get_global_id(0)] + more;
}
kernel void paint(write_only image2d_t out) { write_imageui(out, (int2)(get_global_id(0), 3), (uint4)(9)); }
