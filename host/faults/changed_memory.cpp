#include "common/base/text.hpp"
#include "host/faults/faults.hpp"

namespace clc::host {
namespace {

using format::HostCallKind;
using format::HostCallRecord;

format::Id allocation_of(const format::Process& process, std::initializer_list<format::Id> views) {
  const auto* const view = std::ranges::find_if(views, [](format::Id each) { return each != 0; });
  return view != views.end() ? process.memory.at(*view).allocation : 0;
}

// `report` is the layer's, about `command`.
Finding describe_change(Subject& subject, const HostCallRecord& report, CallNumber command) {
  const format::Process& process = subject.process;
  const format::Transfer* const transfer = subject.transfer_of(command);
  const auto uses = process.host_calls.lists(report.number).uses;
  const bool is_read = transfer != nullptr && transfer->kind == format::TransferKind::kRead;
  const format::Id allocation =
      allocation_of(process, {uses.empty() ? 0 : uses.front().area.memory,
                              transfer != nullptr && !is_read ? transfer->target : 0,
                              transfer != nullptr ? transfer->source : 0});
  const std::string memory = subject.memory_name(allocation);
  const std::string title = subject.title(command);
  const char* const fate =
      (report.flags & HostCallRecord::kIsUnmapped) != 0 ? "was freed" : "changed or was freed";

  CallSite noticed = subject.site_of(report.number);
  noticed.command = report.kind == HostCallKind::kReadMapChanged ? "the unmap" : "seen at";
  const bool has_second = report.kind != HostCallKind::kChangedWithoutMap && report.stack != 0;
  Finding found = subject.finding(FindingKind::kHostMemory, subject.site_of(command),
                                  has_second ? std::optional(noticed) : std::nullopt);
  found.variable = subject.variable_of(allocation);
  if (report.kind == HostCallKind::kBytesChanged) {
    found.message = fmt::format("the host memory of {} {} {} {} before that was known to be complete", title,
                                is_read ? "from" : "to", memory, fate);
    found.advice =
        fmt::format("make {} block, or wait for its event before that memory is changed or freed", title);
  } else if (report.kind == HostCallKind::kNeverAwaited) {
    found.is_advice = true;
    found.message =
        fmt::format("nothing ever waits for {} from {}, so the host cannot rely on its data", title, memory);
    found.advice = fmt::format("make {} block, or wait for its event before its result is used", title);
  } else if (report.kind == HostCallKind::kReadMapChanged) {
    found.kind = FindingKind::kMapped;
    found.message = fmt::format("the host wrote to {} through a map for reading", memory);
    found.advice = "map it with CL_MAP_WRITE too";
  } else {
    found.host.value().other = call_site(process, "clCreateBuffer", process.memory.at(allocation).stack);
    found.message =
        fmt::format("the host memory behind {}, which has CL_MEM_USE_HOST_PTR, {} without a map before {}",
                    memory, fate, title);
    found.advice =
        "change it only between a map for writing and its unmap, and free it only after the buffer";
  }
  return found;
}

}  // namespace

uint64_t find_changed_memory(Subject& subject, Findings& into) {
  const format::HostCallLog& calls = subject.process.host_calls;
  uint64_t unwatched = 0;
  std::map<std::tuple<HostCallKind, format::Id, format::Id, format::Id>, size_t> known;
  for (CallNumber number = 1; number <= calls.size(); ++number) {
    const HostCallRecord& report = calls[number];
    unwatched += report.kind == HostCallKind::kNotWatched ? 1 : 0;
    if (!is_one_of(report.kind, {HostCallKind::kBytesChanged, HostCallKind::kNeverAwaited,
                                 HostCallKind::kChangedWithoutMap, HostCallKind::kReadMapChanged}))
      continue;
    const format::HostCallLists lists = calls.lists(number);
    const format::Id memory = lists.uses.empty() ? 0 : lists.uses.front().area.memory;
    if (lists.waits.empty() || (report.kind == HostCallKind::kChangedWithoutMap && memory == 0)) continue;
    const HostCallRecord& command = calls[lists.waits.front()];
    const auto [entry, is_new] =
        known.try_emplace({report.kind, command.stack, command.function,
                           memory != 0 ? subject.process.memory.at(memory).stack : 0});
    is_new ? void(entry->second = into.add(describe_change(subject, report, command.number)))
           : void(++into.all[entry->second].count);
  }
  return unwatched;
}

}  // namespace clc::host
