#include "icd_layer/snapshot/site.hpp"

#include "icd_layer/snapshot/selection.hpp"
#include "icd_layer/tracing/callstacks.hpp"

namespace clc::layer {
namespace {

// No padding, so its bytes can be hashed.
struct SiteKey {
  Range range;
  Id kernel;  // a kernel object's origin in a thread's cache; its record in the process's table
  Id queue;
  Id stack;
  uint32_t thread;
  uint32_t call;
  uint32_t generation;

  // Word by word: wide loads of what has just been stored would stall.
  bool operator==(const SiteKey& other) const {
    uint64_t difference = (range.dimensions ^ other.range.dimensions) | (kernel ^ other.kernel) |
                          (queue ^ other.queue) | (stack ^ other.stack) | (thread ^ other.thread) |
                          (call ^ other.call) | (generation ^ other.generation);
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; ++axis) {
      difference |= (range.global[axis] ^ other.range.global[axis]) |
                    (range.local[axis] ^ other.range.local[axis]) |
                    (range.offset[axis] ^ other.range.offset[axis]);
    }
    return difference == 0;
  }
};
static_assert(std::has_unique_object_representations_v<SiteKey>);

struct CachedSite {
  SiteKey key;
  Site site;
};

thread_local std::array<CachedSite, 32> cached_sites;

class SiteTable {
 public:
  Id intern(const SiteKey& key) {
    const std::lock_guard lock(mutex_);
    // An application may never repeat a range. Forgetting costs only a second record.
    if (ids_.size() == kMostRemembered) ids_.clear();
    const auto [entry, is_new] = ids_.try_emplace(hash128(std::as_bytes(std::span(&key, 1))));
    if (!is_new) return entry->second;

    const auto listed = [&](const Range::Extent& extent, bool is_given) {
      return std::vector<uint64_t>(extent.begin(), extent.begin() + (is_given ? key.range.dimensions : 0));
    };
    const Range& range = key.range;
    recorder().append(format::Site{{},
                                   entry->second = recorder().new_id(),
                                   key.kernel,
                                   key.queue,
                                   key.thread,
                                   listed(range.global, true),
                                   listed(range.local, range.local != Range::Extent{}),
                                   listed(range.offset, range.offset != Range::Extent{}),
                                   static_cast<format::LaunchCall>(key.call),
                                   key.stack});
    return entry->second;
  }

 private:
  static constexpr size_t kMostRemembered = 1 << 16;

  std::mutex mutex_;
  std::unordered_map<Hash, Id, HashHasher> ids_;
};

[[gnu::noinline]] Site describe_site(const Launch& launch, SiteKey key) {
  const std::shared_ptr<Build> build = build_for(launch.kernel.builds, launch.queue.device_handle);
  key.kernel = kernel_record_id(launch.kernel.name, build.get());
  // A launch on another queue may be the one that nothing orders, and only its snapshot can tell.
  const std::array work_size{key.range.global, key.range.local};
  return {per_process<SiteTable>().intern(key),
          key.stack,
          &tally_of(hash64(bytes_of(launch.kernel.name), build ? build->identity : 0)),
          hash64(std::as_bytes(std::span(work_size)), options().sanitize ? key.queue : 0),
          standing_choice(launch.kernel.name),
          !options().step.empty() && matches_glob(options().step, launch.kernel.name)};
}

}  // namespace

Site& site_of(const Launch& launch) {
  const Range& range = launch.range;
  const SiteKey key{range,
                    launch.kernel.origin,
                    launch.queue.id,
                    stack_if_wanted(),
                    this_thread_id(),
                    static_cast<uint32_t>(launch.call),
                    process_generation};
  const uint64_t mixed =
      key.kernel + 7 * key.queue + 31 * key.stack + 127 * (range.global[0] + 3 * range.global[1]);
  CachedSite& cached = cached_sites[mixed * 0x9e3779b97f4a7c15 >> 59];
  if (cached.key != key) cached = {key, describe_site(launch, key)};
  return cached.site;
}

}  // namespace clc::layer
