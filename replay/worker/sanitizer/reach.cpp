#include "replay/worker/sanitizer/reach.hpp"

#include "probe/runtime/records.h"

namespace clc::replay {

using ArgumentKind = TypedArgument::Kind;

Reach::Reach(const ReadyLaunch& launch, DeviceMemory& memory) : launch(launch) {
  const CapturedLaunch& captured = launch.captured;
  std::set<format::Id> with_address(captured.launch.snapshot->inputs.indirect.begin(),
                                    captured.launch.snapshot->inputs.indirect.end());
  for (size_t index = 0; index < captured.arguments.size(); ++index) {
    const TypedArgument& argument = launch.argument(index);
    const format::Memory* const view = argument.memory;
    if (argument.kind == ArgumentKind::kLocal)
      arguments[index] = {argument.name, {0, 0, launch.local_bytes(index)}};
    if (argument.kind == ArgumentKind::kNull) arguments[index] = {argument.name, {0, 0, 0}};
    if (argument.kind != ArgumentKind::kBuffer && argument.kind != ArgumentKind::kPointer) continue;
    // A sub-buffer inherits them.
    const uint64_t flags = view->flags | captured.process.memory.at(view->allocation).flags;
    arguments[index] = {argument.name,
                        {view->allocation, view->offset, view->offset + view->size},
                        argument.offset,
                        (flags & CL_MEM_WRITE_ONLY) == 0,
                        (flags & CL_MEM_READ_ONLY) == 0};
    if (argument.kind == ArgumentKind::kPointer) with_address.insert(view->allocation);
  }
  for (const format::Id id : with_address) {
    const format::Memory& allocation = captured.process.memory.at(id);
    const auto named =
        std::ranges::find(arguments, id, [](const auto& each) { return each.second.stretch.allocation; });
    const Block& block = memory.layout().blocks.at(memory.layout().block_of({id, allocation.size - 1}));
    allocations.push_back(
        {named != arguments.end() ? named->second.name
                                  : fmt::format("the allocation at {:#x}", allocation.address),
         {id, block.begin, block.end},
         0,
         (allocation.flags & CL_MEM_WRITE_ONLY) == 0,
         (allocation.flags & CL_MEM_READ_ONLY) == 0,
         reinterpret_cast<uintptr_t>(memory.hand_over({id, block.begin}).storage.address())});
  }
  std::ranges::sort(allocations, {}, &Reachable::address);
}

probe::Request Reach::request(const UnwrittenBytes& unwritten, probe::Scope scope) const {
  probe::Request request{.scope = scope, .tells_local_size = launch.local.empty()};
  const auto has_unwritten = [&](const Reachable& each) {
    return scope == probe::Scope::kEverything && !unwritten.within(each.stretch).empty();
  };
  for (const auto& [index, own] : arguments) {
    if (has_unwritten(own)) request.unwritten.push_back(index);
    for (const auto& [other_index, other] : arguments) {
      request.has_aliases |= index != other_index && own.stretch.allocation != 0 &&
                             own.stretch.allocation == other.stretch.allocation &&
                             own.stretch.begin < other.stretch.end && other.stretch.begin < own.stretch.end;
    }
  }
  request.reaches_unwritten = std::ranges::any_of(allocations, has_unwritten);
  request.samplers = samplers_of(launch.captured);
  return request;
}

std::vector<uint64_t> samplers_of(const CapturedLaunch& launch) {
  std::vector<uint64_t> samplers;
  for (const TypedArgument& argument : launch.arguments) {
    const format::Sampler* const sampler = argument.sampler;
    samplers.push_back(sampler == nullptr ? 0
                                          : (sampler->addressing == CL_ADDRESS_NONE ? CLC_UNADDRESSED : 0) |
                                                (sampler->normalized ? CLC_NORMALIZED : 0) |
                                                (sampler->filter == CL_FILTER_LINEAR ? CLC_LINEAR : 0));
  }
  return samplers;
}

}  // namespace clc::replay
