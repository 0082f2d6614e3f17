#pragma once

#include <atomic>
#include <memory>

#include "common/base/source_tree.hpp"
#include "format/read/excerpt.hpp"
#include "format/read/process.hpp"
#include "format/schema/manifest.hpp"

namespace clc::format {

struct LaunchRef {
  const Process* process = nullptr;
  const Launch* launch = nullptr;
};

// A capture, opened for reading. It may still be growing.
class Capture {
 public:
  // Throws Error if the folder is no capture or is of a newer major version. Damage does not throw.
  // An outline is like an excerpt, with the other launches counted, for each process whose journal has an
  // Index.
  enum class Extent : uint8_t { kWhole, kOutline };
  explicit Capture(fs::path folder, Extent extent = Extent::kWhole);
  // Holds the definitions, the launches that have snapshots and the first of each site. Timings, transfers
  // and the account of damage are not to be relied on.
  explicit Capture(const Excerpt& excerpt);

  Excerpt excerpt() const;
  // Tells this object from every other of the process.
  uint64_t identity() const { return identity_; }

  const fs::path& folder() const { return folder_; }
  const Manifest& manifest() const { return manifest_; }
  // By rank, then by start time.
  const std::vector<std::unique_ptr<Process>>& processes() const { return processes_; }
  // Throws Error, naming the valid range.
  const Process& process(uint64_t number) const;
  // Throws Error if there is no such launch, or if several processes have one and none is named.
  LaunchRef find_launch(uint64_t launch, std::optional<uint64_t> process_number) const;

  // Every process exited, and nothing is damaged or was lost.
  bool complete() const;
  // A line for each reason that it is not complete, and for each notice.
  std::vector<std::string> warnings() const;
  // Of those, the changes to the application that were asked for and met no launch.
  std::vector<std::string> unmatched_changes() const;
  uint64_t size_on_disk() const;

  // A file under programs/, checked against its hash. Damage throws Unreadable, as it does below.
  std::string read_program_file(const std::string& file) const;
  // Of a program whose origin is Source.
  SourceTree source_tree(const Program& program) const;

 private:
  static inline std::atomic<uint64_t> opened_ = 0;

  uint64_t identity_ = ++opened_;
  fs::path folder_;
  fs::path absolute_folder_ = fs::absolute(folder_.empty() ? "." : folder_);
  Manifest manifest_;
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace clc::format
