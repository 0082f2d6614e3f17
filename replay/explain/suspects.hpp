#pragma once

#include "replay/explain/inquiry.hpp"

// One for each cause. Each gives an explanation, or else notes in the inquiry what it ruled out.
namespace clc::replay {

using Suspicion = std::optional<Explanation>;

Suspicion suspect_nondeterminism(Inquiry& inquiry);
// Only between runs on the target, and where only the order varies, only if that `order_counts`.
Suspicion suspect_variation(Inquiry& inquiry, bool order_counts);
Suspicion suspect_approximate_math(Inquiry& inquiry);
Suspicion suspect_work_group_size(Inquiry& inquiry);
Suspicion suspect_addresses(Inquiry& inquiry);
Suspicion suspect_unwritten_inputs(Inquiry& inquiry);

// What Oclgrind made of a launch.
struct Inspection {
  Suspicion finding;      // a bad access, a race, or uninitialised private or local memory
  std::string all_clear;  // what it found nothing in; empty if it could not look
};
Inspection inspect_with_checker(Inquiry& inquiry);

Suspicion suspect_optimizer(Inquiry& inquiry, const Inspection& inspection);

}  // namespace clc::replay
