#include "frontend/outlines.hpp"

#include "frontend/helper_process.hpp"

namespace clc::frontend {

std::vector<Outline> outlines_of(const SourceTree& tree, std::vector<std::string> names) {
  return ask_helper({.question = Question::kOutlines, .embedded = tree, .names = std::move(names)}).outlines;
}

std::vector<std::string> unused_macros(const SourceTree& tree, const std::string& options,
                                       const Macros& macros, std::vector<std::string> names) {
  Request request = types_request(tree, options, macros);
  request.question = Question::kUnusedMacros;
  request.names = std::move(names);
  return ask_helper(std::move(request)).names;
}

}  // namespace clc::frontend
