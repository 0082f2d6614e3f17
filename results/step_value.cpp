#include "results/step_value.hpp"

#include "common/base/text.hpp"

namespace clc::results {

Json value_of(const Step& step) {
  const auto parsed = [](std::string_view text) {
    return Json::accept(text) ? Json::parse(text) : Json(trim(text));
  };
  if (step.kind == Step::Kind::kRound) return step.round;
  if (step.text.empty()) return nullptr;
  if (step.type.empty() || !step.text.starts_with('(')) return parsed(step.text);
  Json lanes = Json::array();
  for (const std::string& lane : split(step.text.substr(1, step.text.size() - 2), ','))
    lanes.push_back(parsed(lane));
  return lanes;
}

}  // namespace clc::results
