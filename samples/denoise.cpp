// The tutorial's application. It takes the noise out of a short video, and measures its brightness.
// denoise.cl has a race and a slow line, both on purpose.
#include <random>
#include <string>

#include "embedded/denoise_source.hpp"
#include "samples/sample.hpp"

constexpr int kWidth = 64;
constexpr int kHeight = 40;
constexpr int kPixels = kWidth * kHeight;
constexpr size_t kBins = 64;

// A bright disc that moves across a dark background, with a camera's noise.
static std::vector<float> film(size_t frame) {
  std::minstd_rand noise(frame + 1);
  const int disc_x = 16 + int(frame * 2 % 32);
  std::vector<float> image;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const bool in_disc = (x - disc_x) * (x - disc_x) + (y - 20) * (y - 20) < 12 * 12;
      image.push_back(float((in_disc ? 700 : 200) + noise() % 150) / 1000);
    }
  }
  return image;
}

int main(int argc, char** argv) {
  const size_t frames = size_argument(argc, argv, 12, 1000000);
  Sample sample(std::string(clc::embedded::denoise_source).c_str(), "");
  cl_kernel denoise = sample.kernel("denoise");
  cl_kernel histogram = sample.kernel("histogram");
  cl_mem noisy = sample.upload(std::vector<float>(kPixels));
  cl_mem clean = sample.upload(std::vector<float>(kPixels));
  cl_mem counts = sample.upload(std::vector<cl_uint>(kBins));
  Sample::set_arguments(denoise, noisy, clean, kWidth, kHeight);
  Sample::set_arguments(histogram, clean, counts, kPixels);

  size_t counted = 0;
  size_t bright = 0;
  for (size_t frame = 0; frame < frames; ++frame) {
    sample.overwrite(noisy, film(frame));
    sample.launch(denoise, {kWidth, kHeight});
    sample.launch(histogram, {kBins}, {kBins});
    const std::vector<cl_uint> bins = sample.download<cl_uint>(counts, kBins);
    for (size_t i = 0; i < bins.size(); ++i) {
      counted += bins[i];
      if (i >= kBins / 2) bright += bins[i];
    }
  }
  std::printf("denoised %zu frames: %zu pixels, %zu of them bright\n", frames, counted, bright);
}
