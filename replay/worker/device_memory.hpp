#pragma once

#include <map>
#include <memory>

#include "launch/relocation.hpp"
#include "replay/worker/transfers.hpp"

namespace clc::replay {

// A workload's memory on the device. From outside, its pointers always have their captured values.
class DeviceMemory {
 public:
  explicit DeviceMemory(const Device& device) : device_(device) {}

  // Turns to another workload. It keeps the storage that the last one used in the same way, and frees the
  // rest.
  void lay_out(const Chain& chain, const MemoryChanges& changes);
  const Layout& layout() const { return layout_; }
  // Whether it holds a block only for as long as the chain needs it. Then these come before each step, and
  // the second before each run.
  bool is_frugal() const { return !births_.empty(); }
  bool changes_before(size_t step) const { return births_.contains(step) || deaths_.contains(step); }
  void enter_step(size_t step);
  void release_all();

  // Before a kernel runs.
  void forget_contents() {
    known_.clear();
    being_read_ = nullptr;
  }
  // For a command, after which nothing is known of the contents.
  StoredArea hand_over(const Area& area);
  // `declared` is the list that the kernel was last told of, and is kept up to date.
  void set_arguments(cl_kernel kernel, const CapturedLaunch& launch, std::vector<format::Id>& declared);

  // These wait for the device. `from` counts in the area's rows, end to end.
  std::vector<std::byte> read(const Area& area, uint64_t from, uint64_t count);
  // Of each chunk. `see` is shown them too.
  std::vector<Hash> hash(const Area& area, const std::function<void(ByteView, Hash)>& see = {});
  // What hash() has found, by allocation, offset and size, where it still holds. It is forgotten here.
  using Known = std::map<std::array<uint64_t, 3>, std::vector<Hash>>;
  Known take_known() { return std::exchange(known_, {}); }
  // The area's storage, for writes that end with its end_writing().
  Storage& begin_writing(const Area& area);

  // Reads it piece by piece, and writes back what `change` makes of each. It must have no gaps.
  void edit(const Area& area, uint64_t piece,
            const std::function<void(uint64_t, std::span<std::byte>)>& change);

  // Gives captured pointers their values on this device, in bytes that are to stand at `offset`. Refuses if
  // there are any and the device has no such memory.
  void relocate(std::span<std::byte> bytes, uint64_t offset) const;
  // Only that refusal.
  void check_pointers(ByteView bytes) const;
  // As it was, unless it points into memory here.
  uint64_t captured_address(uint64_t address) const {
    to_capture_.apply(std::as_writable_bytes(std::span(&address, 1)));
    return address;
  }

 private:
  void plan_lifetimes(const Chain& chain);
  void allocate(size_t block);
  void release(size_t block);
  Storage& readable(size_t block);
  void read_run(const Area& run, std::span<std::byte> into);
  void find_reused_addresses();

  const Device& device_;
  const format::Process* process_ = nullptr;
  bool is_reusable_ = false;
  bool is_lone_launch_ = true;
  uint32_t move_ = 0;
  Layout layout_;
  std::vector<std::unique_ptr<Storage>> storages_;  // by block
  std::multimap<size_t, size_t> births_;            // blocks, by the step that they come before
  std::multimap<size_t, size_t> deaths_;
  const Storage* being_read_ = nullptr;
  Known known_;
  Relocation to_device_;
  Relocation to_capture_;
  Relocation reused_;  // addresses that the application gave to several allocations in turn
  bool pointers_work_ = true;
  std::vector<std::byte> staging_;
};

// Memory moves in batches, so that the host never holds a large allocation whole.
constexpr size_t kBatchChunks = 32;
constexpr uint64_t kBatchSize = kBatchChunks * format::kChunkSize;

}  // namespace clc::replay
