#pragma once

#include "common/opencl/quirks.hpp"
#include "format/read/capture.hpp"
#include "frontend/frontend.hpp"
#include "launch/typed_argument.hpp"

namespace clc {

// Of the driver that built it.
Quirks quirks_of(const format::Program& program);

// Whether some part of it exists only as a binary that the application brought.
bool needs_foreign_binary(const format::Program& program);

// Types for a capture's launches. Each program is analysed once, when first needed.
class CaptureTypes {
 public:
  explicit CaptureTypes(const format::Capture& capture) : capture_(capture) {}

  // From the source or IL of the portable program and of what was linked into it. Empty for a foreign
  // binary, and where the front end fails, which problem() then explains.
  const frontend::ProgramTypes& of(const format::Program& program);
  std::string problem(const format::Program& program);

  // From the program, or else from what the driver told the layer; none if neither knows.
  std::optional<Signature> signature(const format::Process& process, const format::Kernel& kernel);

  std::vector<TypedArgument> arguments(const format::Process& process, const format::Launch& launch);

  // Why the launch cannot be replayed or verified: what the layer flagged, and what its program shows
  // (device-side enqueue; program-scope variables that were not saved, after the build's first launch).
  std::vector<format::Caveat> caveats(const format::Process& process, const format::Launch& launch);

 private:
  frontend::ProgramTypes analyse(const format::Program& program);
  frontend::ProgramTypes parse(const format::Program& program);
  const format::Program* next_launched_source();
  std::string why_no_types(const format::Program* program);
  bool is_first_of_build(const format::Process& process, const format::Launch& launch);

  const format::Capture& capture_;
  std::map<std::string, frontend::ProgramTypes> types_;
  std::map<std::string, std::string> problems_;
  std::deque<const format::Program*> sources_ahead_;
  size_t processes_listed_ = 0;
  std::map<const format::Process*, std::map<format::Id, uint64_t>> first_launches_;  // by build
};

}  // namespace clc
