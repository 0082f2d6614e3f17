#include <set>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "replay/commands.hpp"
#include "replay/report.hpp"

namespace clc::replay {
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

// A file may hold several reports, one after another.
void read_shards(const fs::path& file, std::map<uint64_t, Json>& shards) {
  std::istringstream stream(read_file(file));
  do {
    Json report;
    stream >> report;
    if (!report.contains("shard")) fail("{} is not from clreplay --shard", file.string());
    const Json& shard = report.at("shard");
    const uint64_t index = shard.at("index");
    const Json& known = shards.empty() ? shard : shards.begin()->second.at("shard");
    for (const char* key : {"count", "selection", "change", "source", "tolerance"}) {
      if (shard.at(key) != known.at(key)) fail("{} is from another run: its {} differs", file.string(), key);
    }
    if (!shards.emplace(index, std::move(report)).second) fail("shard {} is there twice", index);
  } while (!(stream >> std::ws).eof());
}

// Hosts may number their devices differently, so equal ones are found by description.
void add_shard(Json& merged, Json& shard) {
  std::map<size_t, size_t> renumbered;
  std::set<size_t> taken;
  for (Json& device : shard.at("devices")) {
    Json& known = merged.at("devices");
    const auto same = std::ranges::find_if(known, [&](const Json& other) {
      return other.at("name") == device.at("name") && other.at("driver") == device.at("driver") &&
             !taken.contains(other.at("index"));
    });
    size_t index = same != known.end() ? same->at("index") : device.at("index");
    const auto is_used = [&](const Json& other) { return other.at("index") == index; };
    if (same == known.end()) {
      while (std::ranges::any_of(known, is_used)) ++index;
      known.emplace_back(device)["index"] = index;
    }
    taken.insert(renumbered[device.at("index")] = index);
  }
  for (const char* key : {"results", "benchmarks", "unchecked"}) {
    for (Json& entry : shard.at(key)) {
      if (entry.is_object()) entry["device_index"] = renumbered.at(entry.at("device_index"));
      merged.at(key).push_back(std::move(entry));
    }
  }
}

Json merged_report(std::map<uint64_t, Json>& shards) {
  Json merged = shards.begin()->second;
  const uint64_t count = merged.at("shard").at("count");
  for (uint64_t index = 0; index < count; ++index) {
    if (!shards.contains(index)) fail("shard {}/{} is missing, so there is no verdict", index, count);
    if (index > 0) add_shard(merged, shards[index]);
  }
  merged.erase("shard");
  add_verdict(merged);
  return merged;
}

}  // namespace

int merge_shards(const std::vector<std::string>& places, bool as_json) {
  std::map<uint64_t, Json> shards;
  std::string reading;
  try {
    for (const fs::path& file : shard_files(places)) {
      reading = file.string();
      read_shards(file, shards);
    }
    reading = join(places, ", ");
    if (shards.empty()) fail("{} holds no shard's results", reading);
    return print_report(merged_report(shards), as_json);
  } catch (const Json::exception& error) {
    fail("{} is not the output of clreplay --shard --json: {}", reading, error.what());
  }
}

}  // namespace clc::replay
