#include "icd_layer/host_calls/memory_guards.hpp"

namespace clc::layer {
namespace {

using format::Area;
using format::HostCallKind;

// Each wait looks through them. Past this, the oldest is checked at once and let go.
constexpr size_t kMostGuards = 1024;
constexpr ptrdiff_t kMostMapsOfAPointer = 64;
// A buffer that has cost this much is checked only at some of its uses.
constexpr uint64_t kMostBytesHashed = 256 << 20;
constexpr uint64_t kUsesAlwaysChecked = 8;
constexpr uint64_t kUsesBetweenChecks = 64;

// Memory of a device, or a system that forbids the call, would seem to be gone.
bool can_be_checked(const Area& bytes) { return hash_if_mapped({0, bytes.offset, 1}).has_value(); }

Area host_bytes_of(const Memory& memory) { return {0, memory.host_address, memory.record.size}; }

}  // namespace

bool MemoryGuards::check(HostCallKind kind, const Area& bytes, uint64_t hash, Breach breach) {
  const std::optional<uint64_t> now = hash_if_mapped(bytes);
  if (now == hash) return true;
  breach.kind = kind;
  breach.is_unmapped = !now;
  breaches.push_back(breach);
  return false;
}

template <typename Condition>
void MemoryGuards::retire_transfers(Condition is_due) {
  if (transfers_.empty()) return;
  std::erase_if(transfers_, [&](const OfTransfer& each) {
    if (!is_due(each)) return false;
    if (each.hash)
      check(HostCallKind::kBytesChanged, each.bytes, *each.hash, {.command = each.command.number});
    return true;
  });
  if (transfers_.empty()) show_frees(false);
}

void MemoryGuards::add_transfer(OfTransfer transfer) {
  if (transfer.hash && !can_be_checked(transfer.bytes)) transfer.hash.reset();
  if (!transfer.hash) breaches.push_back({HostCallKind::kNotWatched, transfer.command.number});
  if (transfers_.size() == kMostGuards) {
    const CallNumber last_to_go = transfers_[kMostGuards / 2].command.number;
    retire_transfers([&](const OfTransfer& each) { return each.command.number <= last_to_go; });
  }
  if (transfers_.empty()) show_frees(true);
  transfers_.push_back(transfer);
}

bool MemoryGuards::may_change(const Area& bytes) const {
  const auto is_reading = [&](const OfTransfer& each) {
    return each.is_read && !each.has_ended && overlap(each.bytes, bytes);
  };
  const auto is_in_use = [&](const auto& each) {
    return !each.second.hash && overlap(each.second.bytes, bytes);
  };
  return std::ranges::any_of(transfers_, is_reading) || std::ranges::any_of(buffers_, is_in_use);
}

void MemoryGuards::check_completed(KnownOrder& order) {
  retire_transfers([&](const OfTransfer& each) { return order.is_complete(each.command); });
}

// What it sets going may overwrite the evidence, or crash on it.
void MemoryGuards::check_before_user_event(const KnownOrder& order) {
  for (OfTransfer& each : transfers_) {
    if (!each.hash || !order.is_held(each.command)) continue;
    if (!check(HostCallKind::kBytesChanged, each.bytes, *each.hash, {.command = each.command.number}) ||
        each.is_read)
      each.hash.reset();
  }
}

void MemoryGuards::check_at_exit() {
  for (const OfTransfer& each : std::exchange(transfers_, {})) {
    const Breach breach{HostCallKind::kNeverAwaited, each.command.number};
    if ((!each.hash || check(HostCallKind::kBytesChanged, each.bytes, *each.hash, breach)) && each.is_read)
      breaches.push_back(breach);
  }
}

void MemoryGuards::add_map(Id memory, const void* pointer, const OfMap& map) {
  // An application that never unmaps must not make each later command slower.
  const auto [first, end] = maps_.equal_range({memory, pointer});
  if (std::distance(first, end) == kMostMapsOfAPointer) maps_.erase(first);
  maps_.emplace(std::pair(memory, pointer), map);
}

std::optional<MemoryGuards::OfMap> MemoryGuards::take_map(Id memory, const void* pointer) {
  const auto entry = maps_.extract({memory, pointer});
  if (!entry) return std::nullopt;
  const OfMap& map = entry.mapped();
  if (map.hash && can_be_checked(map.bytes))
    check(HostCallKind::kReadMapChanged, map.bytes, *map.hash, {.command = map.command});
  return map;
}

bool MemoryGuards::is_mapped_for_writing(const Area& bytes) const {
  return std::ranges::any_of(maps_, [&](const auto& each) {
    return each.second.use.mode == format::MemoryUse::kWrites && overlap(each.second.bytes, bytes);
  });
}

void MemoryGuards::add_buffer(const std::shared_ptr<Memory>& buffer) {
  const Area bytes = host_bytes_of(*buffer);
  if (buffers_.size() == kMostGuards) buffers_.erase(buffers_.begin());
  const bool is_at_rest = !may_change(bytes) && !is_mapped_for_writing(bytes);
  if (can_be_checked(bytes))
    buffers_[buffer->id] = {buffer, bytes, is_at_rest ? hash_if_mapped(bytes) : std::nullopt};
}

void MemoryGuards::check_buffer(Memory& allocation) {
  const auto found = buffers_.find(allocation.id);
  if (found == buffers_.end()) return;
  OfBuffer& buffer = found->second;
  ++buffer.uses;
  if (!buffer.hash) return;
  buffer.bytes_hashed += 2 * buffer.bytes.size();
  if (!check(HostCallKind::kChangedWithoutMap, buffer.bytes, *buffer.hash, {.memory = allocation.id}) ||
      buffer.bytes_hashed > kMostBytesHashed) {
    buffer.hash.reset();
    to_renew_.insert(allocation.id);
  }
}

void MemoryGuards::renew_buffers() {
  std::erase_if(to_renew_, [&](Id id) {
    const auto found = buffers_.find(id);
    if (found == buffers_.end()) return true;
    OfBuffer& buffer = found->second;

    if (buffer.memory->mappings > 0 || is_mapped_for_writing(buffer.bytes) ||
        (buffer.bytes_hashed > kMostBytesHashed && buffer.uses > kUsesAlwaysChecked &&
         buffer.uses % kUsesBetweenChecks != 0))
      return false;
    buffer.hash = hash_if_mapped(buffer.bytes);
    return true;
  });
}

void MemoryGuards::forget(const Memory& memory) {
  buffers_.erase(memory.id);
  maps_.erase(maps_.lower_bound({memory.id, nullptr}), maps_.lower_bound({memory.id + 1, nullptr}));
  // Such a callback tells the application that all commands on the memory are complete.
  if (memory.destructor_callbacks.were_ever_added())
    retire_transfers([&](const OfTransfer& each) { return each.memory == memory.record.allocation; });
}

void MemoryGuards::doubt_buffers(const Area& bytes) {
  for (auto& [id, buffer] : buffers_) {
    if (overlap(buffer.bytes, bytes) && std::exchange(buffer.hash, std::nullopt)) to_renew_.insert(id);
  }
}

void MemoryGuards::expect_writes(const Area& bytes) {
  retire_transfers([&](const OfTransfer& each) { return each.hash && overlap(each.bytes, bytes); });
  for (auto& [key, map] : maps_) {
    if (map.hash && overlap(map.bytes, bytes)) map.hash.reset();
  }
  doubt_buffers(bytes);
}

void MemoryGuards::expect_writes(Memory& allocation, bool is_mapped_back) {
  // A map is the memory itself on some devices.
  for (auto map = maps_.begin(); allocation.mappings > 0 && map != maps_.end(); ++map) {
    if (map->second.allocation == allocation.id) expect_writes(map->second.bytes);
  }
  if (allocation.host_address == 0) return;
  expect_writes(host_bytes_of(allocation));
  if (!buffers_.contains(allocation.id)) return;
  is_mapped_back ? void(to_renew_.insert(allocation.id)) : void(to_renew_.erase(allocation.id));
}

void MemoryGuards::expect_writes_to_pointers() {
  retire_transfers([](const OfTransfer& each) { return each.is_in_allocation; });
}

void MemoryGuards::expect_any_writes() {
  retire_transfers([](const OfTransfer& each) { return each.hash.has_value(); });
  for (auto& [key, map] : maps_) map.hash.reset();
  doubt_buffers({0, 0, UINT64_MAX});
}

}  // namespace clc::layer
