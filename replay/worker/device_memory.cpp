#include "replay/worker/device_memory.hpp"

#include <set>

namespace clc::replay {
namespace {

using format::kChunkSize;

// Equal for blocks that can use the same storage.
std::string shape_of(const Block& block) {
  std::string shape = fmt::format("{} {}-{}", block.allocation->id, block.begin, block.end);
  std::set<std::pair<format::Id, uint64_t>> views;
  for (const View& view : block.views) views.emplace(view.memory->id, view.begin);
  for (const auto& [id, begin] : views) shape += fmt::format(" {}@{}", id, begin);
  return shape;
}

// The words that are aligned in the allocation.
std::span<std::byte> words_of(std::span<std::byte> bytes, uint64_t offset) {
  return bytes.subspan(std::min<uint64_t>(-offset % 8, bytes.size()));
}

}  // namespace

void DeviceMemory::lay_out(const Chain& chain, const MemoryChanges& changes) {
  // Memory that is to move must not get its old place back, and Oclgrind remembers what was once written.
  const bool reuses =
      std::exchange(process_, &chain.process) == &chain.process && is_reusable_ && changes.is_none();
  is_reusable_ = false;
  std::map<std::string, std::unique_ptr<Storage>> former;
  for (size_t block = 0; block < storages_.size(); ++block)
    former[shape_of(layout_.blocks[block])] = std::move(storages_[block]);
  storages_.clear();
  being_read_ = nullptr;
  layout_ = Layout(chain);
  is_lone_launch_ = chain.launches.size() == 1;
  move_ = changes.move;
  plan_lifetimes(chain);
  storages_.resize(layout_.blocks.size());
  for (size_t block = 0; block < storages_.size() && reuses && !is_frugal(); ++block)
    storages_[block] = std::move(former[shape_of(layout_.blocks[block])]);
  if (move_ == 0) former.clear();
  std::erase_if(known_, [&](const auto& entry) {
    const size_t block = layout_.block_of({static_cast<format::Id>(entry.first[0]), entry.first[1]});
    return block >= storages_.size() || !storages_[block] ||
           layout_.blocks[block].allocation->id != entry.first[0] ||
           entry.first[1] + entry.first[2] > layout_.blocks[block].end;
  });

  const Relocation previous = std::exchange(to_device_, {});
  to_capture_ = {};
  pointers_work_ = true;
  find_reused_addresses();
  for (size_t turn = 0; turn < storages_.size(); ++turn) {
    // A move changes the blocks' order, and their distances too.
    const size_t block = move_ % 2 == 1 ? storages_.size() - 1 - turn : turn;
    if (!is_frugal()) allocate(block);
  }
  // The same captured bytes may now stand for other bytes on the device.
  if (to_device_ != previous) known_.clear();
  is_reusable_ = changes.is_none();
}

void DeviceMemory::plan_lifetimes(const Chain& chain) {
  // Less is not worth allocating anew in each timed run.
  constexpr uint64_t kLeastSaving = 64 << 20;
  births_.clear();
  deaths_.clear();
  if (is_lone_launch_) return;
  uint64_t saving = 0;
  const auto lives = lifetimes(chain, layout_);
  for (size_t block = 0; block < lives.size(); ++block) {
    births_.emplace(lives[block].first, block);
    if (lives[block].second >= chain.steps.size() - 1) continue;
    deaths_.emplace(lives[block].second + 1, block);
    saving += layout_.blocks[block].size();
  }
  if (saving >= kLeastSaving) return;
  births_.clear();
  deaths_.clear();
}

void DeviceMemory::enter_step(size_t step) {
  for (auto [dead, end] = deaths_.equal_range(step); dead != end; ++dead) release(dead->second);
  for (auto [born, end] = births_.equal_range(step); born != end; ++born) allocate(born->second);
}

void DeviceMemory::release_all() {
  for (size_t block = 0; block < storages_.size(); ++block) release(block);
}

void DeviceMemory::find_reused_addresses() {
  std::multimap<uint64_t, uint64_t> sizes;  // by address
  for (const Block& block : layout_.blocks) {
    if (format::is_pointer_memory(block.allocation->kind))
      sizes.emplace(block.allocation->address + block.begin, block.size());
  }
  reused_ = {};
  uint64_t taken_up_to = 0;
  for (const auto& [address, size] : sizes) {
    if (address < taken_up_to) reused_.add(address, std::max(size, taken_up_to - address), address);
    taken_up_to = std::max(taken_up_to, address + size);
  }
}

void DeviceMemory::allocate(size_t index) {
  const Block& block = layout_.blocks[index];
  std::unique_ptr<Storage>& storage = storages_[index];
  if (!storage) storage = make_storage(device_, block, move_ * (index + 1));
  if (!format::is_pointer_memory(block.allocation->kind)) return;
  const uint64_t captured = block.allocation->address + block.begin;
  const auto here = reinterpret_cast<uintptr_t>(storage->address());
  to_device_.add(captured, block.size(), here);
  if (here != 0) to_capture_.add(here, block.size(), captured);
  pointers_work_ &= here != 0;
}

void DeviceMemory::release(size_t index) {
  const Block& block = layout_.blocks[index];
  const std::unique_ptr<Storage> storage = std::move(storages_[index]);
  forget_contents();
  if (!storage || !format::is_pointer_memory(block.allocation->kind)) return;
  to_device_.remove(block.allocation->address + block.begin);
  to_capture_.remove(reinterpret_cast<uintptr_t>(storage->address()));
}

void DeviceMemory::relocate(std::span<std::byte> bytes, uint64_t offset) const {
  const std::span<std::byte> words = words_of(bytes, offset);
  if (!is_lone_launch_ && reused_.apply(words) > 0)
    cannot_run_here(
        "its data holds a pointer to an address that several of its allocations had in turn; chain fewer "
        "launches");
  if (to_device_.apply(words) > 0 && !pointers_work_)
    cannot_run_here("the device lacks SVM, and the {}'s data holds pointers",
                    is_lone_launch_ ? "launch" : "chain");
}

void DeviceMemory::check_pointers(ByteView bytes) const {
  if (pointers_work_) return;
  std::vector<std::byte> copy(bytes.begin(), bytes.end());
  relocate(copy, 0);
}

StoredArea DeviceMemory::hand_over(const Area& area) {
  forget_contents();
  return {*storages_.at(layout_.block_of(area)), area};
}

void DeviceMemory::set_arguments(cl_kernel kernel, const CapturedLaunch& launch,
                                 std::vector<format::Id>& declared) {
  for (const MemoryRange& range : launch.ranges) {
    if (range.argument) hand_over(area_of(range)).storage.set_argument(kernel, view_of(range));
  }
  const std::vector<format::Id>& indirect = launch.launch.snapshot->inputs.indirect;
  if (indirect == declared) return;
  std::vector<const Storage*> reached;
  reached.reserve(indirect.size());
  for (const format::Id id : indirect) reached.push_back(&hand_over({id}).storage);
  declare_reachable(kernel, reached);
  declared = indirect;
}

Storage& DeviceMemory::readable(size_t block) {
  Storage& storage = *storages_.at(block);
  if (being_read_ != &storage) storage.begin_reading();
  being_read_ = &storage;
  return storage;
}

Storage& DeviceMemory::begin_writing(const Area& area) {
  known_.clear();
  const size_t block = layout_.block_of(area);
  // An image goes back whole.
  return area.size() < layout_.blocks.at(block).size() ? readable(block) : *storages_.at(block);
}

void DeviceMemory::edit(const Area& area, uint64_t piece,
                        const std::function<void(uint64_t, std::span<std::byte>)>& change) {
  Storage& storage = begin_writing(area);
  for (uint64_t at = 0; at < area.size(); at += piece) {
    std::vector<std::byte> bytes = read(area, at, std::min(piece, area.size() - at));
    change(at, bytes);
    relocate(bytes, area.offset + at);
    storage.write(area.offset + at, bytes);
  }
  storage.end_writing();
}

void DeviceMemory::read_run(const Area& run, std::span<std::byte> into) {
  // Widened to whole words, which is what relocation works on.
  const size_t block = layout_.block_of(run);
  const uint64_t begin = std::max(run.offset / 8 * 8, layout_.blocks.at(block).begin);
  const uint64_t end = std::min((run.end() + 7) / 8 * 8, layout_.blocks[block].end);
  std::vector<std::byte> widened(end - begin > into.size() ? end - begin : 0);
  const std::span<std::byte> bytes = widened.empty() ? into : widened;
  readable(block).read(begin, bytes);
  to_capture_.apply(words_of(bytes, begin));
  if (!widened.empty()) std::copy_n(&widened[run.offset - begin], into.size(), into.data());
}

std::vector<std::byte> DeviceMemory::read(const Area& area, uint64_t from, uint64_t count) {
  std::vector<std::byte> bytes(count);
  for (uint64_t at = from, size = 0; at < from + count; at += size) {
    size = std::min(area.run_length() - at % area.run_length(), from + count - at);
    read_run({area.memory, area.place_of(at), size}, std::span(bytes).subspan(at - from, size));
  }
  return bytes;
}

std::vector<Hash> DeviceMemory::hash(const Area& area, const std::function<void(ByteView, Hash)>& see) {
  std::vector<Hash> hashes;
  for (uint64_t from = 0; from < area.size(); from += kBatchSize) {
    staging_.resize(std::min(kBatchSize, area.size() - from));
    if (area.has_gaps()) {
      staging_ = read(area, from, staging_.size());
    } else {
      read_run({area.memory, area.offset + from, staging_.size()}, staging_);
    }
    for (size_t at = 0; at < staging_.size(); at += kChunkSize) {
      const ByteView chunk = ByteView(staging_).subspan(at, std::min(kChunkSize, staging_.size() - at));
      hashes.push_back(hash128(chunk));
      if (see) see(chunk, hashes.back());
    }
  }
  if (!area.has_gaps()) known_[{area.memory, area.offset, area.size()}] = hashes;
  return hashes;
}

}  // namespace clc::replay
