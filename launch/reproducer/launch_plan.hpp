#pragma once

#include "launch/rules.hpp"

namespace clc::reproducer {

enum class Moment : uint8_t { kBefore, kAfter };

// A range of the launch's memory, and the files that hold it.
struct Stretch : MemoryRange {
  std::string stem;  // "arg2", "other0"
  const format::Memory* allocation = nullptr;
  Standard standard;

  std::string stem_at(Moment moment) const {
    return stem + (moment == Moment::kBefore ? ".before" : ".after");
  }
  std::vector<std::byte> read(Moment moment) const {
    return (moment == Moment::kBefore ? before : after.value()).read(0, size());
  }
  bool changed() const { return after && read(Moment::kBefore) != read(Moment::kAfter); }
};

// What every kind of reproducer needs of a launch that has a snapshot.
class LaunchPlan : public CapturedLaunch {
 public:
  // Throws Error if the launch has no snapshot.
  LaunchPlan(const format::Capture& source, CapturedLaunch captured, const Rules& rules);

  const format::Capture& capture;
  std::vector<Stretch> stretches;  // one for each of `ranges`

  // Without empty ones, and without the arguments that repeat an earlier one.
  std::vector<Stretch> distinct_stretches() const;

  // The program to build. Throws Error, with the reason, if the launch cannot be run again.
  const format::Program& runnable_program() const;

  // What was left out because nothing wrote it.
  std::vector<std::string> blanks() const;
  // Where the launch comes from, and its blanks, in lines that are safe in a comment.
  std::vector<std::string> description() const;
  // "float* c", safe in a comment.
  std::string declaration(size_t argument) const;
};

// An application's text with nothing in it that could end or extend a one-line comment.
std::string comment_text(std::string_view text);

}  // namespace clc::reproducer
