#include "inspect/diff/side.hpp"

namespace clc::inspect {
namespace {

// A pointer may stand just past the end.
bool holds_address(const format::Memory& memory, uint64_t address) {
  return format::is_pointer_memory(memory.kind) && address - memory.address <= memory.size;
}

}  // namespace

Side::Side(const Capture& capture, CaptureTypes& types, const Process& process)
    : capture(capture),
      types(types),
      process(process),
      reader(process),
      clocks(process),
      definitions(process) {
  size_t ordinal = 0;
  for (const auto& [id, memory] : process.memory) {
    if (format::is_pointer_memory(memory.kind)) pointer_memory_[memory.address] = {&memory, ordinal++};
  }
}

Definition Side::definition_of(const format::Memory& memory, const Launch& launch) const {
  return process.info.poisoned ? Definition::kWhole : definitions.before(memory, launch);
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
