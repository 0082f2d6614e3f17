#include "launch/definitions.hpp"

#include <CL/cl.h>

namespace clc {
namespace {

using format::Id;

void add_poisoned_words(const MemoryRange& range, std::vector<RegionSpan>& spans) {
  constexpr uint32_t kPoisonedWord = format::kPoison * 0x01010101U;
  const uint64_t step = piece_size(1);
  for (uint64_t start = 0; start < range.size(); start += step) {
    const std::vector<std::byte> piece = range.before.read(start, step);
    for (size_t at = 0; at + sizeof kPoisonedWord <= piece.size(); at += sizeof kPoisonedWord) {
      if (load<uint32_t>(&piece[at]) != kPoisonedWord) continue;
      const uint64_t offset = range.before.offset + start + at;
      if (spans.empty() || spans.back().region != range.region || spans.back().end() != offset)
        spans.push_back({range.region, offset});
      spans.back().size += sizeof kPoisonedWord;
    }
  }
}

}  // namespace

Definitions::Definitions(const format::Process& process) : process_(process) {
  const auto use = [&](Id id, uint64_t host_ns) {
    const auto memory = process.memory.find(id);
    if (memory == process.memory.end()) return;
    uint64_t& first = first_use_ns_.try_emplace(memory->second.allocation, host_ns).first->second;
    first = std::min(first, host_ns);
  };
  for (const format::Transfer& transfer : process.transfers) {
    use(transfer.source, transfer.host_ns);
    use(transfer.target, transfer.host_ns);
    const Id written = transfer.kind == format::TransferKind::kMap ? transfer.source : transfer.target;
    if (written == 0) continue;
    const format::Memory& allocation = process.memory.at(process.memory.at(written).allocation);
    writes_.emplace(allocation.id, transfer.host_ns);
    if (transfer.bytes >= allocation.size) filled_ns_.try_emplace(allocation.id, transfer.host_ns);
  }
  // What was trimmed away may have written anything.
  if (!process.cuts.empty()) uses_known_until_ns_ = 0;
  size_t snapshots_left = process.snapshots.size();
  for (auto launch = process.launches.begin(); launch != process.launches.end() && snapshots_left > 0;
       ++launch) {
    for (const format::Argument& argument : launch->arguments()) use(argument.id, launch->host_ns);
    if (launch->snapshot != nullptr) --snapshots_left;
    // A command buffer's copies and fills leave no record, so from here on, anything may have been written.
    if (launch->site->call == format::LaunchCall::CommandBuffer) {
      uses_known_until_ns_ = std::min(uses_known_until_ns_, launch->host_ns);
      break;
    }
  }
}

Definition Definitions::before(const format::Memory& memory, const format::Launch& launch) const {
  using format::MemoryKind;
  const format::Memory& allocation = process_.memory.at(memory.allocation);
  const auto is_earlier = [&](const auto& times) {
    const auto time = times.find(allocation.id);
    return time != times.end() && time->second < launch.host_ns;
  };
  if (is_earlier(filled_ns_) || (allocation.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    return Definition::kWhole;
  if (is_one_of(allocation.kind, {MemoryKind::UsmHost, MemoryKind::UsmShared}) ||
      (allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    return Definition::kUnknown;
  }
  return is_earlier(first_use_ns_) || launch.host_ns >= uses_known_until_ns_ ? Definition::kPartly
                                                                             : Definition::kNone;
}

bool Definitions::is_transferred_to(const format::Memory& memory, uint64_t since_ns,
                                    const format::Launch& launch) const {
  const auto next = writes_.lower_bound({memory.allocation, since_ns});
  return next != writes_.end() && *next < std::pair(memory.allocation, launch.host_ns);
}

std::vector<RegionSpan> Definitions::unwritten(const CapturedLaunch& captured) const {
  std::vector<RegionSpan> spans;
  for (const MemoryRange& range : captured.ranges) {
    const Definition definition = before(*range.memory, captured.launch);
    if (!process_.info.poisoned) {
      // An earlier kernel may have reached memory with an address through a pointer.
      const bool has_address = format::is_pointer_memory(process_.memory.at(range.memory->allocation).kind);
      if (definition == Definition::kNone && !has_address)
        spans.push_back({range.region, range.before.offset, range.size()});
    } else if (definition != Definition::kWhole) {
      add_poisoned_words(range, spans);
    }
  }
  return spans;
}

}  // namespace clc
