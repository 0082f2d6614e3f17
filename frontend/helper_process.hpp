#pragma once

#include "common/base/file.hpp"
#include "frontend/text/messages.hpp"

namespace clc::frontend {

fs::path helper_path();

Request types_request(const SourceTree& tree, const std::string& options, const Macros& macros);

// Throws Error if there is no reply.
Reply run_helper(Request request);
// Throws Error for the reply's failure too.
Reply ask_helper(Request request);

}  // namespace clc::frontend
