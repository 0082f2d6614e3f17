#include "common/base/one_of.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {
namespace {

using format::Effect;
using format::MemoryKind;
using MemoryList = std::vector<std::shared_ptr<Memory>>;

constexpr const char* kSystemSvm =
    "it can access ordinary host memory (system SVM), whose extent is unknown; allocate with clSVMAlloc";

void find_reached(const Launch& launch, SnapshotPlan& plan, MemoryList& direct, MemoryList& indirect) {
  using Kind = format::Argument::Kind;
  const KernelState& kernel = launch.kernel;
  for (const Slot& slot : kernel.slots) {
    const format::Argument& argument = slot.argument;
    if (slot.unknown_function != nullptr) {
      plan.flag(Effect::Skipped, fmt::format("an argument comes from {}, which clcapture does not know",
                                             slot.unknown_function));
    } else if (argument.kind == Kind::kUnset) {
      fail("an argument was set in a way that clcapture does not know");
    }
    // A command buffer holds its own references.
    if (slot.memory && slot.memory->is_released && launch.call != format::LaunchCall::CommandBuffer) {
      fail("the application had released an argument's memory before the launch");
    }
    if (slot.memory) direct.push_back(slot.memory);
    if (slot.is_device_queue)
      plan.flag(Effect::Skipped, "it takes a device queue, and device-side enqueue is not replayed");
    if (argument.kind == Kind::kPointer && !slot.memory && argument.offset != 0)
      plan.flag(Effect::Skipped, kSystemSvm);
    std::ranges::move(slot.pointers_in_value(), std::back_inserter(indirect));
  }
  for (const auto& [info, list] : kernel.declared_pointers) {
    for (const uintptr_t pointer : list) {
      if (auto memory = pointers().containing(pointer)) {
        indirect.push_back(std::move(memory));
      } else if (pointer != 0) {
        plan.flag(Effect::Skipped,
                  "it declares a pointer to memory that is freed, or is no SVM, USM or buffer that clcapture "
                  "knows");
      }
    }
  }
  for (const MemoryKind kind : kernel.indirect_kinds) {
    std::ranges::move(pointers().all_of(launch.queue.context, kind), std::back_inserter(indirect));
  }
  if (kernel.uses_system_memory) plan.flag(Effect::Skipped, kSystemSvm);
  if (!kernel.unknown_setting.empty())
    plan.flag(Effect::Skipped,
              fmt::format("it was set up with {}, which clcapture does not know", kernel.unknown_setting));
}

void add_variables(const Launch& launch, Build& build, SnapshotPlan& plan, MemoryList& indirect) {
  if (build.has_unread_variable)
    plan.flag(Effect::Unverified,
              "the host wrote a program-scope variable whose address the driver does not report");
  const std::lock_guard lock(build.mutex);
  for (const auto& variable : build.variables) {
    if (variable->owner != launch.queue.device_handle && build.devices.size() > 1) continue;
    indirect.push_back(variable);
  }
}

// Views that lie within another are left out.
MemoryList covering_regions(MemoryList views) {
  for (auto& view : views) view = readable(view);
  std::ranges::sort(views, {}, [](const auto& view) {
    return std::tuple(view->record.allocation, view->record.offset, UINT64_MAX - view->record.size,
                      view->parent != nullptr, view->id);
  });
  MemoryList regions;
  for (auto& view : views) {
    const format::Memory* const last = regions.empty() ? nullptr : &regions.back()->record;
    if (last == nullptr || last->allocation != view->record.allocation ||
        last->offset + last->size < view->record.offset + view->record.size) {
      regions.push_back(std::move(view));
    }
  }
  return regions;
}

bool share_host_memory(MemoryList regions) {
  std::erase_if(regions, [](const auto& region) { return region->host_address == 0; });
  std::ranges::sort(regions, {}, &Memory::host_address);
  return std::ranges::adjacent_find(regions, [](const auto& low, const auto& high) {
           return low->record.allocation != high->record.allocation &&
                  low->host_address + low->record.size > high->host_address;
         }) != regions.end();
}

}  // namespace

bool is_open_to_host(Memory& memory) {
  using format::MemoryKind;
  const Memory& allocation = memory.allocation();
  const MemoryKind kind = allocation.record.kind;
  if (allocation.mappings > 0 || is_one_of(kind, {MemoryKind::UsmHost, MemoryKind::UsmShared})) return true;
  if (kind == MemoryKind::Svm) return (allocation.record.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return (allocation.flags & CL_MEM_USE_HOST_PTR) != 0;
}

void SnapshotPlan::flag(Effect effect, const std::string& reason) {
  if (std::ranges::count(caveats, reason, &format::Caveat::reason) == 0)
    caveats.push_back({{}, effect, reason});
}

bool SnapshotPlan::is_skipped() const {
  return std::ranges::count(caveats, Effect::Skipped, &format::Caveat::effect) > 0;
}

bool SnapshotPlan::is_open_to_host() const {
  return std::ranges::any_of(regions, [](const auto& region) { return layer::is_open_to_host(*region); });
}

SnapshotPlan plan_snapshot(const Launch& launch) {
  if (!launch.wait_list.is_well_formed()) fail("its wait list is malformed");
  SnapshotPlan plan;
  const std::shared_ptr<Build> build = build_for(launch.kernel.builds, launch.queue.device_handle);
  if (!build) {
    plan.flag(Effect::Skipped,
              "its program was made before a fork, or by an extension that clcapture does not know");
    return plan;
  }
  if (build->origin == format::Origin::BuiltIn)
    plan.flag(Effect::Skipped, "it is a built-in kernel, which has no source");

  MemoryList reached;
  MemoryList indirect;
  find_reached(launch, plan, reached, indirect);
  add_variables(launch, *build, plan, indirect);
  std::set<Id> seen;
  for (const auto& memory : reached) seen.insert(memory->id);
  for (auto& memory : indirect) {
    if (!seen.insert(memory->id).second) continue;
    // Another thread may have freed it just now, and then the kernel does not use it.
    if (auto lease = pointers().lease(*memory)) {
      plan.leases.push_back(std::move(lease));
      plan.indirect.push_back(memory->id);
      reached.push_back(std::move(memory));
    }
  }
  for (const auto& memory : reached) {
    for (const Memory* layer = memory.get(); layer != nullptr; layer = layer->parent.get()) {
      if (layer->limit) plan.flag(layer->limit->effect, layer->limit->reason);
    }
    if (memory->context != launch.queue.context) fail("an argument's memory belongs to another context");
    const Memory& allocation = memory->allocation();
    if (!format::is_pointer_memory(allocation.record.kind)) continue;
    if (auto lease = pointers().lease(allocation)) {
      plan.leases.push_back(std::move(lease));
    } else if (allocation.handle == nullptr) {  // a sub-buffer keeps its buffer alive
      fail("an argument points to freed memory");
    }
  }
  plan.regions = covering_regions(std::move(reached));
  if (share_host_memory(plan.regions)) {
    plan.flag(Effect::Unverified, "two of its allocations share host memory, which replay cannot reproduce");
  }
  return plan;
}

}  // namespace clc::layer
