#line 2 "denoise.cl"
// Averages each pixel with its neighbours. One that differs much gets little weight, so edges stay sharp.
kernel void denoise(global const float* in, global float* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float centre = in[y * width + x], sum = 0, total = 0;
  for (int row = max(y - 2, 0); row <= min(y + 2, height - 1); row++) {
    for (int column = max(x - 2, 0); column <= min(x + 2, width - 1); column++) {
      float value = in[row * width + column];
      float d = 5 * (value - centre);
      float weight = 1 / (1 + pow(d, 4));
      sum += weight * value;
      total += weight;
    }
  }
  out[y * width + x] = sum / total;
}

// Counts the pixels of each brightness. One work-group of 64 work-items fills the 64 bins.
kernel void histogram(global const float* image, global uint* counts, int pixels) {
  local uint bins[64];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < pixels; i += get_global_size(0)) {
    int bin = clamp((int)(image[i] * 64), 0, 63);
    bins[bin]++;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  counts[get_global_id(0)] = bins[get_local_id(0)];
}
