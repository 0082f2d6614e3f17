#pragma once

#include <span>

#include "results/values.hpp"

namespace clc::results {

// Steps that follow each other on one line, or else rounds that are left out.
struct StepLine {
  SourceLine place;  // none for rounds
  uint32_t depth = 0;
  std::string text;
};

// Of one launch, with long loops folded.
std::vector<StepLine> step_lines(std::span<const Step> steps);

// The steps of each launch.
std::vector<std::span<const Step>> steps_by_launch(const Followed& followed);

// `subject` follows each launch's number.
std::string followed_text(const Followed& followed, std::string_view subject);

// A line each, which begins as a compiler's message does where it has a place.
std::vector<std::string> parting_lines(const Parting& parting);

std::string author_text(const Author& author, bool with_launch);

}  // namespace clc::results
