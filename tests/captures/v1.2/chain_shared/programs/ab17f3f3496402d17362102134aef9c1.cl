
kernel void warm_up(global int* state) { state[get_global_id(0)] += 1; }
kernel void advance(global const int* state, global const int* forcing, global int* next) {
  int i = get_global_id(0);
  next[i] += state[i] + forcing[i];
}
kernel void wrap(global int* state) { state[get_global_id(0)] %= 1000; }
kernel void total(global const int* state, global int* sum) {
  for (int i = *sum = 0; i < 256; ++i) *sum += state[i];
}


__constant int pyopencl_defeat_cache_29fecae658944503bbebdb8b17baad0f = 0;