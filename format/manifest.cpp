#include "format/manifest.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/installation.hpp"
#include "common/json.hpp"
#include "format/layout.hpp"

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
    if (const Json& major = json.at("format").at("major"); major != kMajorVersion) {
      if (!major.is_number()) fail("{} is unreadable: its format version is no number", path.string());
      fail("{} has format version {}, and this clcapture {} reads version {}", folder.string(),
           major.get<double>(), version(), kMajorVersion);
    }
    Manifest manifest{
        .minor = static_cast<int>(std::clamp(json.at("format").at("minor").get<double>(), 0.0, 1e9))};
    json.at("tool_version").get_to(manifest.tool_version);
    json.at("job").get_to(manifest.job);
    json.at("command").get_to(manifest.command);
    json.at("options").get_to(manifest.options);
    return manifest;
  } catch (const Json::exception& error) {
    fail("{} is unreadable: {}", path.string(), error.what());
  }
}

bool create_capture(const fs::path& folder, const Manifest& manifest) {
  std::error_code reported_below;
  // The slash makes "a/b" and "a/b/" alike.
  fs::create_directories((folder / "").parent_path().parent_path(), reported_below);
  create_private_folder(folder);
  if (!fs::is_directory(folder)) fail("{} exists and is not a folder", folder.string());

  // The manifest comes first, so another process's capture never looks like a folder of other things.
  bool has_other_files = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    has_other_files |= !is_unfinished_name(entry.path());
  }
  if (fs::exists(folder / kManifestFile)) return false;
  if (has_other_files) fail("{} is in use: it holds files that are not a capture", folder.string());

  const Json json = {{"format", {{"major", manifest.major}, {"minor", manifest.minor}}},
                     {"tool_version", version()},
                     {"job", manifest.job},
                     {"command", manifest.command},
                     {"options", manifest.options}};
  return publish_file(folder / kManifestFile, json_text(json) + "\n");
}

void require_outside(const fs::path& output, const fs::path& folder) {
  if (output.empty() || folder.empty()) return;
  const auto resolved = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); };
  const fs::path within = resolved(output).lexically_relative(resolved(folder));
  const fs::path top = within.empty() ? fs::path() : *within.begin();
  if (top == "." || top == kManifestFile || top == kProgramsFolder || top == kProcessesFolder) {
    fail("{} is part of the capture; write the output somewhere else", output.string());
  }
}

void withdraw_empty_capture(const fs::path& folder) {
  if (!fs::exists(folder / kProcessesFolder)) fs::remove(folder / kManifestFile);
}

}  // namespace clc::format
