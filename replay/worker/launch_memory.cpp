#include "replay/worker/launch_memory.hpp"

#include <algorithm>

#include "common/opencl/extensions.hpp"

#include "replay/engine/result_files.hpp"

namespace clc::replay {
namespace {

using format::kChunkSize;

// Memory moves in batches, so that the host never holds a large allocation whole.
constexpr size_t kBatchChunks = 32;
// A changed region up to this size is restored whole, in case the kernel writes elsewhere in it next time.
constexpr uint64_t kRestoredWhole = 256 << 20;

// Equal for blocks that can use the same storage.
std::string shape_of(const Block& block) {
  std::string shape = std::to_string(block.allocation->id);
  for (const Extent& extent : block.regions) shape += fmt::format(" {}-{}", extent.begin, extent.end);
  std::set<std::pair<format::Id, uint64_t>> views;
  for (const View& view : block.views) views.emplace(view.memory->id, view.begin);
  for (const auto& [id, begin] : views) shape += fmt::format(" {}@{}", id, begin);
  return shape;
}

uint64_t bytes_in_chunks(const Extent& extent, size_t first, size_t count) {
  return std::min(count * kChunkSize, extent.end - extent.begin - first * kChunkSize);
}

}  // namespace

void LaunchMemory::load(const CapturedLaunch& launch, const format::ContentReader& reader,
                        const MemoryChanges& changes) {
  const format::Snapshot& snapshot = *launch.launch.snapshot;
  // Memory that is to move must not get its old place back, and Oclgrind remembers what was once written.
  std::map<std::string, Held> former;
  if (changes.move != 0) former.swap(held_);
  if (std::exchange(process_, &launch.process) != &launch.process || !changes.is_none() ||
      !changes_.is_none())
    held_.clear();
  changes_ = changes;
  std::ranges::sort(changes_.unwritten, {},
                    [](const RegionSpan& span) { return std::pair(span.region, span.offset); });
  reader_ = &reader;
  blocks_ = lay_out(launch);
  mirrors_.assign(snapshot.inputs.regions.size(), {});
  hold_blocks();
  map_addresses();
  for (size_t i = 0; i < mirrors_.size(); ++i) {
    Mirror& mirror = mirrors_[i];
    if (has_region(changes_.inputs, i)) {
      mirror.inputs = saved_hashes(changes_.inputs, i);
      continue;
    }
    mirror.stored = reader_->chunks(snapshot.inputs.regions[i].content());
    std::ranges::transform(mirror.stored, std::back_inserter(mirror.inputs), format::hash_of);
  }
}

void LaunchMemory::hold_blocks() {
  std::set<std::string> needed;
  for (const Block& block : blocks_) needed.insert(shape_of(block));
  std::erase_if(held_, [&](const auto& entry) { return !needed.contains(entry.first); });
  for (size_t turn = 0; turn < blocks_.size(); ++turn) {
    // A move changes the blocks' order, and their distances too.
    const Block& block = blocks_[changes_.move % 2 == 1 ? blocks_.size() - 1 - turn : turn];
    Held& held = held_[shape_of(block)];
    if (!held.storage) held.storage = make_storage(device_, block, changes_.move * (turn + 1));
    for (size_t i = 0; i < block.regions.size(); ++i)
      mirrors_[block.regions[i].region] = {&held, i, block.regions[i]};
  }
}

void LaunchMemory::map_addresses() {
  const Relocation previous = std::exchange(to_device_, {});
  to_capture_ = {};
  pointers_work_ = true;
  for (const Block& block : blocks_) {
    if (!format::is_pointer_memory(block.allocation->kind)) continue;
    const uint64_t captured = block.allocation->address + block.begin;
    const auto here = reinterpret_cast<uintptr_t>(held_.at(shape_of(block)).storage->address());
    to_device_.add(captured, block.size(), here);
    if (here != 0) to_capture_.add(here, block.size(), captured);
    pointers_work_ &= here != 0;
  }
  if (to_device_ == previous) return;
  // The same captured bytes now stand for other bytes on the device.
  for (auto& [shape, held] : held_) held.resident.clear();
}

void LaunchMemory::check_pointers(ByteView bytes) const {
  if (pointers_work_) return;
  std::vector<std::byte> copy(bytes.begin(), bytes.end());
  relocate(copy);
}

void LaunchMemory::relocate(std::span<std::byte> bytes) const {
  if (to_device_.apply(bytes) > 0 && !pointers_work_)
    cannot_run_here("the device lacks SVM, and the launch's data holds pointers");
}

void LaunchMemory::set_arguments(cl_kernel kernel) const {
  std::vector<const Storage*> indirect;
  for (const Block& block : blocks_) {
    Storage& storage = *held_.at(shape_of(block)).storage;
    for (const View& view : block.views) storage.set_argument(kernel, view);
    if (block.views.empty()) indirect.push_back(&storage);
  }
  declare_reachable(kernel, indirect);
}

LaunchMemory::Variables LaunchMemory::find_variables(cl_program program, format::Id captured_build) const {
  Variables variables;
  for (const Block& block : blocks_) {
    const format::Memory& memory = *block.allocation;
    if (memory.variable.empty() || memory.build != captured_build) continue;
    size_t size = 0;
    void* address = nullptr;
    check(device_.extension_function<GetVariablePointer>(kGetVariablePointer)(
              device_.id, program, memory.variable.c_str(), &size, &address),
          "find the program-scope variable " + memory.variable);
    if (size != memory.size)
      cannot_run_here("the program-scope variable {} has another size here", memory.variable);
    variables.emplace_back(block.regions.at(0).region, address);
  }
  return variables;
}

void LaunchMemory::copy_variables(const Variables& variables, Way way) {
  for (const auto& [region, address] : variables) {
    const Mirror& mirror = mirrors_.at(region);
    const bool goes_in = way == Way::kIntoProgram;
    staging_.resize(mirror.extent.end - mirror.extent.begin);
    if (goes_in) mirror.held->storage->read(mirror.extent.begin, staging_);
    check(device_.extension_function<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL")(
              device_.queue.get(), CL_TRUE, goes_in ? address : staging_.data(),
              goes_in ? staging_.data() : address, staging_.size(), 0, nullptr, nullptr),
          "copy a program-scope variable");
    if (!goes_in) mirror.held->storage->write(mirror.extent.begin, staging_);
  }
}

void LaunchMemory::read_inputs(const Mirror& mirror, size_t first, size_t count,
                               std::vector<std::byte>& into) const {
  into.resize(bytes_in_chunks(mirror.extent, first, count));
  if (mirror.stored.empty()) read_saved(changes_.inputs, mirror.extent.region, first * kChunkSize, into);
  for (size_t i = 0; i < count && !mirror.stored.empty(); ++i) {
    reader_->read_chunk(
        mirror.stored.at(first + i),
        std::span(into).subspan(i * kChunkSize, bytes_in_chunks(mirror.extent, first + i, 1)));
  }
  relocate(into);
}

void LaunchMemory::write_inputs(const Mirror& mirror, uint64_t offset, std::span<std::byte> bytes) const {
  Storage& storage = *mirror.held->storage;
  const uint64_t end = offset + bytes.size();
  uint64_t at = offset;
  const auto write_up_to = [&](uint64_t stop, bool is_unwritten) {
    if (stop <= at) return;
    const std::span<std::byte> piece = bytes.subspan(at - offset, stop - at);
    if (is_unwritten && changes_.refill) std::ranges::fill(piece, std::byte{*changes_.refill});
    const uint64_t place = mirror.extent.begin + std::exchange(at, stop);
    is_unwritten&& device_.info.quirks().prints_faults ? storage.write_unnoticed(place, piece)
                                                       : storage.write(place, piece);
  };
  for (const RegionSpan& span : changes_.unwritten) {
    if (span.region != mirror.extent.region) continue;
    write_up_to(std::min(span.offset, end), false);
    write_up_to(std::min(span.end(), end), true);
  }
  write_up_to(end, false);
}

void LaunchMemory::upload_inputs() {
  // Taken away first: nothing is known about the memory after a failed upload, or once a kernel has had it.
  Fingerprint known;
  for (const Mirror& mirror : mirrors_)
    known.push_back(std::exchange(mirror.held->resident[mirror.place], {}));
  for (const Mirror& mirror : mirrors_) {
    const std::vector<Hash>& resident = known[mirror.extent.region];
    const auto stale = [&](size_t chunk) {
      return chunk < mirror.inputs.size() && (resident.empty() || resident.at(chunk) != mirror.inputs[chunk]);
    };
    for (size_t first = 0; first < mirror.inputs.size();) {
      size_t count = 0;
      while (count < kBatchChunks && stale(first + count)) ++count;
      if (count > 0) {
        read_inputs(mirror, first, count, staging_);
        write_inputs(mirror, first * kChunkSize, staging_);
      }
      first += std::max<size_t>(count, 1);
    }
  }
  end_overwriting();
}

void LaunchMemory::overwrite(size_t region, uint64_t offset, std::span<std::byte> bytes) {
  const Mirror& mirror = mirrors_.at(region);
  relocate(bytes.subspan(std::min<uint64_t>(-offset % 8, bytes.size())));
  mirror.held->storage->write(mirror.extent.begin + offset, bytes);
}

void LaunchMemory::end_overwriting() {
  for (auto& [shape, held] : held_) held.storage->end_writing();
}

Fingerprint LaunchMemory::read_back() {
  for (auto& [shape, held] : held_) held.storage->begin_reading();
  Fingerprint fingerprint;
  for (const Mirror& mirror : mirrors_) {
    std::vector<Hash>& hashes = fingerprint.emplace_back();
    for (size_t first = 0; first < mirror.inputs.size(); first += kBatchChunks) {
      staging_.resize(bytes_in_chunks(mirror.extent, first, kBatchChunks));
      mirror.held->storage->read(mirror.extent.begin + first * kChunkSize, staging_);
      to_capture_.apply(staging_);
      for (size_t at = 0; at < staging_.size(); at += kChunkSize) {
        hashes.push_back(hash128(ByteView(staging_).subspan(at, std::min(kChunkSize, staging_.size() - at))));
      }
    }
    mirror.held->resident[mirror.place] = hashes;
  }
  return fingerprint;
}

std::vector<std::byte> LaunchMemory::read(size_t region, uint64_t offset, uint64_t size) const {
  // Widened to whole words, which is what relocation works on.
  const Mirror& mirror = mirrors_.at(region);
  const uint64_t lead = offset % 8;
  const uint64_t end = std::min((offset + size + 7) / 8 * 8, mirror.extent.end - mirror.extent.begin);
  std::vector<std::byte> bytes(end - offset + lead);
  mirror.held->storage->read(mirror.extent.begin + offset - lead, bytes);
  to_capture_.apply(bytes);
  bytes.erase(bytes.begin(), bytes.begin() + lead);
  bytes.resize(size);
  return bytes;
}

void LaunchMemory::keep_inputs_changed_in(const Fingerprint& result) {
  for (size_t region = 0; region < mirrors_.size(); ++region) {
    Mirror& mirror = mirrors_[region];
    std::set<size_t> changed;
    for (size_t i = 0; i < mirror.inputs.size(); ++i) {
      if (result.at(region).at(i) != mirror.inputs[i]) changed.insert(i / kBatchChunks);
    }
    const bool whole = !changed.empty() && mirror.extent.end - mirror.extent.begin <= kRestoredWhole;
    for (size_t first = 0; first < mirror.inputs.size(); first += kBatchChunks) {
      if (mirror.kept.contains(first) || !(whole || changed.contains(first / kBatchChunks))) continue;
      read_inputs(mirror, first, std::min(kBatchChunks, mirror.inputs.size() - first), mirror.kept[first]);
    }
  }
}

void LaunchMemory::restore() {
  for (const Mirror& mirror : mirrors_) {
    mirror.held->resident.clear();
    for (const auto& [first, bytes] : mirror.kept) {
      mirror.held->storage->write(mirror.extent.begin + first * kChunkSize, bytes);
    }
    if (!mirror.kept.empty()) mirror.held->storage->end_writing();
  }
}

}  // namespace clc::replay
