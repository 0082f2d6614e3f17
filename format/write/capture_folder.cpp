#include "format/write/capture_folder.hpp"

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/json.hpp"
#include "common/base/output.hpp"
#include "format/write/publishing.hpp"

namespace clc::format {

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

  Json format = {{"major", manifest.needs.empty() ? kMajorVersion : kMajorVersionWithNeeds},
                 {"minor", manifest.minor}};
  if (!manifest.needs.empty()) format["needs"] = manifest.needs;
  Json json = {{"format", format},
               {"tool_version", version()},
               {"job", manifest.job},
               {"command", manifest.command},
               {"options", manifest.options}};
  if (!manifest.command.empty())
    json.update({{"directory", manifest.directory}, {"starter", manifest.starter}});
  return publish_file(folder / kManifestFile, json_text(json) + "\n");
}

void record_failure(const fs::path& folder, const Failure& failure) {
  if (!fs::exists(folder / kProcessesFolder)) return;
  publish_file(
      folder / kFailureFile,
      json_text({{"status", failure.status}, {"signal", failure.signal}, {"rank", failure.rank}}) + "\n");
}

void require_outside(const fs::path& output, const fs::path& folder) {
  // The path of a pipe cannot be resolved.
  if (std::error_code missing; output.empty() || folder.empty() || fs::is_other(output, missing)) return;
  const auto resolved = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); };
  const fs::path within = resolved(output).lexically_relative(resolved(folder));
  const fs::path top = within.empty() ? fs::path() : *within.begin();
  if (top == "." || top == kManifestFile || top == kFailureFile || top == kProgramsFolder ||
      top == kProcessesFolder) {
    fail("{} is part of the capture; write the output somewhere else", output.string());
  }
}

void require_new_folder(const fs::path& output, const fs::path& folder) {
  require_outside(output, folder);
  const OutputFolder trial(output);
}

void withdraw_empty_capture(const fs::path& folder) {
  if (fs::exists(folder / kProcessesFolder)) return;
  fs::remove_all(folder / kProgramsFolder);
  fs::remove(folder / kManifestFile);
}

}  // namespace clc::format
