#include "icd_layer/snapshot/device_hasher.hpp"

#include <random>

namespace clc::layer {
namespace {

constexpr size_t kGroupItems = 64;
constexpr size_t kChunkQuads = format::kChunkSize / sizeof(cl_uint4);

// A work-group takes a chunk, and its work-items every 64th quad of words.
constexpr const char* kHasherSource = R"(
kernel void clcapture_fingerprint(global const uint* data, global const uint* key, global ulong* prints) {
  local ulong sums[64][4];
  size_t item = get_local_id(0), chunk = get_group_id(0);
  ulong4 sum = 0;
  for (size_t quad = item; quad < 4096; quad += 64) {
    uint4 words = vload4(chunk * 4096 + quad, data);
    uint4 a = words + vload4(quad, key), b = words + vload4(quad + 1, key);
    uint4 c = words + vload4(quad + 2, key), d = words + vload4(quad + 3, key);
    sum += (ulong4)(a.x, b.x, c.x, d.x) * (ulong4)(a.y, b.y, c.y, d.y) +
           (ulong4)(a.z, b.z, c.z, d.z) * (ulong4)(a.w, b.w, c.w, d.w);
  }
  vstore4(sum, 0, sums[item]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= 4) return;
  ulong total = 0;
  for (int other = 0; other < 64; ++other) total += sums[other][item];
  prints[4 * chunk + item] = total;
})";
static_assert(kChunkQuads == 4096);

struct HashKey {
  HashKey() {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device(), device(), device(), device(), device()};
    std::ranges::generate(words, std::mt19937(seed));
  }

  std::array<uint32_t, 4 * (kChunkQuads + 3)> words;
};

using OwnBuffer = std::unique_ptr<_cl_mem, decltype(Api::clReleaseMemObject)>;

class DeviceHasher {
 public:
  explicit DeviceHasher(const Queue& queue)
      : program_(nullptr, queue.api.clReleaseProgram), key_(nullptr, queue.api.clReleaseMemObject) {
    const Api& api = queue.api;
    const char* source = kHasherSource;
    auto& words = per_process<HashKey>().words;
    program_.reset(api.clCreateProgramWithSource(queue.context, 1, &source, nullptr, nullptr));
    if (!program_ ||
        api.clBuildProgram(program_.get(), 1, &queue.device_handle, "", nullptr, nullptr) != CL_SUCCESS)
      return;
    key_.reset(api.clCreateBuffer(queue.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof words,
                                  words.data(), nullptr));
  }

  // Throws Error. The kernel is made anew, since some drivers keep its last arguments alive.
  std::vector<Fingerprint> run(const Queue& queue, const Memory& memory) const {
    const Api& api = queue.api;
    if (!key_) fail("it does not build");
    std::vector<Fingerprint> prints(memory.record.size / format::kChunkSize);
    const size_t bytes = prints.size() * sizeof(Fingerprint);
    const OwnBuffer results(api.clCreateBuffer(queue.context, CL_MEM_WRITE_ONLY, bytes, nullptr, nullptr),
                            api.clReleaseMemObject);
    const std::unique_ptr<_cl_kernel, decltype(Api::clReleaseKernel)> kernel(
        api.clCreateKernel(program_.get(), "clcapture_fingerprint", nullptr), api.clReleaseKernel);
    if (!results || !kernel) fail("there is no room for it");
    const std::array buffers{memory.handle, key_.get(), results.get()};
    if (memory.handle == nullptr) {
      const auto set_pointer =
          reinterpret_cast<clSetKernelArgMemPointerINTEL_fn>(api.clGetExtensionFunctionAddressForPlatform(
              queue.device.platform, "clSetKernelArgMemPointerINTEL"));
      check(set_pointer != nullptr ? set_pointer(kernel.get(), 0, memory.pointer()) : CL_INVALID_OPERATION,
            "an argument");
    }
    for (cl_uint index = 0; index < buffers.size(); ++index) {
      if (buffers[index] != nullptr)
        check(api.clSetKernelArg(kernel.get(), index, sizeof(cl_mem), &buffers[index]), "an argument");
    }
    const size_t items = prints.size() * kGroupItems;
    cl_event hashed = nullptr;
    check(api.clEnqueueNDRangeKernel(queue.handle, kernel.get(), 1, nullptr, &items, &kGroupItems, 0, nullptr,
                                     &hashed),
          "the launch");
    const Event owned(api, hashed);
    check(owned.wait(), "the launch");
    check(api.clEnqueueReadBuffer(queue.handle, results.get(), CL_TRUE, 0, bytes, prints.data(), 0, nullptr,
                                  nullptr),
          "the read");
    return prints;
  }

 private:
  std::unique_ptr<_cl_program, decltype(Api::clReleaseProgram)> program_;
  OwnBuffer key_;
};

struct DeviceHashers {
  std::mutex mutex;  // for all below
  std::map<cl_context, std::map<cl_device_id, std::shared_ptr<const DeviceHasher>>> built;
  std::set<const Device*> unfit;
};

// Null where there can be none.
std::shared_ptr<const DeviceHasher> hasher_for(const Queue& queue) {
  auto& hashers = per_process<DeviceHashers>();
  std::unique_lock lock(hashers.mutex);
  // Once the application has released its context, nothing would tell us when to let go.
  if (hashers.unfit.contains(&queue.device) || handles<Context>().find(queue.context) == nullptr)
    return nullptr;
  if (auto known = hashers.built[queue.context][queue.device_handle]) return known;
  lock.unlock();
  auto made = std::make_shared<const DeviceHasher>(queue);
  lock.lock();
  if (hashers.built.contains(queue.context)) hashers.built[queue.context][queue.device_handle] = made;
  return made;
}

}  // namespace

Fingerprint fingerprint_on_host(ByteView chunk) {
  const auto& key = per_process<HashKey>().words;
  Fingerprint sums{};
  for (size_t word = 0; word < 4 * kChunkQuads; word += 2) {
    const auto pair = load<std::array<uint32_t, 2>>(&chunk[word * sizeof(uint32_t)]);
    for (size_t shift = 0; shift < sums.size(); ++shift)
      sums[shift] += uint64_t{pair[0] + key[word + 4 * shift]} * (pair[1] + key[word + 4 * shift + 1]);
  }
  return sums;
}

std::vector<Fingerprint> fingerprints_on_device(const Queue& queue, const Memory& memory) try {
  const std::shared_ptr<const DeviceHasher> hasher = hasher_for(queue);
  return hasher ? hasher->run(queue, memory) : std::vector<Fingerprint>();
} catch (const Error&) {
  distrust_fingerprints(queue);
  return {};
}

void distrust_fingerprints(const Queue& queue) {
  auto& hashers = per_process<DeviceHashers>();
  const std::lock_guard lock(hashers.mutex);
  hashers.unfit.insert(&queue.device);
}

void release_hashers(cl_context context) {
  auto& hashers = per_process<DeviceHashers>();
  std::unique_lock lock(hashers.mutex);
  const auto released_after_unlocking = hashers.built.extract(context);
  lock.unlock();
}

}  // namespace clc::layer
