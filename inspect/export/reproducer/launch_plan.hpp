#pragma once

#include "format/read/content_reader.hpp"
#include "launch/capture_types.hpp"

namespace clc::inspect {

enum class Moment : uint8_t { kBefore, kAfter };

// A stretch of the snapshot that has one type: what an argument points to, or memory that none does.
struct Stretch {
  std::optional<size_t> argument;
  std::string stem;  // for file names: "arg2", "other0"
  const format::Memory* allocation = nullptr;
  uint64_t offset = 0;  // in the allocation
  uint64_t size = 0;
  TypeRef type;
  size_t region = 0;

  std::string stem_at(Moment moment) const {
    return stem + (moment == Moment::kBefore ? ".before" : ".after");
  }
};

// One launch with a snapshot, as every kind of reproducer needs it.
class LaunchPlan {
 public:
  // Throws Error if the launch has no snapshot.
  LaunchPlan(const format::Capture& source, format::LaunchRef reference);

  const format::Capture& capture;
  const format::Process& process;
  const format::Launch& launch;
  const format::Kernel& kernel;
  std::vector<TypedArgument> arguments;
  // One for each memory argument, in order, so aliases overlap; then the rest of the snapshot.
  std::vector<Stretch> stretches;

  // Without empty ones, and without the arguments that repeat an earlier one.
  std::vector<Stretch> distinct_stretches() const;
  bool has_outputs() const { return launch.snapshot->outputs.has_value(); }
  std::vector<std::byte> read(const Stretch& stretch, Moment moment) const;
  bool changed(const Stretch& stretch) const;

  // The program to build. Throws Error, with the reason, if the launch cannot be run again.
  const format::Program& runnable_program() const;
  // Why the outputs are no standard to check against; empty if they are.
  std::string why_unverified() const;

  // Where the launch comes from, in lines that are safe in a comment.
  std::vector<std::string> description() const;
  // "float* c", safe in a comment.
  std::string declaration(size_t argument) const;

 private:
  void add_argument_stretch(size_t index);
  void add_uncovered_stretches(size_t region);
  const format::Memory& region_memory(size_t region) const;

  format::ContentReader contents_;
  std::vector<format::Caveat> caveats_;
};

// An application's text with nothing in it that could end or extend a one-line comment.
std::string comment_text(std::string_view text);

}  // namespace clc::inspect
