#include "inspect/report/launch_list.hpp"

#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "inspect/model/arguments.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kUsualBytesOfATime = 7;
constexpr size_t kLongestValue = 400;
constexpr size_t kMostBytesOfABlock = 1 << 16;

std::string listed_value(const TypedArgument& argument) {
  const std::string value = printable(shortened(value_text(argument), kLongestValue));
  return argument.memory != nullptr ? fmt::format("{}, #{}", value, argument.memory->id) : value;
}

}  // namespace

LaunchList::LaunchList(CaptureTypes& types, const Process& process, std::vector<PlacedLaunch> launches,
                       size_t most_bytes, const Wanted& wanted)
    : types_(types), process_(process), wanted_(wanted) {
  std::ranges::stable_sort(launches, {}, [](const PlacedLaunch& each) { return each.launch->number; });
  // Times come before arguments, but a tenth of the room is for those in any case.
  size_t launches_left = launches.size();
  for (const PlacedLaunch& placed : launches) {
    const size_t kept_for_times = std::min(--launches_left * kUsualBytesOfATime, most_bytes / 10 * 9);
    if (size() > most_bytes) first_left_out_ = std::min(first_left_out_, placed.launch->number);
    if (has(*placed.launch)) {
      add(placed, (without_arguments_ == 0 && size() + kept_for_times <= most_bytes) ||
                      wanted_.contains(placed.launch));
    } else {
      ++left_out_;
    }
    // Seldom enough for deflate to find what repeats, and often enough not to overshoot by much.
    if (unmeasured_.size() >= std::min(kMostBytesOfABlock, most_bytes / 30 + 1)) measure();
  }
  measure();
}

void LaunchList::measure() {
  blocks_.push_back(fmt::format("[{}]", unmeasured_));
  size_ += packed_size(blocks_.back());
  unmeasured_.clear();
}

size_t LaunchList::kind_of_launch(const PlacedLaunch& placed) {
  const Launch& launch = *placed.launch;
  const format::Timing& timing = launch.timing;
  const auto [place, is_new] =
      kinds_.try_emplace({launch.site, placed.track, placed.duration_ns.has_value(), timing.state,
                          timing.error, launch.choice, launch.snapshot != nullptr});
  if (!is_new) return place->second;
  const format::Kernel& kernel = process_.kernel_of(launch);
  const format::Program* const program = process_.program_of(kernel);
  Json parameters = Json::array();
  for (const TypedArgument& argument : types_.arguments(process_, launch))
    parameters.push_back(Json::array({argument.name, argument.type_name}));
  Json entry{{"kernel", display_name(kernel.name)},
             {"program", program != nullptr ? Json(program->id()) : Json()},
             {"work", work_size_of(*launch.site)},
             {"track", placed.track},
             {"timed", placed.duration_ns.has_value()},
             {"state", name_of(timing.state)},
             {"parameters", std::move(parameters)}};
  if (timing.state == format::State::kFailed) entry["error"] = error_name(timing.error);
  // Why a chosen launch has none differs from one to the next.
  if (launch.snapshot == nullptr)
    entry["no_snapshot"] = launch.choice == format::Choice::kChosen ? "clinspect show says why"
                                                                    : format::describe(launch.choice);
  // An application may make a kernel object for each launch, and so a site.
  const auto [known, is_distinct] = indices_.try_emplace(json_text(entry, -1), kinds_json_.size());
  place->second = known->second;
  if (is_distinct) {
    size_ += Budget::size_of(entry);
    kinds_json_.push_back(std::move(entry));
    latest_.emplace_back();
  }
  return place->second;
}

// The kind, the gap in the numbering, the step from the previous end, and the duration. If the arguments are
// not those of the kind's previous launch, their changes follow, or null for lack of room.
void LaunchList::add(const PlacedLaunch& placed, bool has_room_for_arguments) {
  const Launch& launch = *placed.launch;
  const size_t index = kind_of_launch(placed);
  const uint64_t duration_ns = placed.duration_ns.value_or(0);
  fmt::format_to(std::back_inserter(unmeasured_), "{}[{},{},{},{}", unmeasured_.empty() ? "" : ",", index,
                 launch.number - next_number_, static_cast<int64_t>(placed.begin_ns - previous_end_ns_),
                 duration_ns);
  next_number_ = launch.number + 1;
  previous_end_ns_ = placed.begin_ns + duration_ns;
  if (Latest& kind = latest_[index]; kind.packed_arguments != launch.packed_arguments) {
    unmeasured_ += has_room_for_arguments ? ",[" + changed_arguments(kind, launch) + "]" : ",null";
    without_arguments_ += has_room_for_arguments ? 0 : 1;
  }
  unmeasured_ += ']';
}

// The index and the text of each value that changed, in turn.
std::string LaunchList::changed_arguments(Latest& kind, const Launch& launch) {
  const std::vector<TypedArgument> arguments = types_.arguments(process_, launch);
  kind.packed_arguments = launch.packed_arguments;
  kind.values.resize(arguments.size());
  std::string changes;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string value = listed_value(arguments[i]);
    if (value == kind.values[i]) continue;
    changes += fmt::format("{}{},{}", changes.empty() ? "" : ",", i, json_text(value, -1));
    kind.values[i] = std::move(value);
  }
  return changes;
}

Json LaunchList::json() && {
  return {{"kinds", std::move(kinds_json_)},
          {"blocks", blocks_},
          {"left_out", left_out_},
          {"without_arguments", without_arguments_}};
}

}  // namespace clc::inspect
