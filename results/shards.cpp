#include "results/shards.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "results/report_json.hpp"

namespace clc::results {
namespace {

std::vector<fs::path> shard_files(const std::vector<std::string>& places) {
  std::vector<fs::path> files;
  for (const std::string& place : places) {
    if (!fs::is_directory(place)) {
      files.emplace_back(place);
      continue;
    }
    for (const auto& entry : fs::directory_iterator(place)) {
      const std::string name = entry.path().filename();
      if (name.starts_with("shard-") && name.ends_with(".json")) files.push_back(entry.path());
    }
  }
  return files;
}

// Null if they are of one run.
const char* what_differs(const ShardRow& a, const ShardRow& b) {
  if (a.count != b.count) return "count";
  if (a.selection != b.selection) return "selection";
  if (a.change != b.change) return "change";
  if (a.source != b.source) return "source";
  if (a.rules != b.rules) return "set of rules";
  if (a.reference != b.reference) return "reference";
  return a.tolerance != b.tolerance ? "tolerance" : nullptr;
}

// A file may hold several reports, one after another.
void read_shards(const fs::path& file, std::map<uint64_t, Report>& shards) try {
  std::istringstream stream(read_file(file));
  do {
    Json document;
    stream >> document;
    Report report = report_in(document);
    if (!report.shard) fail("{} is not from clreplay --shard", file.string());
    const ShardRow shard = *report.shard;
    if (const char* what = shards.empty() ? nullptr : what_differs(shard, *shards.begin()->second.shard)) {
      fail("{} is from another run: its {} differs", file.string(), what);
    }
    if (!shards.emplace(shard.index, std::move(report)).second) fail("shard {} is there twice", shard.index);
  } while (!(stream >> std::ws).eof());
} catch (const Json::exception& error) {
  fail("{} is not the output of clreplay --shard --json: {}", file.string(), error.what());
}

// Hosts may number their devices differently, so equal ones are found by description.
void add_shard(Report& merged, const Report& shard) {
  std::map<size_t, size_t> renumbered;
  std::set<size_t> taken;
  for (DeviceRow device : shard.devices) {
    size_t& index = renumbered[device.index];
    const auto same = std::ranges::find_if(merged.devices, [&](const DeviceRow& other) {
      return other.name == device.name && other.driver == device.driver && !taken.contains(other.index);
    });
    if (same != merged.devices.end()) {
      device.index = same->index;
    } else {
      while (std::ranges::count(merged.devices, device.index, &DeviceRow::index) > 0) ++device.index;
      merged.devices.push_back(device);
    }
    taken.insert(index = device.index);
  }
  const auto append = [&](auto& all, const auto& rows) {
    for (const auto& row : rows) all.emplace_back(row).device_index = renumbered.at(row.device_index);
  };
  append(merged.results, shard.results);
  append(merged.benchmarks, shard.benchmarks);
  append(merged.profiles, shard.profiles);
  merged.host_commands += shard.host_commands;
  std::vector<size_t> finding_indices;
  for (Finding finding : shard.findings) {
    if (!finding.host) finding.device_index = renumbered.at(finding.device_index);
    finding_indices.push_back(merge_finding(merged.findings, finding));
  }
  for (ResultRow& result : std::span(merged.results).last(shard.results.size())) {
    for (size_t& index : result.finding_indices) index = finding_indices.at(index);
  }
  merged.unchecked.insert(merged.unchecked.end(), shard.unchecked.begin(), shard.unchecked.end());
}

}  // namespace

Report merge_shards(const std::vector<std::string>& places) {
  std::map<uint64_t, Report> shards;
  for (const fs::path& file : shard_files(places)) read_shards(file, shards);
  if (shards.empty()) fail("{} holds no shard's results", join(places, ", "));
  Report merged = std::move(shards.begin()->second);
  const uint64_t count = merged.shard->count;
  for (uint64_t index = 0; index < count; ++index) {
    if (!shards.contains(index)) fail("shard {}/{} is missing, so there is no verdict", index, count);
    if (index > 0) add_shard(merged, shards[index]);
  }
  merged.shard.reset();
  return merged;
}

}  // namespace clc::results
