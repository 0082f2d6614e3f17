#include "inspect/report/kernel_details.hpp"

#include <algorithm>
#include <cmath>

#include "inspect/model/json_rows.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kMostBuilds = 50;  // of one kernel, as are the callers
constexpr size_t kMostCallers = 10;
constexpr size_t kBins = 40;

// Bins of equal width on a logarithmic scale, since a first launch often takes a thousand times the rest.
struct Histogram {
  double low = 0;
  double high = 0;
  std::array<uint64_t, kBins> counts{};

  void add(uint64_t duration_ns) {
    const double place = std::log(std::max<double>(duration_ns, low) / low) / std::log(high / low);
    ++counts[std::min<size_t>(place * kBins, kBins - 1)];
  }
};

int snapshot_halves(const Launch& launch) {
  return launch.snapshot == nullptr ? 0 : launch.snapshot->outputs ? 2 : 1;
}

// A kernel's launches of one program.
struct BuildFacts {
  void add(format::LaunchRef launch) {
    if (launches++ == 0 || snapshot_halves(*launch.launch) > snapshot_halves(*example.launch))
      example = launch;
  }

  const format::Program* program = nullptr;  // null for a native kernel
  uint64_t launches = 0;
  uint64_t device_ns = 0;
  format::LaunchRef example;  // the first with the most of a snapshot
};

struct KernelFacts {
  Histogram histogram;
  std::vector<BuildFacts> builds;  // by their first launch
  std::map<std::string_view, size_t> build_by_key;
  std::vector<const CallPathRow*> callers;
};

std::map<std::string, KernelFacts> gather_facts(const Capture& capture, const Profile& profile) {
  std::map<std::string, KernelFacts> facts;
  for (const KernelRow& row : profile.kernels) {
    facts[row.name].histogram = {std::max(row.duration.minimum, 1.0) / 1.1,
                                 std::max(row.duration.maximum, 1.0) * 1.1};
  }
  for (const auto& process : capture.processes()) {
    const Clocks clocks(*process);
    for (const Launch& launch : process->launches) {
      KernelFacts& kernel = facts.at(process->kernel_of(launch).name);
      const format::Program* const program = process->program_of(process->kernel_of(launch));
      const auto [place, is_new] = kernel.build_by_key.try_emplace(
          program != nullptr ? std::string_view(program->key) : "", kernel.builds.size());
      BuildFacts& build =
          is_new ? kernel.builds.emplace_back(BuildFacts{program}) : kernel.builds[place->second];
      build.add({process.get(), &launch});
      if (const auto device_ns = clocks.device_ns(launch)) {
        kernel.histogram.add(*device_ns);
        build.device_ns += *device_ns;
      }
    }
  }
  for (const CallPathRow& row : profile.call_paths) facts[row.kernel].callers.push_back(&row);
  return facts;
}

Json kernel_facts_json(const KernelFacts& facts) {
  const auto build_json = [](const BuildFacts& build) -> Json {
    return {
        {"program", build.program != nullptr ? Json(build.program->id()) : Json()},
        {"options", build.program != nullptr ? shortened(build.program->portable().build.options, 2000) : ""},
        {"launches", build.launches},
        {"device_ns", build.device_ns},
        {"example", place_json(build.example)}};
  };
  const auto caller_json = [](const CallPathRow* row) -> Json {
    return {{"path", row->path}, {"launches", row->launches}, {"device_ns", row->device_ns}};
  };
  const auto& [low, high, counts] = facts.histogram;
  return {{"histogram", {{"low", low}, {"high", high}, {"counts", counts}}},
          {"builds", rows_json(facts.builds, kMostBuilds, build_json)},
          {"build_count", facts.builds.size()},
          {"callers", rows_json(facts.callers, kMostCallers, caller_json)},
          {"caller_count", facts.callers.size()}};
}

}  // namespace

Json kernel_details_json(const Capture& capture, const Profile& profile, size_t most_kernels,
                         size_t most_bytes, LaunchList::Wanted& wanted, Sources& sources) {
  const std::map<std::string, KernelFacts> facts = gather_facts(capture, profile);
  Budget room(most_bytes);
  Json kernels = Json::array();
  std::vector<std::pair<size_t, const format::Program*>>
      shown;  // with their place among their kernel's builds
  for (size_t i = 0; i < std::min(profile.kernels.size(), most_kernels); ++i) {
    const KernelFacts& kernel = facts.at(profile.kernels[i].name);
    Json entry = kernel_facts_json(kernel);
    if (!room.take(entry)) break;
    kernels.push_back(std::move(entry));
    for (size_t place = 0; place < std::min(kernel.builds.size(), kMostBuilds); ++place) {
      wanted.insert(kernel.builds[place].example.launch);
      if (kernel.builds[place].program != nullptr) shown.emplace_back(place, kernel.builds[place].program);
    }
  }
  std::ranges::stable_sort(shown, {}, [](const auto& each) { return each.first; });
  for (const auto& [place, program] : shown) sources.add(*program);
  return {{"kernels", std::move(kernels)}};
}

}  // namespace clc::inspect
