#include "replay/follow/notes.hpp"

#include "common/base/text.hpp"
#include "launch/blame.hpp"
#include "launch/rerun.hpp"

namespace clc::replay {

std::vector<Trail> trails_of(Replayer& replayer, const Workload& workload, const Side& side,
                             const TakeNotes& job) {
  return replayer.gather(workload, side.variant, job, *side.device, &Observation::trails);
}

Spot first_wrong_in(const RangeComparison& difference) {
  return {.argument = difference.name,
          .offset = difference.comparison.first_bytes.offset,
          .size = difference.comparison.first_bytes.size};
}

std::string follow_command(const Replayer& replayer, const Workload& workload, uint64_t launch,
                           const WorkSize& work_item) {
  const Request& request = replayer.request;
  const bool is_changed = request.changes_launches() && workload.changes(workload.kernel_at(launch));
  if (request.given.has_other_inputs ||
      (request.change.new_source &&
       !(fs::exists(request.source.path) && can_be_read_again(request.source.path))))
    return "";
  Words flags;
  if (workload.is_chain) flags.emplace_back("--chain");
  if (!request.devices.empty())
    flags.insert(flags.end(), {"--device", std::to_string(replayer.target.index)});
  Words numbers;
  for (const uint64_t each : work_item) numbers.push_back(std::to_string(each));
  flags.insert(flags.end(), {"--follow", join(numbers, ",")});
  return fmt::format("{} {}{}", replay_command(replayer.capture, *workload.process, std::to_string(launch)),
                     is_changed ? printable_command(request.flags_of(request.change)) + " " : "",
                     shell_command(flags));
}

}  // namespace clc::replay
