#pragma once

#include <set>

#include "frontend/frontend.hpp"
#include "icd_layer/objects/program.hpp"

// The application's program is built as it asked, and only its kernels come from a changed one. So whatever
// it reads from its program, and keeps in its cache, is free of the change.
namespace clc::layer {

struct SubstituteProgram {
  std::shared_ptr<_cl_program> handle;  // null if it could not be built
  std::string problem;                  // then
  // As far as the front end can tell.
  frontend::ProgramTypes types;
  frontend::ProgramTypes original_types;
  std::set<std::string> unread_macros;  // of those that the change defines
};

struct ProgramChange {
  const Change* replacement = nullptr;
  std::string options;
};

// Built once for each change, and recorded like a build of the application's.
std::shared_ptr<const SubstituteProgram> substitute_for(const Api& api, cl_context context, Program& program,
                                                        const Build& build, const ProgramChange& change);

// Their kernels keep them alive in the driver.
void release_substitutes(Program& program);

// Whether it is that program, or has it linked in.
bool is_named_by(const ChangeTarget& target, const Build& build);

}  // namespace clc::layer
