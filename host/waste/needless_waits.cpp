#include <CL/cl.h>

#include "common/base/text.hpp"
#include "host/waste/waste.hpp"

namespace clc::host {
namespace {

using format::TransferKind;

// A launch, a transfer, or something else that only a wait makes safe.
struct Deed {
  uint64_t host_ns = 0;
  format::Id queue = 0;
  const format::Timing* timing = nullptr;
  const format::Launch* launch = nullptr;
  bool involves_host = false;  // until the host has waited for it
  bool brings_data = false;
};

std::vector<Deed> deeds_of(const format::Process& process) {
  const auto is_shared = [&](format::Id view) {
    return view != 0 && is_shared_with_host(process.memory.at(process.memory.at(view).allocation));
  };
  const bool has_shared =
      std::ranges::any_of(process.memory, [](const auto& each) { return is_shared_with_host(each.second); });
  // A kernel may reach those through pointers.
  const bool has_shared_pointers = std::ranges::any_of(process.memory, [](const auto& each) {
    return format::is_pointer_memory(each.second.kind) && is_shared_with_host(each.second);
  });
  std::vector<Deed> all;
  std::vector<format::Argument> arguments;
  for (const format::Launch& launch : process.launches) {
    if (has_shared) format::unpack_arguments(launch.packed_arguments, arguments);
    const bool takes_shared = std::ranges::any_of(arguments, [&](const format::Argument& each) {
      return each.names_memory() ? is_shared(each.id)
                                 : each.kind == format::Argument::Kind::kPointer && each.offset != 0;
    });
    all.push_back({launch.host_ns, launch.site->queue, &launch.timing, &launch,
                   has_shared_pointers || takes_shared || launch.site->call == format::LaunchCall::Native});
  }
  for (const format::Transfer& transfer : process.transfers) {
    const bool brings_data = is_one_of(transfer.kind, {TransferKind::kRead, TransferKind::kMap});
    const bool has_host_end = brings_data || transfer.kind == TransferKind::kWrite ||
                              (transfer.kind == TransferKind::kCopy && transfer.source == 0);
    all.push_back(
        {transfer.host_ns, transfer.queue, &transfer.timing, nullptr,
         (has_host_end && !transfer.is_blocking) || is_shared(transfer.source) || is_shared(transfer.target),
         brings_data});
  }
  for (const format::LifetimeRecord& record : process.lifetimes) {
    if (record.released && record.kind == format::ObjectKind::kMemory &&
        format::is_pointer_memory(process.memory.at(record.id).kind))
      all.push_back({record.host_ns});
  }
  std::ranges::stable_sort(all, {}, &Deed::host_ns);
  return all;
}

// Whether one queue in order would keep all of these in order by itself, with nothing for the host between.
bool is_needless(const format::Process& process, std::span<const Deed> before, std::span<const Deed> after) {
  if (before.empty() || after.empty() || after.front().brings_data) return false;
  const format::Id queue = before.front().queue;
  const auto is_elsewhere = [&](const Deed& each) { return each.queue != queue; };
  return queue != 0 && (process.queues.at(queue).properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 &&
         std::ranges::none_of(before, is_elsewhere) && std::ranges::none_of(after, is_elsewhere) &&
         std::ranges::none_of(before, &Deed::involves_host);
}

// Without the wait, the host's work until its next command would overlap the device's.
uint64_t cost_of(const format::WaitRecord& wait, const Deed& last, const Deed& next) {
  const bool has_snapshot = next.launch != nullptr && next.launch->snapshot != nullptr;
  if (has_snapshot || !last.timing->timed || !next.timing->timed ||
      next.timing->started_ns < last.timing->ended_ns)
    return 0;
  return std::min(wait.duration_ns, next.timing->started_ns - last.timing->ended_ns);
}

Finding describe_wait(Subject& subject, const format::WaitRecord& wait, const format::Launch* launch,
                      uint64_t count) {
  const char* const call = wait.queue != 0 ? "clFinish" : "clWaitForEvents";
  Finding found = subject.finding(FindingKind::kNeedlessWait, call_site(subject.process, call, wait.stack));
  if (launch != nullptr) found.kernel = subject.process.kernel_of(*launch).name;
  found.message = fmt::format("the device idles at {} of {}{}, after which the host reads nothing",
                              count_of(count, "call"), call,
                              launch != nullptr ? " behind " + display_name(found.kernel) : "");
  found.advice =
      "the queue keeps its commands in order by itself: wait only for a result, unless the host times each "
      "command";
  return found;
}

}  // namespace

void tally_needless_waits(Subject& subject, WasteTally& into) {
  const format::Process& process = subject.process;
  if (process.waits.empty()) return;
  const std::vector<Deed> all = deeds_of(process);
  std::vector<format::WaitRecord> waits(process.waits.begin(), process.waits.end());
  std::ranges::stable_sort(waits, {}, &format::WaitRecord::host_ns);
  const auto end_before = [&](size_t wait) {
    return wait < waits.size() ? std::ranges::lower_bound(all, waits[wait].host_ns, {}, &Deed::host_ns)
                               : all.end();
  };
  std::map<std::tuple<format::Id, bool, format::Id>, Waste> places;
  auto first = all.begin();
  auto middle = end_before(0);
  for (size_t index = 0; index < waits.size(); ++index) {
    const auto end = end_before(index + 1);
    const std::span before(first, middle);
    const std::span after(middle, end);
    first = std::exchange(middle, end);
    // After the last one, nothing tells whether it was for a command's times.
    const bool is_for_times = waits[std::min(index + 1, waits.size() - 1)].follows_profiling;
    if (is_for_times || !is_needless(process, before, after)) continue;
    const format::WaitRecord& wait = waits[index];
    const format::Launch* const launch = before.back().launch;
    Waste& waste = places[{wait.stack, wait.queue != 0, launch != nullptr ? launch->site->kernel : 0}];
    if (waste.count++ == 0)
      waste.describe = [&subject, wait, launch](uint64_t count) {
        return describe_wait(subject, wait, launch, count);
      };
    waste.cost_ns += static_cast<double>(cost_of(wait, before.back(), after.front()));
  }
  for (const auto& [key, waste] : places) {
    const auto [stack, is_finish, kernel] = key;
    const std::string caller = call_site(process, "", stack).caller;
    add_waste(into, FindingKind::kNeedlessWait,
              fmt::format("{} {} {}", caller, is_finish,
                          caller.empty() && kernel != 0 ? process.kernels.at(kernel).name : ""),
              waste);
  }
}

}  // namespace clc::host
