#pragma once

#include <set>

#include "frontend/frontend.hpp"

// The -D options that a user adds to a build. If there are any, it takes the front end to find them in a
// program, and Error is thrown without it.
namespace clc {

// Disables the program's own #define and #undef of those macros, which would otherwise win. No line moves.
void yield_to_options(SourceTree& tree, std::string_view added);

// Those that no branch of the program reads, but for the ones that its `own` options, in the common spelling,
// define just so.
std::set<std::string> unread_macros(SourceTree tree, std::string_view own, std::string_view added,
                                    const frontend::Macros& device);

// A macro is unread only if it is so in each part of what is built.
inline void keep_common(std::set<std::string>& unread, const std::set<std::string>& in_part) {
  std::erase_if(unread, [&](const std::string& name) { return !in_part.contains(name); });
}

}  // namespace clc
