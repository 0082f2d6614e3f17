#include "format/read/read_manifest.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/json.hpp"
#include "format/read/stored_files.hpp"

namespace clc::format {
namespace {

// The parser's time grows with the number of keys and objects times the number of their neighbours.
Json parse_within_limits(const fs::path& path) {
  constexpr size_t kMaxKeysAndObjects = 256;
  size_t keys_and_objects = 0;
  size_t items = 0;
  const auto check = [&](int depth, Json::parse_event_t event, const Json&) {
    if (depth > static_cast<int>(kMaxNesting)) fail("{} nests deeper than {}", path.string(), kMaxNesting);
    if (event == Json::parse_event_t::key || event == Json::parse_event_t::object_start) ++keys_and_objects;
    if (keys_and_objects > kMaxKeysAndObjects || ++items > kMaxRecordItems) {
      fail("{} holds more entries than the limit", path.string());
    }
    return true;
  };
  return Json::parse(read_stored(path, kMaxManifestSize), check);
}

}  // namespace

Manifest read_manifest(const fs::path& folder) {
  const fs::path path = folder / kManifestFile;
  if (!fs::exists(folder)) fail("{} does not exist", folder.string());
  if (!fs::exists(path)) fail("{} is not a capture: it has no {}", folder.string(), kManifestFile);
  try {
    const Json json = parse_within_limits(path);
    const Json& format = json.at("format");
    const Json& major = format.at("major");
    Manifest manifest;
    if (major == kMajorVersionWithNeeds) manifest.needs = format.value("needs", manifest.needs);
    if (major != kMajorVersion && manifest.needs.empty()) {
      if (!major.is_number()) fail("{} is unreadable: its format version is no number", path.string());
      fail(
          "{} has format version {}, and this clcapture {} reads version {}, and version {} where that names "
          "what it needs",
          folder.string(), major.get<double>(), version(), kMajorVersion, kMajorVersionWithNeeds);
    }
    for (const std::string& need : manifest.needs) {
      if (std::ranges::count(kKnownNeeds, need) == 0)
        fail("{} needs a newer version of clcapture: {} does not know '{}'", folder.string(), version(),
             printable(need));
    }
    manifest.minor = static_cast<int>(std::clamp(format.at("minor").get<double>(), 0.0, 1e9));
    json.at("tool_version").get_to(manifest.tool_version);
    json.at("job").get_to(manifest.job);
    json.at("command").get_to(manifest.command);
    json.at("options").get_to(manifest.options);
    manifest.directory = json.value("directory", "");
    manifest.starter = json.value("starter", manifest.starter);
    return manifest;
  } catch (const Json::exception& error) {
    fail("{} is unreadable: {}", path.string(), error.what());
  }
}

std::optional<Failure> read_failure(const fs::path& folder) try {
  if (!fs::exists(folder / kFailureFile)) return std::nullopt;
  const Json json = parse_within_limits(folder / kFailureFile);
  return Failure{json.at("status"), json.at("signal"), json.at("rank")};
} catch (const Json::exception& error) {
  fail("{} is unreadable: {}", (folder / kFailureFile).string(), error.what());
}

}  // namespace clc::format
