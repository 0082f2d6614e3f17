#include "icd_layer/snapshot/nonfinite_check.hpp"

#include "common/base/installation.hpp"
#include "common/values/nonfinite.hpp"
#include "frontend/hidden_process.hpp"
#include "frontend/text/messages.hpp"
#include "icd_layer/snapshot/selection.hpp"

namespace clc::layer {
namespace {

struct NonfiniteFirsts {
  std::mutex mutex;                                   // for all below
  std::map<Id, std::optional<Signature>> signatures;  // by kernel record
  // Serials. Queued snapshots may end in any order.
  uint64_t nan = UINT64_MAX;
  uint64_t infinity = UINT64_MAX;
};

// The helper reads the capture so far, as clinspect will, so both see the same types.
std::optional<Signature> ask_for_signature(Id kernel) {
  constexpr std::chrono::minutes kTimeLimit{2};
  const OwnTime own_time;
  try {
    frontend::Reply reply = frontend::decode_reply(
        frontend::run_hidden(installation_root() / "libexec/clcapture/clcapture-signature",
                             fmt::format("{} {}", kernel, recorder().process_folder().string()), kTimeLimit));
    if (!reply.failure.empty()) throw Error(reply.failure);
    if (!reply.types.kernels.empty()) return reply.types.kernels.begin()->second;
  } catch (const Error& error) {
    recorder().notice(fmt::format("--snapshot nonfinite cannot tell a kernel's types: {}", error.what()));
  }
  return std::nullopt;
}

std::optional<Signature> signature_of(const Launch& launch) {
  const Id kernel =
      kernel_record_id(launch.kernel.name, build_for(launch.kernel.builds, launch.queue.device_handle).get());
  auto& firsts = per_process<NonfiniteFirsts>();
  std::unique_lock lock(firsts.mutex);
  if (const auto known = firsts.signatures.find(kernel); known != firsts.signatures.end())
    return known->second;
  lock.unlock();
  std::optional<Signature> signature = ask_for_signature(kernel);
  lock.lock();
  return firsts.signatures[kernel] = std::move(signature);
}

bool is_first(const Nonfinite& written, uint64_t serial) {
  auto& firsts = per_process<NonfiniteFirsts>();
  const std::lock_guard lock(firsts.mutex);
  if (serial > firsts.nan) return false;
  if (written.nans.count > 0) firsts.nan = serial;
  if (written.infinities.count > 0) firsts.infinity = std::min(firsts.infinity, serial);
  return serial == firsts.nan || serial == firsts.infinity;
}

}  // namespace

NonfiniteCheck::NonfiniteCheck(const Launch& launch, const SnapshotPlan& plan) {
  const auto add = [&](Memory& memory) {
    known_.memory.emplace(memory.id, memory.record);
    known_.memory.emplace(memory.allocation().id, memory.allocation().record);
  };
  std::vector<format::Argument> arguments;
  for (const Slot& slot : launch.kernel.slots) {
    arguments.push_back(slot.argument);
    if (slot.memory) add(*slot.memory);
  }
  format::Snapshot snapshot;
  for (const auto& region : plan.regions) {
    add(*region);
    snapshot.inputs.regions.emplace_back(region->id, 0);
  }
  const format::Launch recorded{.snapshot = &snapshot};
  ranges_ =
      memory_ranges(nullptr, {&known_, &recorded}, typed_arguments(known_, arguments, signature_of(launch)));
}

void NonfiniteCheck::keep_if_first(const SnapshotPlan& plan, uint64_t serial, RegionCopies before,
                                   RegionCopies after, uint64_t window_begin_ns,
                                   uint64_t window_end_ns) const {
  Nonfinite written;
  const MemoryRange* untyped = nullptr;
  for (const MemoryRange& range : ranges_) {
    const ByteView was(before[range.region].get() + range.before.offset, range.size());
    const ByteView now(after[range.region].get() + range.before.offset, range.size());
    written.add_written(*range.type, was, now);
    if (untyped == nullptr && may_hide_floats(range) && text_of(was) != text_of(now)) untyped = &range;
  }
  if (!is_first(written, serial)) {
    if (untyped != nullptr) fail("{}", changed_untyped_memory(*untyped, false));
    return;
  }
  if (written.nans.count > 0) stop_snapshots(format::Choice::kPastFirstNan);
  try {
    record_inputs(plan, serial, store_copies(plan, std::move(before)));
    record_outputs(plan, serial, store_copies(plan, std::move(after)), window_begin_ns, window_end_ns);
  } catch (const Error& error) {
    fail("{}{}", format::kNonfiniteNotKept, error.what());
  }
}

}  // namespace clc::layer
