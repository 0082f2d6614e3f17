// Adds two vectors: one kernel, one launch.
#include "samples/sample.hpp"

constexpr const char* kSource = R"(kernel void vector_add(global const float* a, global const float* b,
                       global float* sum, uint count) {
  size_t i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
}
)";

int main(int argc, char** argv) {
  const size_t count = size_argument(argc, argv, 4096, 1 << 26);
  std::vector<float> a(count);
  std::vector<float> b(count);
  for (size_t i = 0; i < count; ++i) {
    a[i] = 0.5F * i;
    b[i] = 1.0F + i % 7;
  }

  Sample sample(kSource, "");
  cl_kernel kernel = sample.kernel("vector_add");
  cl_mem sum = sample.upload(std::vector<float>(count));
  Sample::set_arguments(kernel, sample.upload(a), sample.upload(b), sum, cl_uint(count));
  sample.launch(kernel, {round_up(count, 64)});

  const std::vector<float> result = sample.download<float>(sum, count);
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) wrong += result[i] != a[i] + b[i];
  std::printf("vector_add: %zu elements, %zu wrong\n", count, wrong);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
