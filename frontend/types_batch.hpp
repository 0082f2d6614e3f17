#pragma once

#include "frontend/text/messages.hpp"

namespace clc::frontend {

// The types of several sources. Starting the helper takes longer than most parses, so they share one, and
// answers are kept from run to run.
class TypesBatch {
 public:
  // As types_of_tree takes them.
  void add(const SourceTree& tree, const std::string& options, const Macros& macros);
  size_t size() const { return requests_.size(); }

  // A reply for each, in order. If the helper does not last through them all, only for the first. Throws
  // Error if not even for that.
  std::vector<Reply> answer() const;

 private:
  std::vector<Request> requests_;
};

}  // namespace clc::frontend
