#include "replay/worker/costs/prices.hpp"

#include <cmath>
#include <ctime>
#include <fstream>

#include "common/base/installation.hpp"
#include "common/base/text.hpp"
#include "probe/runtime/records.h"

namespace clc::replay {
namespace {

using probe::Effort;

constexpr double kLongEnoughNs = 3e6;
constexpr int kYardstickRuns = 4;
constexpr std::array<uint64_t, 3> kStreamSizes{256 << 10, 8 << 20, kLargestYardstick};

fs::path prices_folder(const Device& device) {
  if (user_cache_folder().empty()) return {};
  const std::string identity = fmt::format("{} {} {}", device.info.name, device.info.driver,
                                           device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
  return user_cache_folder() / "clcapture/prices" / hash128(bytes_of(identity)).hex();
}

// One yardstick, built and given its memory.
class YardstickRun {
 public:
  YardstickRun(const Device& device, const Yardstick& yardstick, const std::string& options)
      : device_(device) {
    const char* text = yardstick.source.c_str();
    cl_context context = device.context.get();
    program_.reset(create("create a program", clCreateProgramWithSource, context, 1, &text, nullptr));
    check(clBuildProgram(program_.get(), 1, &device.id, options.c_str(), nullptr, nullptr), "build a kernel");
    kernel_.reset(create("create a kernel", clCreateKernel, program_.get(), "measure"));
    items = yardstick.memory == Yardstick::Memory::kLarge ? kLargestYardstick / sizeof(cl_float16)
                                                          : units_ * (is_cpu_ ? 1024 : 8192);
    std::vector<float> in(kYardstickFloats);
    for (size_t at = 0; at + 1 < in.size(); ++at)
      in[at] = 0.25F + 0.65F * static_cast<float>(at * 37 % 101) / 101;
    give(create("allocate memory", clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, in.size() * sizeof(float),
                in.data()),
         0);
    const size_t bytes = yardstick.bytes > 0 ? yardstick.bytes : items * sizeof(float);
    give(create("allocate memory", clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, nullptr), 1);
    const cl_float zero = 0;
    check(clEnqueueFillBuffer(device.queue.get(), memory_.back().get(), &zero, sizeof zero, 0, bytes, 0,
                              nullptr, nullptr),
          "fill memory");
    if (yardstick.memory == Yardstick::Memory::kSmall || yardstick.memory == Yardstick::Memory::kLarge)
      return;
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, kYardstickImageEdge, kYardstickImageEdge};
    std::vector<cl_float4> pixels(size_t{kYardstickImageEdge} * kYardstickImageEdge);
    give(create("create an image", clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape,
                pixels.data()),
         3);
  }

  // On a CPU it goes by processor time, which other work does not lengthen.
  double busy_ns(cl_int rounds) {
    const std::clock_t before = std::clock();
    const double elapsed = elapsed_ns(rounds, items);
    return is_cpu_ ? std::min(elapsed, 1e9 / CLOCKS_PER_SEC * (std::clock() - before) / units_) : elapsed;
  }

  double elapsed_ns(cl_int rounds, size_t global) {
    const size_t local = std::min<uint64_t>(kYardstickGroup, device_.info.max_group_size);
    check(clSetKernelArg(kernel_.get(), 2, sizeof rounds, &rounds), "take an argument");
    const double start = seconds_now();
    check(clEnqueueNDRangeKernel(device_.queue.get(), kernel_.get(), 1, nullptr, &global, &local, 0, nullptr,
                                 nullptr),
          "launch a kernel");
    check(clFinish(device_.queue.get()), "run a kernel");
    return 1e9 * (seconds_now() - start);
  }

  size_t items = 0;

 private:
  void give(cl_mem memory, cl_uint index) {
    memory_.emplace_back(memory);
    check(clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), &memory), "take an argument");
  }

  const Device& device_;
  const bool is_cpu_ = (device_.info.type & CL_DEVICE_TYPE_CPU) != 0;
  const size_t units_ = device_.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  ProgramHandle program_;
  KernelHandle kernel_;
  std::vector<MemoryHandle> memory_;
};

}  // namespace

Prices::Prices(Session& session, bool has_relaxed_math)
    : session_(session),
      options_(has_relaxed_math ? "-w -cl-fast-relaxed-math" : "-w"),
      folder_(prices_folder(session.device)) {}

double Prices::measure(const Yardstick& yardstick) const {
  session_.activity.enter(Stage::kBuilding);
  YardstickRun run(session_.device, yardstick, options_);
  run.busy_ns(1);
  session_.activity.enter(Stage::kPreparing);
  if (yardstick.name == empty_yardstick().name) {
    std::vector<double> times(50);
    std::ranges::generate(times, [&] { return run.elapsed_ns(1, kYardstickGroup); });
    return estimate_median(times).median;
  }
  cl_int rounds = 1;
  while (yardstick.memory != Yardstick::Memory::kLarge && rounds < (1 << 22) &&
         run.busy_ns(rounds) < kLongEnoughNs)
    rounds *= 2;
  double least = INFINITY;
  for (int time = 0; time < kYardstickRuns; ++time) least = std::min(least, run.busy_ns(rounds));
  return least / (yardstick.times_in_round * rounds * run.items);
}

double Prices::of(const Yardstick& yardstick) {
  const auto [known, is_new] = known_.try_emplace(yardstick.name);
  double& price = known->second;
  const fs::path file = folder_ / hash128(bytes_of(options_ + yardstick.source)).hex();
  if (!is_new || (!folder_.empty() && (std::ifstream(file) >> price) && price > 0)) return price;
  try {
    price = measure(yardstick);
  } catch (const Refusal&) {
    if (session_.device.fault() != CL_SUCCESS) throw;
    return price = 0;
  }
  // Without the cache, it only takes longer.
  std::error_code ignored;
  if (!folder_.empty() && (fs::create_directories(folder_, ignored), !ignored))
    std::ofstream(file) << price << ' ' << yardstick.name << '\n';
  return price;
}

double Prices::of(const probe::Operation& operation, bool is_contended) {
  // What one instruction can move.
  constexpr double kWidestAccess = 32;
  const auto simple = [&](const std::string& type) {
    const TypeRef known = builtin_type(type);
    if (!known) return of(arithmetic_yardstick("int"));
    const Scalar scalar = is_floating(known->scalar)    ? known->scalar
                          : size_of(known->scalar) == 8 ? Scalar::kI64
                                                        : Scalar::kI32;
    return of(arithmetic_yardstick(vector_type(scalar, known->count)->name));
  };
  switch (operation.effort) {
    case Effort::kArithmetic:
      return simple(operation.types[0]);
    case Effort::kFunction: {
      const auto is_known = [](std::string type) {
        return std::erase(type, '*'), builtin_type(type) != nullptr;
      };
      const double addition = simple(operation.types[0]);
      if (!std::ranges::all_of(operation.types, is_known)) return addition;
      const probe::Operation idle{.types = {"float", "float"}};
      return std::max(of(function_yardstick(operation)) - of(function_yardstick(idle)), 0.0) + addition;
    }
    case Effort::kBranch:
    case Effort::kCall:
      return simple("int");
    case Effort::kLoad:
    case Effort::kStore:
      return of(memory_yardstick(operation, false)) * std::max(1.0, operation.bytes / kWidestAccess) *
             (operation.space == CLC_PRIVATE ? 0.5 : 1);
    default:
      return of(memory_yardstick(operation, is_contended));
  }
}

bool Prices::is_costly(const probe::Operation& function) {
  constexpr double kSeveral = 4;
  return of(function, false) > kSeveral * of({.types = function.types}, false);
}

Peaks Prices::peaks(uint64_t span) {
  const auto rate = [](double amount, double ns) { return ns > 0 ? amount / ns : 0; };
  const uint64_t size = *std::ranges::lower_bound(kStreamSizes, std::min(span, kStreamSizes.back()));
  return {std::max(rate(1, of(arithmetic_yardstick("float"))), rate(16, of(arithmetic_yardstick("float16")))),
          rate(1, of(bandwidth_yardstick(size))), rate(1, of(bandwidth_yardstick(kStreamSizes.front()))),
          of(empty_yardstick())};
}

}  // namespace clc::replay
