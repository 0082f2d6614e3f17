
kernel void warm_up(global int* state) { state[get_global_id(0)] += 1; }
kernel void advance(global const int* state, global const int* forcing, global int* next) {
  int i = get_global_id(0);
  next[i] += state[i] + forcing[i];
}
kernel void wrap(global int* state) { state[get_global_id(0)] %= 1000; }
kernel void total(global const int* state, global int* sum) {
  for (int i = *sum = 0; i < 256; ++i) *sum += state[i];
}

kernel void brighten(read_only image2d_t from, write_only image2d_t to) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagei(to, at, read_imagei(from, at) + 1);
}


__constant int pyopencl_defeat_cache_bbe26b6ef2764b73a6b2fdf0f785981b = 0;