// Multiplies two square matrices in tiles that each work-group keeps in local memory.
//
// There are two things to tune. TILE must equal the work-group's width and height: any other pair gives a
// wrong product. UNROLL can change alone, to any divisor of TILE.
#include "samples/sample.hpp"

constexpr const char* kSource = R"(#ifndef TILE
#define TILE 4
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

kernel void matrix_multiply(global const float* a, global const float* b,
                            global float* product, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int column = get_global_id(0), row = get_global_id(1);
  // The remainder keeps a work-group of the wrong size inside the tiles.
  const int x = get_local_id(0) % TILE, y = get_local_id(1) % TILE;

  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k += UNROLL) {
#pragma unroll
      for (int u = 0; u < UNROLL; ++u) sum += a_tile[y][k + u] * b_tile[k + u][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) product[row * n + column] = sum;
}
)";

constexpr size_t kTile = 4;
constexpr size_t kLargestTile = 32;

// Small multiples of a quarter, whose sums of products are exact in any order.
static std::vector<float> make_matrix(size_t n, size_t period) {
  std::vector<float> matrix(n * n);
  for (size_t i = 0; i < matrix.size(); ++i) matrix[i] = 0.25F * (i % period) - 1;
  return matrix;
}

static std::vector<float> multiply_on_host(const std::vector<float>& a, const std::vector<float>& b,
                                           size_t n) {
  std::vector<float> product(n * n);
  for (size_t row = 0; row < n; ++row)
    for (size_t k = 0; k < n; ++k)
      for (size_t column = 0; column < n; ++column)
        product[row * n + column] += a[row * n + k] * b[k * n + column];
  return product;
}

int main(int argc, char** argv) {
  const size_t n = size_argument(argc, argv, 64, 4096);
  const std::vector<float> a = make_matrix(n, 11);
  const std::vector<float> b = make_matrix(n, 13);

  Sample sample(kSource, "");
  cl_kernel kernel = sample.kernel("matrix_multiply");
  cl_mem product = sample.upload(std::vector<float>(n * n));
  Sample::set_arguments(kernel, sample.upload(a), sample.upload(b), product, cl_int(n));
  const size_t side = round_up(n, kLargestTile);
  sample.launch(kernel, {side, side}, {kTile, kTile});

  const bool right = sample.download<float>(product, n * n) == multiply_on_host(a, b, n);
  std::printf("matrix_multiply: %zu x %zu, %s\n", n, n, right ? "right" : "WRONG");
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
