#include "inspect/diff/side.hpp"

#include <CL/cl.h>

namespace clc::inspect {
namespace {

// A pointer may stand just past the end.
bool holds_address(const format::Memory& memory, uint64_t address) {
  return format::is_pointer_memory(memory.kind) && address - memory.address <= memory.size;
}

}  // namespace

Side::Side(const Capture& capture, CaptureTypes& types, const Process& process)
    : capture(capture), types(types), process(process), reader(process), clocks(process) {
  size_t ordinal = 0;
  for (const auto& [id, memory] : process.memory) {
    if (format::is_pointer_memory(memory.kind)) pointer_memory_[memory.address] = {&memory, ordinal++};
  }
  find_first_uses();
}

void Side::find_first_uses() {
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
  size_t snapshots_left = process.snapshots.size();
  for (auto launch = process.launches.begin(); launch != process.launches.end() && snapshots_left > 0;
       ++launch) {
    for (const format::Argument& argument : launch->arguments()) use(argument.id, launch->host_ns);
    if (launch->snapshot != nullptr) --snapshots_left;
    // A command buffer's copies and fills leave no record, so from here on, anything may have been written.
    if (launch->site->call == format::LaunchCall::CommandBuffer) {
      uses_known_until_ns_ = launch->host_ns;
      break;
    }
  }
}

Side::Definition Side::definition_of(const format::Memory& memory, const Launch& launch) const {
  using format::MemoryKind;
  const format::Memory& allocation = process.memory.at(memory.allocation);
  const auto is_earlier = [&](const auto& times) {
    const auto time = times.find(allocation.id);
    return time != times.end() && time->second < launch.host_ns;
  };
  if (process.info.poisoned || is_earlier(filled_ns_) ||
      (allocation.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    return Definition::kWhole;
  if (is_one_of(allocation.kind, {MemoryKind::UsmHost, MemoryKind::UsmShared}) ||
      (allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    return Definition::kUnknown;
  }
  return is_earlier(first_use_ns_) || launch.host_ns >= uses_known_until_ns_ ? Definition::kPartly
                                                                             : Definition::kNone;
}

bool Side::is_transferred_to(const format::Memory& memory, uint64_t since_ns, const Launch& launch) const {
  const auto next = writes_.lower_bound({memory.allocation, since_ns});
  return next != writes_.end() && *next < std::pair(memory.allocation, launch.host_ns);
}

std::optional<Side::Pointee> Side::pointee(uint64_t address, const Launch& launch) const {
  // The snapshot goes first, since it tells which of the allocations that ever had this address is alive.
  for (size_t i = 0; launch.snapshot != nullptr && i < launch.snapshot->inputs.regions.size(); ++i) {
    const format::Memory& memory = process.memory.at(launch.snapshot->inputs.regions[i].memory());
    if (holds_address(memory, address)) return Pointee{true, i, address - memory.address};
  }
  const auto above = pointer_memory_.upper_bound(address);
  if (above == pointer_memory_.begin()) return std::nullopt;
  const auto [memory, ordinal] = std::prev(above)->second;
  if (!holds_address(*memory, address)) return std::nullopt;
  return Pointee{false, ordinal, address - memory->address};
}

}  // namespace clc::inspect
