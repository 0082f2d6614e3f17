#include "replay/baseline.hpp"

#include "common/base/error.hpp"
#include "common/base/json.hpp"
#include "replay/console.hpp"

namespace clc::replay {
namespace {

Pace pace_in(const Json& benchmark) {
  const double median = benchmark.at("median_ns");
  return {{.median = median,
           .low = benchmark.at("ci_low_ns"),
           .high = benchmark.at("ci_high_ns"),
           .samples = benchmark.at("samples")},
          median * benchmark.value("quiet_to_median", 1.0),
          median * benchmark.value("processor_to_median", 0.0)};
}

std::vector<uint64_t> sizes_in(const Json& benchmark, const char* key) {
  const Json sizes = benchmark.value(key, Json());
  return sizes.is_null() ? std::vector<uint64_t>() : sizes.get<std::vector<uint64_t>>();
}

}  // namespace

Baseline::Baseline(const fs::path& path, bool cold) {
  try {
    const Json document = Json::parse(read_file(path));
    for (const Json& each : document.at("benchmarks")) {
      entries_.push_back({each.at("kernel"), each.value("program", ""), each.at("device"),
                          sizes_in(each, "global"), sizes_in(each, "local"), each.at("launch"),
                          pace_in(each)});
      if (entries_.back().pace.quiet_ns <= 0) fail("{} holds a time that is not positive", path.string());
      if (each.value("cold", cold) != cold) {
        fail("{} was measured {} --cold, and this run is not", path.string(), cold ? "without" : "with");
      }
    }
  } catch (const Json::exception& error) {
    fail("{} is not the output of clreplay --json: {}", path.string(), error.what());
  }
  if (entries_.empty()) fail("{} holds no benchmarks; make it without --no-bench", path.string());
}

std::optional<Pace> Baseline::find(const Task& task, const Target& target) const {
  const Group& group = *task.group;
  const auto likeness = [&](const Entry& entry) {
    return std::tuple(entry.device == target.info.name, entry.program == group.program,
                      entry.local == group.local, entry.launch == task.ref.launch->number);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.kernel != group.kernel || (!entry.global.empty() && entry.global != group.global)) continue;
    if (best == nullptr || likeness(entry) > likeness(*best)) best = &entry;
  }
  if (best == nullptr) return std::nullopt;
  if (best->device != target.info.name) {
    note(fmt::format("the baseline was measured on {}, and this run on {}", best->device, target.info.name));
  }
  return best->pace;
}

}  // namespace clc::replay
