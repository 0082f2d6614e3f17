// A kernel with a bug: it writes one element past the end of its output. Most drivers pad their buffers, so
// the result is right and nobody notices. `clcapture run --sanitize` names the line.
#include "samples/sample.hpp"

constexpr const char* kSource =
    R"(kernel void differences(global const int* values, global int* steps, uint count) {
  size_t i = get_global_id(0);
  // Between `count` values there are only count - 1 steps.
  if (i < count) steps[i] = values[min(i + 1, (size_t)count - 1)] - values[i];
}
)";

int main(int argc, char** argv) {
  // An even number of values gives an odd number of steps, which leaves padding for the stray write.
  const size_t count = round_up(size_argument(argc, argv, 1000, 1 << 26), 2);
  std::vector<cl_int> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = cl_int(i * i % 1009);

  Sample sample(kSource, "");
  cl_kernel kernel = sample.kernel("differences");
  cl_mem steps = sample.upload(std::vector<cl_int>(count - 1));
  Sample::set_arguments(kernel, sample.upload(values), steps, cl_uint(count));
  sample.launch(kernel, {round_up(count, 64)});

  const std::vector<cl_int> result = sample.download<cl_int>(steps, count - 1);
  size_t wrong = 0;
  for (size_t i = 0; i + 1 < count; ++i) wrong += result[i] != values[i + 1] - values[i];
  std::printf("out_of_bounds: %zu steps, %zu wrong\n", count - 1, wrong);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
