#include "replay/bench/baseline.hpp"

#include <algorithm>

#include "results/report_json.hpp"

namespace clc::replay {

namespace {

uint64_t length_of(const Workload& workload) {
  return workload.is_chain ? workload.last - workload.first + 1 : 0;
}

Pace pace_in(const TimeRow& time) {
  const auto median = static_cast<double>(time.median_ns);
  return {{.median = median,
           .low = static_cast<double>(time.ci_low_ns),
           .high = static_cast<double>(time.ci_high_ns),
           .samples = time.samples},
          median * time.quiet_to_median,
          median * time.processor_to_median,
          time.conditions};
}

}  // namespace

size_t Baseline::place_in_kernel(LaunchRef ref) const {
  if (!places_.contains(ref.launch)) {
    std::map<std::string, size_t> so_far;
    for (const format::Launch& launch : ref.process->launches)
      places_[&launch] = so_far[ref.process->kernel_of(launch).name]++;
  }
  return places_.at(ref.launch);
}

Baseline::Baseline(const fs::path& path, const Plan& plan) {
  fs::is_directory(path) ? read_capture(path, plan) : read_times(path, plan.request.timing.cold);
}

void Baseline::read_capture(const fs::path& folder, const Plan& plan) {
  capture = std::make_unique<format::Capture>(folder);
  for (const std::string& warning : capture->warnings()) plan.listener.note("the baseline: " + warning);
  for (const auto& process : capture->processes()) {
    std::map<uint64_t, Workload> workloads;  // by their first launch
    if (plan.is_of_chains) {
      for (const ChainSpan& span : chain_spans(*process, plan.request.selection.launches))
        workloads.try_emplace(span.first, span, true);
    }

    for (const format::Launch& launch : process->launches) {
      if (plan.is_of_chains ? !workloads.contains(launch.number) : launch.snapshot == nullptr) continue;
      const Workload workload =
          plan.is_of_chains ? workloads.at(launch.number) : LaunchRef{process.get(), &launch};
      const auto [kernel, program] = kernel_id(workload.front());
      entries_.push_back({kernel,
                          program,
                          launch.site->global,
                          launch.site->local,
                          launch.number,
                          length_of(workload),
                          "",
                          {},
                          workload,
                          place_in_kernel(workload.front())});
    }
  }
  if (entries_.empty()) {
    fail("the baseline {} has no {}, so none of its launches can run", folder.string(),
         plan.is_of_chains ? "chain of these launches" : "snapshot");
  }
}

void Baseline::read_times(const fs::path& file, bool cold) try {
  const auto add = [&](const Subject& row, const std::string& program, uint64_t length, const TimeRow& time,
                       const Rivals& rivals, bool was_cold) {
    entries_.push_back({row.kernel,
                        program,
                        row.global,
                        row.local,
                        row.launch,
                        length,
                        row.device,
                        {pace_in(time), rivals.digest}});
    if (entries_.back().run.pace.quiet_ns <= 0) fail("{} holds a time that is not positive", file.string());
    if (was_cold != cold)
      fail("{} was measured {} --cold, and this run is not", file.string(), cold ? "without" : "with");
  };
  const Report report = times_in(Json::parse(read_file(file)));
  for (const BenchmarkRow& row : report.benchmarks)
    add(row, row.program, 0, row.time, row, row.cold.value_or(cold));
  for (const ResultRow& row : report.results) {
    if (const ChainRow& chain = row.chain.value(); chain.time)
      add(row, "", chain.last_launch - row.launch + 1, *chain.time, chain, chain.cold);
  }
  if (entries_.empty()) fail("{} holds no benchmarks; make it without --no-bench", file.string());
} catch (const Json::exception& error) {
  fail("{} is not the output of clreplay --json: {}", file.string(), error.what());
}

std::optional<Workload> Baseline::counterpart_of(const Task& task) const {
  const Group& group = *task.group;
  const size_t place = place_in_kernel(task.workload.front());
  const auto values_of = [](const Workload& each) {
    return format::hash_of_values(each.first_launch().arguments());
  };
  const auto likeness = [&](const Entry& entry) {
    return std::tuple(entry.global == group.global, entry.program == group.program,
                      values_of(entry.workload.value()) == values_of(task.workload),
                      entry.place_in_kernel == place, entry.local == group.local,
                      entry.workload.value().process->number == task.workload.process->number);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.kernel != group.kernel || entry.length != length_of(task.workload) ||
        (entry.global != group.global && entry.place_in_kernel != place))
      continue;
    if (best == nullptr || likeness(entry) > likeness(*best)) best = &entry;
  }
  return best != nullptr ? best->workload : std::nullopt;
}

bool Baseline::has_timed(const Group& group, uint64_t launch) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.kernel == group.kernel && entry.launch == launch; });
}

const Baseline::Run* Baseline::find(const Task& task, const Target& target, Listener& listener) const {
  const Group& group = *task.group;
  const auto likeness = [&](const Entry& entry) {
    return std::tuple(entry.device == target.info.name, format::is_id_of(group.program, entry.program),
                      entry.local == group.local, entry.launch == task.workload.first);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.kernel != group.kernel || entry.length != length_of(task.workload) ||
        (!entry.global.empty() && entry.global != group.global))
      continue;
    if (best == nullptr || likeness(entry) > likeness(*best)) best = &entry;
  }
  if (best == nullptr) return nullptr;
  if (best->device != target.info.name) {
    listener.note(
        fmt::format("the baseline was measured on {}, and this run on {}", best->device, target.info.name));
  }
  return &best->run;
}

}  // namespace clc::replay
