#include "format/read/overdue_snapshots.hpp"

#include <algorithm>

#include "format/schema/overdue.hpp"

namespace clc::format {
namespace {

bool is_overdue(const std::pair<const uint64_t, std::string>& omission) {
  return omission.second.starts_with(kStoppedWaiting);
}

}  // namespace

bool has_overdue_snapshots(const Process& process) {
  return std::ranges::any_of(process.omissions, is_overdue);
}

void settle_overdue_snapshots(Process& process) {
  if (!has_overdue_snapshots(process)) return;
  std::deque<Snapshot> kept;
  for (Launch& launch : process.launches) {
    if (launch.snapshot == nullptr) continue;
    const auto omission = process.omissions.find(launch.number);
    if (omission != process.omissions.end() && is_overdue(*omission)) {
      if (launch.snapshot->outputs && !process.concurrent_writer(launch)) {
        process.omissions.erase(omission);
      } else if (launch.snapshot->outputs || launch.timing.state == State::kComplete) {
        launch.snapshot = nullptr;
        continue;
      }
    }
    launch.snapshot = &kept.emplace_back(std::move(const_cast<Snapshot&>(*launch.snapshot)));
  }
  process.snapshots.swap(kept);
}

}  // namespace clc::format
