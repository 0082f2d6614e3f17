#include "replay/worker/verification.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>

#include "replay/worker/output_comparison.hpp"
#include "replay/worker/saved_result.hpp"

namespace clc::replay {
namespace {

void dump_view(const LaunchMemory& memory, const Block& block, const View& view, const fs::path& folder) {
  constexpr uint64_t kStep = 4 << 20;
  const uint64_t base = std::ranges::find(block.regions, view.region, &Extent::region)->begin;
  const File file(folder / fmt::format("arg{}.bin", view.argument), O_WRONLY | O_CREAT | O_TRUNC);
  // An image's rows are written without their padding.
  const format::Memory& image = *view.memory;
  const uint64_t row = image.width * image.pixel_size;
  const bool padded = image.row_pitch > row && row > 0;
  const uint64_t step = padded ? image.row_pitch : kStep;
  const uint64_t piece = padded ? row : kStep;
  uint64_t written = 0;
  for (uint64_t at = view.begin; at < view.end; at += step) {
    const std::vector<std::byte> bytes = memory.read(view.region, at - base, std::min(piece, view.end - at));
    file.check_size_limit(written + bytes.size());
    file.write_at(written, bytes);
    written += bytes.size();
  }
}

void dump_arguments(const LaunchMemory& memory, const fs::path& folder) {
  try {
    fs::create_directories(folder);
    for (const Block& block : memory.blocks()) {
      for (const View& view : block.views) dump_view(memory, block, view, folder);
    }
  } catch (const std::runtime_error& error) {
    throw DumpError(error.what());
  }
}

Outcome save_as_standard(const LaunchReplay& replay, const Fingerprint& result, const fs::path& folder) {
  const CapturedLaunch& captured = replay.captured;
  try {
    save_result(replay, result, folder);
  } catch (const Error& error) {
    throw DumpError(error.what());
  }
  if (replay.scrambling != Scramble::kNothing) {
    replay.upload_inputs();
    if (replay.session.memory.read_back() == result)
      return {.status = Status::kUnverified, .reason = "it changes no memory", .ran = true};
  }
  if (replay.given_inputs.empty() &&
      result == fingerprint_of(replay.session.reader_of(captured.process),
                               captured.launch.snapshot->inputs.regions) &&
      changes_memory({&captured.process, &captured.launch})) {
    return {.status = Status::kUnverified,
            .reason = "it changes no memory there, though the captured launch did",
            .ran = true};
  }
  return {.ran = true};
}

// On a CPU, a kernel's memory is this process's.
bool is_address_here(const RangeComparison& difference) {
  const std::string& text = difference.comparison.actual;
  uint64_t value = 0;
  unsigned char is_resident = 0;
  return difference.comparison.verdict == Comparison::Verdict::kMismatch &&
         std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size() &&
         value >> 40 != 0 &&
         mincore(reinterpret_cast<void*>(value - value % sysconf(_SC_PAGESIZE)), 1, &is_resident) == 0;
}

bool disagrees_with_itself(const LaunchReplay& replay, const Variant& variant, const Fingerprint& first,
                           double run_ns) {
  // A race may need several tries to show, which only a quick kernel is given.
  for (int tries = run_ns < 1e9 ? 4 : 1; tries > 0; --tries) {
    ReadyKernel kernel = replay.prepare(variant, true);
    replay.upload_inputs();
    replay.run(kernel);
    if (replay.session.memory.read_back() != first) return true;
  }
  return false;
}

}  // namespace

Outcome verify_launch(const LaunchReplay& replay, const Experiment& experiment) {
  const Variant& variant = experiment.variants.at(0);
  LaunchMemory& memory = replay.session.memory;
  ReadyKernel kernel = replay.prepare(variant, true);
  replay.upload_inputs();
  const double run_ns = replay.run(kernel).host_ns;
  const Fingerprint result = memory.read_back();
  if (!experiment.dump_folder.empty()) dump_arguments(memory, experiment.dump_folder);

  if (!experiment.result_to_save.empty()) {
    Outcome saved = save_as_standard(replay, result, experiment.result_to_save);
    saved.run_ns = run_ns;
    return saved;
  }

  Outcome outcome{Status::kUnverified, replay.captured.why_unverifiable(experiment.result_to_expect.empty())};
  if (outcome.reason.empty()) outcome = compare_outputs(replay, result, experiment);
  if (const auto doubt =
          outcome.status == Status::kMismatch ? replay.captured.doubt_of_variables() : std::nullopt) {
    outcome.status = Status::kUnverified;
    outcome.reason = fmt::format("the result differs, but {} ({})", *doubt, outcome.reason);
  }
  if (outcome.status == Status::kMismatch) {
    outcome.disagrees_with_itself = disagrees_with_itself(replay, variant, result, run_ns);
  }
  if (outcome.status == Status::kMismatch && std::ranges::any_of(outcome.differences, is_address_here)) {
    outcome.reason +=
        "; that number is an address in this replay's memory, and addresses change from run to run";
  } else if (outcome.disagrees_with_itself) {
    outcome.reason +=
        "; the kernel disagrees with itself from run to run: it has a race, depends on the order of "
        "atomics, or reads undefined memory";
  }
  outcome.ran = true;
  outcome.run_ns = run_ns;
  return outcome;
}

}  // namespace clc::replay
