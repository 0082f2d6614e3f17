#pragma once

#include <string>
#include <vector>

#include "frontend/text/syntax.hpp"

// The changes that may make a source's functions smaller. No two of one list overlap.
namespace clc::replay {

struct Splice {
  frontend::TextRange range;
  std::string text;
};
// Its splices go together.
using SourceChange = std::vector<Splice>;

std::string spliced(std::string source, std::vector<Splice> splices);

struct ParsedSource {
  std::string text;
  frontend::Syntax syntax;
};

std::vector<SourceChange> removals(const ParsedSource& source, int depth);
// Each takes a header away, so that the body runs once.
std::vector<SourceChange> unwrappings(const ParsedSource& source, int depth);
std::vector<SourceChange> plain_initializers(const ParsedSource& source);
// With those that only unused ones refer to.
std::vector<SourceChange> unused_variables(const ParsedSource& source);
std::vector<SourceChange> unused_parameters(const ParsedSource& source);
std::vector<SourceChange> large_integers(const ParsedSource& source);

}  // namespace clc::replay
