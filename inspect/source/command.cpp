#include <unistd.h>

#include <set>

#include "common/base/error.hpp"
#include "common/base/json.hpp"
#include "common/base/output.hpp"
#include "common/base/text.hpp"
#include "format/write/capture_folder.hpp"
#include "frontend/frontend.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/program_text.hpp"

namespace clc::inspect {
namespace {

using ProgramsById = std::map<std::string, const format::Program*>;

bool names_kernel(const std::string& pattern, const format::Kernel& kernel) {
  return pattern == demangle(kernel.name) || matches_glob(pattern, kernel.name);
}

ProgramsById program_of_launch(const Capture& capture, const SourceOptions& options) {
  const auto [process, launch] = capture.find_launch(options.launch.value_or(0), options.process);
  const format::Kernel& kernel = process->kernel_of(*launch);
  if (!names_kernel(options.kernel, kernel)) {
    fail("launch {} ran {}, not {}", launch->number, display_name(kernel.name), options.kernel);
  }
  const format::Program* program = process->program_of(kernel);
  if (program == nullptr) fail("launch {} ran a native kernel, which has no program", launch->number);
  return {{program->id(), program}};
}

ProgramsById programs_named(const Capture& capture, const SourceOptions& options) {
  ProgramsById programs;
  std::set<std::string> known;
  for (const Process* process : selected_processes(capture, {.process = options.process})) {
    for (const auto& [id, kernel] : process->kernels) {
      known.insert(display_name(kernel.name));
      const format::Program* program = process->program_of(kernel);
      if (program != nullptr && names_kernel(options.kernel, kernel))
        programs.emplace(program->id(), program);
    }
    for (const auto& [id, program] : process->programs) {
      const std::string given = lowercase(options.kernel);
      if (given.size() == program.id().size() && format::is_id_of(program.key, given))
        programs.emplace(program.id(), &program);
    }
  }
  if (!programs.empty()) return programs;
  std::vector<std::string> names(known.begin(), known.end());
  if (names.size() > 8) {
    names.resize(8);
    names.emplace_back("...");
  }
  fail("no kernel matches '{}'; the capture has {}", options.kernel,
       names.empty() ? "none" : join(names, ", "));
}

Json program_json(const Capture& capture, const format::Program& program) {
  Json files = Json::array();
  for (const format::Program* unit : units_of(program)) {
    for (const SourceFile& file : text_of_unit(capture, *unit)) {
      files.push_back({{"name", file.name}, {"text", file.text}});
    }
  }
  return {{"id", program.id()},
          {"kind", name_of(program.build.origin)},
          {"options", program.portable().build.options},
          {"source", files.empty() ? Json() : files.front()["text"]},
          {"files", files},
          {"log", build_log(capture, program)}};
}

// What the application loaded, or else what the driver made of it; empty if neither was saved.
std::string saved_binary(const Capture& capture, const format::Program& program) {
  if (program.build.origin == format::Origin::Binary && !program.build.files.empty())
    return capture.read_program_file(program.build.files.front()->file);
  return program.binaries.empty() ? "" : capture.read_program_file(program.binaries.front().file);
}

// Without the terminator that a driver counts in; none if it is not text.
std::optional<std::string> as_text(std::string binary) {
  binary.erase(binary.find_last_not_of('\0') + 1);
  const auto is_control = [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; };
  return std::ranges::any_of(binary, is_control) ? std::nullopt : std::optional(std::move(binary));
}

// The file that is about to be overwritten may hold the user's edits.
void keep_if_different(const fs::path& output, const std::string& bytes) {
  std::error_code error;
  const fs::path file = fs::is_symlink(output, error) ? fs::canonical(output, error) : output;
  if (output == "-" || !fs::is_regular_file(file, error)) return;
  const std::string old = read_file(file);
  if (old.empty() || old == bytes) return;
  fs::path copy = file.string() + "~";
  for (int number = 2; fs::exists(fs::symlink_status(copy, error)); ++number)
    copy = fmt::format("{}~{}", file.string(), number);
  if (!fs::copy_file(file, copy, error))
    fail("cannot keep the old {} as {}: {}", output.string(), copy.string(), error.message());
  note(fmt::format("{} had other content, which is kept as {}", output.string(), copy.string()));
}

void write_out(const std::string& bytes, const SourceOptions& options) {
  if (!options.output.empty()) {
    keep_if_different(options.output, bytes);
    return write_output(options.output, bytes);
  }
  // A file or a pipe gets the very bytes, fit for clreplay --source.
  const std::string shown = isatty(STDOUT_FILENO) != 0 ? printable_lines(bytes) : bytes;
  if (std::fwrite(shown.data(), 1, shown.size(), stdout) != shown.size())
    fail_errno("cannot write the result");
}

void write_binary(const std::string& binary, const SourceOptions& options) {
  if (binary.empty()) fail("no binary of {} was saved; capture with --binaries", options.kernel);
  const std::optional<std::string> text = options.output.empty() ? as_text(binary) : std::nullopt;
  if (!text && options.output.empty() && isatty(STDOUT_FILENO) != 0)
    fail("the binary of {} is {} that are not text; write it out with -o FILE", options.kernel,
         count_of(binary.size(), "byte"));
  write_out(text.value_or(binary), options);
}

// Builds that differ only in their options share one listing.
Listing only_listing(const Capture& capture, const ProgramsById& programs, const SourceOptions& options) {
  std::optional<Listing> only;
  std::vector<std::string> ids;
  bool several = false;
  for (const auto& [id, program] : programs) {
    Listing listing = options.binary ? Listing{saved_binary(capture, *program)}
                      : options.log  ? Listing{build_log(capture, *program)}
                                     : listing_of(capture, *program, options.headers);
    ids.push_back(id);
    several = several || (only && only->text != listing.text);
    only = std::move(listing);
  }
  if (several) {
    fail("'{}' is in several programs; add --launch N, or name one of {}", options.kernel, join(ids, ", "));
  }
  return only.value_or(Listing{});
}

}  // namespace

int run_source(const SourceOptions& options) {
  const Capture capture(options.folder);
  const ProgramsById programs =
      options.launch ? program_of_launch(capture, options) : programs_named(capture, options);
  format::require_outside(options.output, options.folder);
  if (options.json && (options.binary || !options.output.empty()))
    fail("--json cannot be used with --binary or -o");
  if (options.json) {
    Json entries = Json::array();
    for (const auto& [id, program] : programs) entries.push_back(program_json(capture, *program));
    fmt::print("{}\n", json_text({{"kernel", options.kernel}, {"programs", entries}}));
    note_warnings(capture);
    return 0;
  }
  const Listing listing = only_listing(capture, programs, options);
  if (listing.text.empty() && !options.log && !options.binary) {
    const format::Program& program = *programs.begin()->second;
    fail("{} has no source: {}{}", options.kernel, why_no_text(program),
         program.build.origin == format::Origin::Binary ? ", or add --binary for that" : "");
  }
  options.binary ? write_binary(listing.text, options) : write_out(listing.text, options);
  if (listing.text.empty()) note("the build log is empty");
  if (listing.headers_left_out > 0) {
    note(fmt::format("it includes {}; --headers inlines them", count_of(listing.headers_left_out, "header")));
  }
  note_warnings(capture);
  return 0;
}

}  // namespace clc::inspect
