#include "inspect/summary/phases.hpp"

#include "inspect/model/tracks.hpp"

namespace clc::inspect {
void PhaseTally::begin_process(const Process& process) {
  row_of_phase_.clear();
  if (process.phases.empty()) return;
  std::map<uint32_t, Coverage> overhead = overhead_by_thread(process);
  for (const format::Phase& phase : process.phases) {
    const size_t parent = phase.parent == 0 ? 0 : row_of_phase_.at(phase.parent - 1) + 1;
    const std::string& name = process.names.at(phase.name);
    const auto [place, added] = row_by_parent_and_name_.try_emplace({parent, name}, rows_.size());
    if (added) rows_.push_back({name, parent, parent == 0 ? 0 : rows_[parent - 1].depth + 1});
    row_of_phase_.push_back(place->second);
    const Interval span{phase.begin_ns, std::max(phase.begin_ns, phase.end_ns)};
    PhaseRow& row = rows_[place->second];
    ++row.calls;
    row.inclusive_ns += span.length() - overhead[phase.thread].overlap(span);
  }
}

void PhaseTally::add_launch(const Launch& launch, uint64_t device_ns) {
  if (launch.phase == 0) return;
  PhaseRow& row = rows_[row_of_phase_.at(launch.phase - 1)];
  ++row.launches;
  row.device_ns += device_ns;
}

std::vector<PhaseRow> PhaseTally::finish() {
  for (PhaseRow& row : rows_) row.exclusive_ns = row.inclusive_ns;
  // Backwards, since a row comes after its parent. The children's lists end up reversed, fit for a stack.
  std::vector<std::vector<size_t>> children(rows_.size() + 1);
  for (size_t i = rows_.size(); i-- > 0;) {
    const PhaseRow& row = rows_[i];
    children[row.parent].push_back(i);
    if (row.parent == 0) continue;
    PhaseRow& parent = rows_[row.parent - 1];
    parent.exclusive_ns -= std::min(parent.exclusive_ns, row.inclusive_ns);
    parent.launches += row.launches;
    parent.device_ns += row.device_ns;
  }
  std::vector<PhaseRow> ordered;
  std::vector<size_t> new_place(rows_.size() + 1);
  for (std::vector<size_t> pending = children[0]; !pending.empty();) {
    const size_t next = pending.back();
    pending.pop_back();
    ordered.push_back(rows_[next]);
    ordered.back().parent = new_place[rows_[next].parent];
    new_place[next + 1] = ordered.size();
    pending.insert(pending.end(), children[next + 1].begin(), children[next + 1].end());
  }
  return ordered;
}

}  // namespace clc::inspect
