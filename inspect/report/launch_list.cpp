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
constexpr char kEndOfText = '\x7f';  // which printable() leaves in no value

std::string listed_value(const TypedArgument& argument) {
  const std::string value = printable(shortened(value_text(argument), kLongestValue));
  return argument.memory != nullptr ? fmt::format("{}, #{}", value, argument.memory->id) : value;
}

// Only of ASCII, which JavaScript counts as we do.
size_t common_start(std::string_view a, std::string_view b) {
  size_t count = 0;
  while (count < a.size() && count < b.size() && a[count] == b[count] && (a[count] & 0x80) == 0) ++count;
  return count;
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
  }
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
    kinds_size_ += Budget::size_of(entry);
    kinds_json_.push_back(std::move(entry));
    latest_.emplace_back();
  }
  return place->second;
}

// A head; the gap in the numbering, if there is one; the step from the previous end; the duration.
void LaunchList::add(const PlacedLaunch& placed, bool has_room_for_arguments) {
  const Launch& launch = *placed.launch;
  const size_t index = kind_of_launch(placed);
  Latest& kind = latest_[index];
  const Arguments arguments = kind.packed_arguments == launch.packed_arguments ? Arguments::kAsBefore
                              : has_room_for_arguments                         ? Arguments::kChanged
                                                                               : Arguments::kLeftOut;
  const uint64_t skipped = launch.number - std::exchange(next_number_, launch.number + 1);
  pack(numbers_, (3 * index + static_cast<size_t>(arguments)) * 2 + (skipped > 0 ? 1 : 0));
  if (skipped > 0) pack(numbers_, skipped);
  pack_step(numbers_, previous_end_ns_, placed.begin_ns);
  pack(numbers_, placed.duration_ns.value_or(0));
  previous_end_ns_ = placed.begin_ns + placed.duration_ns.value_or(0);
  if (arguments == Arguments::kChanged) add_changed_arguments(kind, launch);
  without_arguments_ += arguments == Arguments::kLeftOut ? 1 : 0;
}

// For each value that changed: its index, how much of its start stays, and the rest of its text.
void LaunchList::add_changed_arguments(Latest& kind, const Launch& launch) {
  const std::vector<TypedArgument> arguments = types_.arguments(process_, launch);
  kind.packed_arguments = launch.packed_arguments;
  kind.values.resize(arguments.size());
  std::string changes;
  size_t count = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string value = listed_value(arguments[i]);
    if (value == kind.values[i]) continue;
    const size_t kept = common_start(value, kind.values[i]);
    pack(changes, kept * arguments.size() + i);
    const std::string_view rest = std::string_view(value).substr(kept);
    texts_.append(rest).push_back(kEndOfText);
    for (const char letter : rest) escapes_ += kPackedDigits.find(letter) == std::string_view::npos ? 5 : 0;
    kind.values[i] = std::move(value);
    ++count;
  }
  pack(numbers_, count);
  numbers_ += changes;
}

Json LaunchList::json() const {
  return {{"kinds", kinds_json_},
          {"numbers", numbers_},
          {"texts", texts_},
          {"left_out", left_out_},
          {"without_arguments", without_arguments_}};
}

}  // namespace clc::inspect
