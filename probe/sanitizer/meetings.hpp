#pragma once

#include <set>

#include "probe/rewriter/program.hpp"

namespace clc::probe {

// Whether all work-items of a group must call that built-in function together.
bool is_meeting(std::string_view function);

// The statements and operators whose condition may decide whether, or how often, a work-item comes to a
// meeting.
std::set<const clang::Stmt*> branches_before_meetings(const Program& program);

}  // namespace clc::probe
