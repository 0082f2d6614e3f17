#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {

using namespace clang;

// The calls and the rounds of loops that lead here.
std::string Checker::path() const {
  std::string text = "clc_path";
  for (const std::string& round : rounds_) text = call_of("clc_mixed", text, round);
  return text;
}

// `arguments` is a hash of those that must be the same in all work-items.
std::string Checker::arrival(const CallExpr& call, const std::string& name, const std::string& arguments) {
  std::vector<uint32_t>& meetings = kernel_.round.meetings;
  meetings.push_back(site(call.getExprLoc(), Action::kMeeting, "", name));
  return call_of("clc_arrive", "clc", meetings.size() - 1, path() + " + " + arguments);
}

Value Checker::meeting(const CallExpr& call, const std::string& name) {
  auto [steps, values, text] = arguments_of(call);
  const bool is_of_sub_group = name == "sub_group_barrier";
  if (kernel_.counts_arrivals && !is_of_sub_group) {
    steps.push_back(arrival(call, name));
    return {
        sequence(steps, call.getType()->isVoidType()
                            ? "(void)0"
                            : fmt::format("({}){}", type_name(body_.unit, call.getType()), values[0].text))};
  }
  if (!kernel_.checks_all) return {sequence(steps, text)};

  if (name.ends_with("barrier")) {
    if (is_of_sub_group) facts_.note(Facts::kHasSubGroupBarrier);
    steps.push_back(is_of_sub_group ? "clc_sub_group_fence(clc)"
                                    : call_of("clc_fence", "clc", values[0].text));
    // The shadow of local memory is global, so every barrier must fence both.
    text = call_of(name, fmt::format("({}) | CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE{}", values[0].text,
                                     values.size() > 1 ? ", " + values[1].text : ""));
  } else if (name == "wait_group_events") {
    // Each work-item has accounted for a share of the copies, and all must see that.
    constexpr const char* kBothFences = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
    append(steps, {text, call_of("clc_copies_end", "clc", values[0].text),
                   call_of("clc_fence", "clc", kBothFences)});
    text = call_of("barrier", kBothFences);
  } else if (name != "work_group_broadcast") {
    steps.push_back(use_of(values[0].mark, call.getExprLoc(), "the operand of a work-group function"));
  }
  return {sequence(steps, text)};
}

Value Checker::async_copy(const CallExpr& call, const std::string& name) {
  auto [steps, values, text] = arguments_of(call);
  const bool is_strided = values.size() == 5;
  const std::string& count = values[2].text;
  const QualType target = call.getArg(0)->getType()->getPointeeType();
  const uint64_t size = body_.size_of(target);
  for (size_t index = 2; index + 1 < values.size(); ++index)
    steps.push_back(use_of(values[index].mark, call.getExprLoc(), "the size of a copy"));

  std::array<Access, 2> sides;
  std::array<std::string, 2> strides;
  for (const size_t side : {0, 1}) {
    const QualType type = call.getArg(side)->getType()->getPointeeType();
    strides[side] = is_strided && space_of(type) == CLC_GLOBAL
                        ? fmt::format("(ulong){} * {}", values[3].text, size)
                        : std::to_string(size);
    const std::string span =
        fmt::format("({0} ? ((ulong){0} - 1) * {1} + {2} : 0)", count, strides[side], size);
    sides[side] = open(pointee({}, values[side], type, call.getExprLoc()),
                       side == 0 ? Action::kCopyTo : Action::kCopyFrom, span);
    append(steps, sides[side].steps);
  }
  const auto& [to, from] = sides;
  const std::string safe_count =
      body_.keep(steps, fmt::format("{} && {} ? {} : 0", to.is_safe, from.is_safe, count), "size_t");
  const std::string arguments = call_of("clc_mixed", call_of("clc_mixed", to.offset, from.offset), count);
  // A driver's copy may hold a barrier.
  if (kernel_.counts_arrivals)
    return {sequence({sequence(steps), arrival(call, name, arguments)}, body_.declare("event_t"))};
  if (kernel_.checks_all) {
    facts_.note(Facts::kRecordsBranches);
    facts_.note(from.place.origin.family, {.is_read = true});
    if (from.has_marks && space_of(target) == CLC_LOCAL)
      facts_.note(to.place.origin.family, {.granule = facts_.usage(from.place.origin.family).granule});
    const bool has_new_event =
        call.getArg(call.getNumArgs() - 1)->IgnoreParenCasts()->getType()->isIntegerType();
    append(steps, {call_of("clc_branch", "clc", arguments),
                   call_of("clc_copy", "clc", to.region, to.offset, strides[0], from.region, from.offset,
                           strides[1], safe_count, size, from.site, to.site),
                   call_of("clc_copy_begins", "clc", has_new_event,
                           site(call.getExprLoc(), Action::kMeeting, to.place.name, name))});
  }
  for (size_t side = 0; kernel_.maps_touches && side < sides.size(); ++side)
    steps.push_back(call_of("clc_touch_copied", sides[side].region, sides[side].offset, strides[side],
                            safe_count, size, side == 0));
  Steps texts{values[0].text, values[1].text, safe_count};
  for (size_t index = 3; index < values.size(); ++index) texts.push_back(values[index].text);
  return {sequence(steps, call_of(name, join(texts, ", ")))};
}

}  // namespace clc::probe
