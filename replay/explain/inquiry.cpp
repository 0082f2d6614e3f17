#include "replay/explain/inquiry.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launch/argument_text.hpp"
#include "launch/blame.hpp"
#include "launch/rerun.hpp"

namespace clc::replay {
namespace {

std::string as_text(const std::string& code) try {
  return frontend::is_spirv(code) ? frontend::disassemble_spirv(code) : code;
} catch (const Error&) {
  return "";
}

void add_code(const format::Capture& capture, const format::Program& program, std::string& code) {
  const format::Build& build = program.build;
  code += build.options + "\n";
  if (is_one_of(build.origin, {format::Origin::Source, format::Origin::Il})) {
    for (const auto& file : build.files) code += as_text(capture.read_program_file(file->file)) + "\n";
  }
  for (const format::Program* input : program.inputs) add_code(capture, input->portable(), code);
}

}  // namespace

bool is_wrong_in(const Evidence& evidence, std::string_view argument) {
  const auto found = std::ranges::find(evidence.differences, argument, &RangeComparison::name);
  return found != evidence.differences.end() && is_wrong(*found);
}

Inquiry::Inquiry(Replayer& replayer, const Workload& workload, Evidence failure, KernelHistory& history)
    : replayer(replayer),
      workload(workload),
      failure(std::move(failure)),
      history(history),
      reader(*workload.process),
      captured(replayer.types, reader, workload.front()) {}

std::string Inquiry::how_to_shrink(const Target& device, const Target* reference) const {
  if (replayer.request.changes_launches()) return "--save the edit, and --reduce that capture";
  // Oclgrind need not be listed, and then has no number that a user could give.
  const auto device_name = [&](const Target& each) {
    return each.index < replayer.engine.devices().size() ? std::to_string(each.index) : "oclgrind";
  };
  Words flags{"--device", device_name(device)};
  if (reference != nullptr) flags.insert(flags.end(), {"--reference", device_name(*reference)});
  if (named_workload.is_chain) flags.emplace_back("--chain");
  add_process_flag(flags, *named_capture, *named_workload.process);
  const Words equality = equality_flags(replayer.request.rules);
  flags.insert(flags.end(), equality.begin(), equality.end());
  flags.insert(flags.end(), {"--launches", named_workload.range(), "--reduce",
                             unused_folder(*named_capture, "reduced-" + named_workload.range())});
  return fmt::format("clreplay {} {}", shell_path(named_capture->folder()),
                     printable_command(shell_command(flags)));
}

bool Inquiry::has_binary() const {
  return std::ranges::any_of(workload.kernels(), [this](const auto& kernel) {
    return workload.changes(kernel.first) && needs_foreign_binary(*program_of(kernel.second));
  });
}

bool Inquiry::is_all_among(const Evidence& varied, std::string_view why) {
  // In a chain a difference spreads, so nothing can be set aside.
  if (varied.status() != Status::kMismatch || workload.is_chain) return true;
  const auto is_accounted_for = [&](const RangeComparison& each) {
    return !is_wrong(each) || is_wrong_in(varied, each.name);
  };
  if (std::ranges::all_of(failure.differences, is_accounted_for)) return true;
  for (const RangeComparison& each : varied.differences) {
    if (!is_wrong(each)) continue;
    ignored_.push_back({.argument = each.name, .ignore = true});
    if (std::erase_if(failure.differences,
                      [&](const RangeComparison& own) { return own.name == each.name && is_wrong(own); }) > 0)
      set_aside.push_back(fmt::format("{} is ignored, since it {}", argument_text(each.name), why));
  }
  return false;
}

Evidence Inquiry::retry(const Experiment& experiment) {
  Evidence evidence = replayer.judge(workload, experiment, replayer.reference).evidence;
  // A launch that the application died in has no outputs, so to run through is all that it can do.
  if (evidence.ran && !workload.is_chain && !captured.launch.snapshot->outputs)
    std::erase_if(evidence.caveats,
                  [](const Caveat& each) { return std::holds_alternative<NothingToCompare>(each); });
  return evidence;
}

bool Inquiry::is_cured(const Experiment& experiment, Cure how) {
  // Once may be luck.
  if (how == Cure::kHere) return retry(experiment).passed() && retry(experiment).passed();
  return home() != nullptr && replayer.judge(workload, experiment, home()).evidence.passed();
}

Cure Inquiry::cure_by(const Experiment& experiment) {
  for (const Cure how : {Cure::kHere, Cure::kBetweenDevices}) {
    if (is_cured(experiment, how)) return how;
  }
  return Cure::kNone;
}

SavedRun Inquiry::save(const Experiment& experiment, const Target& device) {
  SavedRun saved{std::make_shared<ScratchFolder>(), &device};
  saved.evidence = replayer.run(workload, experiment, Keep{saved.folder->path()}, device).evidence;
  return saved;
}

Evidence Inquiry::hold_against(const SavedRun& saved, const Experiment& experiment, bool measures_rounding) {
  if (!saved.evidence.ran) return Evidence().add(NothingToCompare{saved.evidence.reason()});
  const Verify job{.expected = saved.folder->path(), .measures_rounding = measures_rounding};
  return replayer.run(workload, experiment, job, *saved.device).evidence;
}

const SavedRun& Inquiry::failed_run() {
  if (!failed_run_) failed_run_ = failure.ran ? save(as_failed()) : SavedRun{.evidence = failure};
  return *failed_run_;
}

const std::string& Inquiry::code() {
  if (!code_) {
    const Request& request = replayer.request;
    code_ = request.change.options + "\n" + as_text(request.source.text) + "\n";
    std::set<std::string> programs;
    for (const auto& [kernel, launch] : workload.kernels()) {
      if (programs.insert(kernel.second).second)
        add_code(replayer.capture, program_of(launch)->portable(), *code_);
    }
  }
  return *code_;
}

const Target* Inquiry::home() {
  if (home_) return *home_;
  const Target* const device = replayer.captured_device(workload);
  const bool stands_for_capture = failure.status() == Status::kMismatch && replayer.reference == nullptr &&
                                  !replayer.request.changes_launches() && device != nullptr &&
                                  replayer.run(workload, {}, Verify(), *device).evidence.passed();
  return home_.emplace(stands_for_capture ? device : nullptr);
}

std::string first_difference(const Evidence& evidence) {
  const auto wrong = std::ranges::find_if(evidence.differences, is_wrong);
  if (wrong == evidence.differences.end()) return "the result";
  return fmt::format("{}[{}]{}", wrong->name, wrong->comparison.first_index, wrong->comparison.first_path);
}

bool is_only_reordered(const Evidence& evidence) {
  return evidence.status() == Status::kMismatch &&
         std::ranges::all_of(evidence.differences, [](const RangeComparison& each) {
           return !is_wrong(each) || (each.rule && each.rule->unordered);
         });
}

}  // namespace clc::replay
