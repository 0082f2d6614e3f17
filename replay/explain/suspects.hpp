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

// What the sanitizer made of a launch.
struct Inspection {
  Suspicion finding;      // a fault that can account for any difference
  std::string all_clear;  // what it found nothing in; empty if it could not look
  Suspicion overflow;     // which accounts for one only where nothing else does
};
Inspection inspect_for_faults(Inquiry& inquiry);
Explanation explanation_of(const Finding& finding);

Suspicion suspect_optimizer(Inquiry& inquiry, const Inspection& inspection);

}  // namespace clc::replay
