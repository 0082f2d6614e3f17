#pragma once

#include "replay/experiments/explain/inquiry.hpp"

// One for each cause. Each gives an explanation, or else notes in the inquiry what it ruled out.
namespace clc::replay {

using Finding = std::optional<Explanation>;

Finding suspect_nondeterminism(Inquiry& inquiry);
Finding suspect_approximate_math(Inquiry& inquiry);
Finding suspect_work_group_size(Inquiry& inquiry);
Finding suspect_addresses(Inquiry& inquiry);
Finding suspect_unwritten_inputs(Inquiry& inquiry);

// What Oclgrind made of a launch.
struct Inspection {
  Finding finding;        // a bad access, a race, or uninitialised private or local memory
  std::string all_clear;  // what it found nothing in; empty if it could not look
};
Inspection inspect_with_checker(Inquiry& inquiry);

Finding suspect_optimizer(Inquiry& inquiry, const Inspection& inspection);

}  // namespace clc::replay
