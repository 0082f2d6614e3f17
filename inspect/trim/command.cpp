#include "common/base/text.hpp"

#include "common/base/output.hpp"
#include "format/write/capture_folder.hpp"
#include "inspect/commands.hpp"
#include "inspect/trim/anonymity.hpp"
#include "inspect/trim/write_extract.hpp"
#include "launch/unwritten/search.hpp"

namespace clc::inspect {
namespace {

unwritten::Tally write_trimmed(const Capture& capture, const std::map<size_t, Extract>& extracts,
                               const TrimOptions& options) {
  format::Manifest manifest = capture.manifest();
  manifest.minor = format::kMinorVersion;
  manifest.needs.insert(format::kNeedsCuts);
  if (options.anonymous) manifest = anonymous_manifest(manifest);
  OutputFolder output(options.output);
  format::create_capture(output.draft(), manifest);
  unwritten::Tally blanks;
  for (const auto& [process, extract] : extracts)
    write_extract(capture, capture.process(process), extract, output.draft(), options.anonymous, blanks);
  output.publish();
  return blanks;
}

void note_what_is_left(const Capture& trimmed) {
  const auto has_binary = [](const auto& process) {
    return std::ranges::any_of(process->programs, [](const auto& entry) {
      return entry.second.build.origin == format::Origin::Binary;
    });
  };
  note(
      fmt::format("the programs' own text{}, macros (__FILE__ too, where it is used) and the kernels' data "
                  "are kept as they are, with any name or path in them",
                  std::ranges::any_of(trimmed.processes(), has_binary) ? " and binaries" : ""));
}

}  // namespace

int run_trim(const TrimOptions& options) {
  Capture capture(options.folder);
  if (options.output.empty() || options.output == "-") fail("trim writes a folder: name one with -o");
  format::require_new_folder(options.output, capture.folder());
  require_selected_launch(capture, options.filter);
  const std::map<size_t, Extract> extracts = choose_extracts(capture, options.filter);
  if (extracts.empty()) fail("{} has no launch to keep", capture.folder().string());
  // A trimmed capture lacks the commands that tell, so it gets the marks, also where it keeps the bytes.
  for (const auto& [process, extract] : extracts)
    unwritten::mark(capture, process, extract.stretches.empty() ? 0 : extract.stretches.back().second);
  const unwritten::Tally blanks = write_trimmed(capture, extracts, options);

  const Capture trimmed(options.output);
  uint64_t launches = 0;
  uint64_t snapshots = 0;
  uint64_t chained = 0;
  uint64_t selected = 0;
  for (const auto& process : trimmed.processes()) {
    launches += process->launches.size();
    snapshots += process->snapshots.size();
    chained += process->links.reaches.size();
    for_each_selected(*process, options.filter, [&](const Launch&) { ++selected; });
  }
  fmt::print("{}, {}, {} in {}\n", count_of(launches, "launch"),
             chained > 0 ? format_count(chained) + " in chains" : count_of(snapshots, "snapshot"),
             format_bytes(trimmed.size_on_disk()), printable(options.output.string()));
  if (launches > selected)
    note(fmt::format("a chain has memory only at its start, so {} of its earlier launches are kept too",
                     format_count(launches - selected)));
  if (snapshots + chained == 0) note("none of them has a snapshot, so they cannot be replayed");
  if (extracts.size() < capture.processes().size()) note("the processes that are left are renumbered");
  if (options.anonymous) {
    for (const std::string& line : blanks.lines()) note(line);
    note_what_is_left(trimmed);
  }
  note_warnings(capture);
  return 0;
}

}  // namespace clc::inspect
