#include "replay/reduce/statements.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "common/base/text.hpp"

namespace clc::replay {

std::string spliced(std::string source, std::vector<Splice> splices) {
  std::ranges::sort(splices, std::greater(),
                    [](const Splice& splice) { return std::pair(splice.range.begin, splice.range.end); });
  for (const auto& [range, text] : splices) source.replace(range.begin, range.end - range.begin, text);
  return source;
}

std::vector<SourceChange> removals(const ParsedSource& source, int depth) {
  std::vector<SourceChange> changes;
  for (const frontend::Statement& statement : source.syntax.statements) {
    if (statement.depth == depth && !statement.declares_variable && statement.range.in(source.text) != ";")
      changes.push_back({{statement.range, statement.is_body ? ";" : ""}});
  }
  return changes;
}

std::vector<SourceChange> unwrappings(const ParsedSource& source, int depth) {
  std::vector<SourceChange> changes;
  for (const frontend::Statement& statement : source.syntax.statements) {
    if (statement.depth != depth || statement.header.empty()) continue;
    if (statement.first_clause.empty()) {
      changes.push_back({{statement.header}});
    } else {
      changes.push_back({{statement.header, "{" + std::string(statement.first_clause.in(source.text))},
                         {{statement.range.end, statement.range.end}, "}"}});
    }
  }
  return changes;
}

// A 1 leaves more of a wrong result visible than a 0 would.
std::vector<SourceChange> plain_initializers(const ParsedSource& source) {
  std::vector<SourceChange> changes;
  for (const frontend::Variable& variable : source.syntax.variables) {
    if (variable.initializer.in(source.text).size() > 1) changes.push_back({{variable.initializer, "1"}});
  }
  return changes;
}

// From the last to the first, so that a whole chain goes at once.
std::vector<SourceChange> unused_variables(const ParsedSource& source) {
  std::vector<SourceChange> changes;
  std::vector<bool> is_gone(source.text.size());
  const std::vector<frontend::Variable>& variables = source.syntax.variables;
  for (size_t index = variables.size(); index-- > 0;) {
    const frontend::TextRange declaration = variables[index].declaration;
    const auto stays = [&](size_t offset) { return !declaration.holds(offset) && !is_gone.at(offset); };
    if (std::ranges::any_of(variables[index].references, stays)) continue;
    std::fill(is_gone.begin() + declaration.begin, is_gone.begin() + declaration.end, true);
    changes.push_back({{declaration}});
  }
  return changes;
}

std::vector<SourceChange> unused_parameters(const ParsedSource& source) {
  const std::vector<frontend::WrittenParameter>& parameters = source.syntax.parameters;
  std::vector<std::string> kept;
  for (const frontend::WrittenParameter& parameter : parameters) {
    if (parameter.is_referenced) kept.emplace_back(parameter.range.in(source.text));
  }
  if (kept.size() == parameters.size()) return {};
  const Splice list{{parameters.front().range.begin, parameters.back().range.end}, join(kept, ", ")};
  return {SourceChange{list}};
}

std::vector<SourceChange> large_integers(const ParsedSource& source) {
  std::vector<SourceChange> changes;
  for (const frontend::TextRange& integer : source.syntax.integers) {
    if (integer.in(source.text).size() > 1) changes.push_back({{integer, "1"}});
  }
  return changes;
}

}  // namespace clc::replay
