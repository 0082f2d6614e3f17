#pragma once

#include "common/base/scratch_folder.hpp"
#include "replay/plan/survey.hpp"

namespace clc::replay {

// What earlier launches of a kernel have taught.
struct KernelHistory {
  std::vector<std::string> approximations;  // without which they passed

  double seconds_spent = 0;
};

// A run whose result others can be judged by.
struct SavedRun {
  std::shared_ptr<const ScratchFolder> folder;
  const Target* device = nullptr;
  Evidence evidence;
};

// How a change made a failure go away.
enum class Cure : uint8_t {
  kNone,
  kHere,            // the launch passes
  kBetweenDevices,  // this device and the captured one agree, when both have the change
};

// The experiments on one failing workload.
class Inquiry {
 public:
  Inquiry(Replayer& replayer, const Workload& workload, Evidence failure, KernelHistory& history);

  // The launch as it failed, to be changed in one thing.
  Experiment as_failed() const { return {.variant = replayer.request.change, .rules = {{}, ignored_}}; }

  // Whether all that is wrong is among what a change made differ. If only some is, that is set aside with
  // `why`, and the inquiry goes on into the rest.
  bool is_all_among(const Evidence& varied, std::string_view why);

  // Judges it as the failure was judged.
  Evidence retry(const Experiment& experiment);
  Cure cure_by(const Experiment& experiment);
  bool is_cured(const Experiment& experiment, Cure how);

  SavedRun save(const Experiment& experiment, const Target& device);
  SavedRun save(const Experiment& experiment) { return save(experiment, replayer.target); }
  // A mismatch, if the experiment's result is another than the saved one, beyond rounding.
  Evidence hold_against(const SavedRun& saved, const Experiment& experiment, bool measures_rounding = true);
  const SavedRun& failed_run();

  // All of its text and options, edits included; SPIR-V as assembly.
  const std::string& code();
  // The captured device, if it is here beside the target and still computes the captured result.
  const Target* home();
  // The command that reduces it on `device`.
  std::string how_to_shrink(const Target& device, const Target* reference) const;
  // Whether some program cannot be built otherwise.
  bool has_binary() const;

  Replayer& replayer;
  const Workload workload;
  // The capture and the launches that the user can name it by.
  const format::Capture* named_capture = &replayer.capture;
  Workload named_workload = workload;
  bool wants_line = false;
  Evidence failure;
  KernelHistory& history;
  const format::ContentReader reader;
  const CapturedLaunch captured;  // its first launch

  std::vector<std::string> set_aside;
  // For where no cause is found.
  std::vector<std::string> ruled_out;
  std::vector<std::string> not_tried;

 private:
  std::vector<Rule> ignored_;
  std::optional<SavedRun> failed_run_;
  std::optional<std::string> code_;
  std::optional<const Target*> home_;
};

bool is_wrong_in(const Evidence& evidence, std::string_view argument);
// "x[17]", of a mismatch.
std::string first_difference(const Evidence& evidence);
// Whether a mismatch has the expected elements, in another order.
bool is_only_reordered(const Evidence& evidence);

}  // namespace clc::replay
