#include <algorithm>
#include <numeric>

#include "common/base/text.hpp"
#include "launch/change/build_options.hpp"
#include "replay/plan/minimize.hpp"
#include "replay/plan/source_text.hpp"
#include "replay/reduce/source_candidates.hpp"
#include "replay/reduce/statements.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

struct Splice {
  size_t begin = 0;
  size_t end = 0;
  std::string text;
};
// Its splices go together, and overlap no other change's.
using SourceChange = std::vector<Splice>;

std::string spliced(std::string source, std::vector<Splice> splices) {
  std::ranges::sort(splices, std::greater(),
                    [](const Splice& splice) { return std::pair(splice.begin, splice.end); });
  for (const auto& [begin, end, text] : splices) source.replace(begin, end - begin, text);
  return source;
}

std::optional<SourceChange> removal(const std::string& source, const Statement& statement) {
  if (!statement.declared.empty() || source[statement.begin] == ';') return std::nullopt;
  const char before = trim(std::string_view(source).substr(0, statement.begin)).back();
  const bool is_body = before != ';' && before != '{' && before != '}';
  return SourceChange{{statement.begin, statement.end, is_body ? ";" : ""}};
}

// The body then runs once.
std::optional<SourceChange> unwrapping(const std::string& source, const Statement& statement) {
  if (statement.keyword.empty()) return std::nullopt;
  if (statement.keyword != "for") return SourceChange{{statement.begin, statement.header_end}};
  const size_t start = source.find('(', statement.begin) + 1;
  const std::string first = source.substr(start, find_outside_brackets(source, ";", start) - start);
  return SourceChange{{statement.begin, statement.header_end, "{" + first + ";"},
                      {statement.end, statement.end, "}"}};
}

// A 1 leaves more of a wrong result visible than a 0 would.
std::optional<SourceChange> plain_initializer(const std::string& source, const Statement& statement) {
  if (statement.initializer == 0 || statement.end <= statement.initializer) return std::nullopt;
  const std::string_view value =
      trim(std::string_view(source).substr(statement.initializer, statement.end - 1 - statement.initializer));
  return value.size() > 1 ? std::optional(SourceChange{{statement.initializer, statement.end - 1, " 1"}})
                          : std::nullopt;
}

// From the last to the first, so that a whole chain goes at once.
std::vector<SourceChange> unused_variables(const std::string& source) {
  std::string rest = source;
  std::vector<SourceChange> changes;
  std::vector<Statement> statements = statements_in(source);
  std::ranges::reverse(statements);
  for (const Statement& each : statements) {
    if (each.declared.empty() ||
        mentions(std::string_view(rest).substr(each.end, each.block_end - each.end), each.declared))
      continue;
    std::fill(rest.begin() + each.begin, rest.begin() + each.end, ' ');
    changes.push_back({{each.begin, each.end}});
  }
  return changes;
}

std::vector<SourceChange> unused_parameters(const std::string& source, const std::string& kernel,
                                            const Specimen& specimen) {
  size_t opening = source.rfind(kernel);
  if (opening == std::string::npos || (opening = source.find('(', opening)) == std::string::npos) return {};
  const size_t closing = find_outside_brackets(source, "", opening + 1);
  std::vector<std::string> kept;
  size_t index = 0;
  for (size_t at = opening + 1; at < closing && index < specimen.declared.size(); ++index) {
    const size_t end = find_outside_brackets(source, ",", at);
    if (mentions(std::string_view(source).substr(closing), specimen.declared[index].name))
      kept.emplace_back(trim(std::string_view(source).substr(at, end - at)));
    at = end + 1;
  }
  if (kept.size() == index) return {};
  return {{{opening + 1, closing, join(kept, ", ")}}};
}

std::vector<SourceChange> large_integers(const std::string& source) {
  std::vector<SourceChange> changes;
  for (size_t at = 1; at < source.size(); ++at) {
    const std::string_view word = name_at(std::string_view(source).substr(at));
    const bool is_fraction = source[at - 1] == '.' || source[at + word.size()] == '.';
    if (word.size() > 1 && !is_fraction && word.find_first_not_of("0123456789") == std::string_view::npos)
      changes.push_back({{at, at + word.size(), "1"}});
    at += word.size();
  }
  return changes;
}

// C-Vise would find all this too, but one line or token at a time, and each success costs three builds.
class StatementCutter {
 public:
  explicit StatementCutter(Shrinker& shrinker) : shrinker_(shrinker), candidates_(shrinker.specimen()) {}

  void cut() {
    for (size_t size = SIZE_MAX; source().size() < size && !shrinker_.must_stop();) {
      size = source().size();
      // From the outside in, since a loop less makes every later check quicker.
      for (int depth = 0; std::ranges::count(statements_in(source()), depth, &Statement::depth) > 0;
           ++depth) {
        change_statements(removal, depth);
        change_statements(unwrapping, depth);
      }
      try_changes(unused_variables(source()));
      change_statements(plain_initializer);
      try_changes(unused_variables(source()));
      try_changes(unused_parameters(source(), candidates_.kernel, shrinker_.specimen()));
      strip_unused_code(shrinker_);
    }
    try_changes(large_integers(source()));
    strip_unused_code(shrinker_);
  }

 private:
  const std::string& source() const { return shrinker_.specimen().code; }

  template <typename ChangeOf>
  void change_statements(ChangeOf change_of, std::optional<int> depth = std::nullopt) {
    std::vector<SourceChange> changes;
    for (const Statement& statement : statements_in(source())) {
      if (auto change = statement.depth == depth.value_or(statement.depth) ? change_of(source(), statement)
                                                                           : std::nullopt)
        changes.push_back(std::move(*change));
    }
    try_changes(changes);
  }

  // Makes as many of the changes as keep the fault.
  void try_changes(const std::vector<SourceChange>& changes) {
    const std::string before = source();
    const auto works_without = [&](const std::vector<size_t>& left_out) {
      std::vector<Splice> splices;
      for (size_t index = 0; index < changes.size(); ++index) {
        if (std::ranges::count(left_out, index) == 0)
          splices.insert(splices.end(), changes[index].begin(), changes[index].end());
      }
      const std::string text = spliced(before, splices);
      if (shrinker_.must_stop() || refused_.contains(text)) return false;
      const std::optional<Specimen> candidate = candidates_.with(text);
      if (candidate && shrinker_.attempt(*candidate)) return true;
      refused_.insert(text);
      return false;
    };
    std::vector<size_t> all(changes.size());
    std::iota(all.begin(), all.end(), 0);
    if (!all.empty() && !works_without({})) minimized(all, works_without);
  }

  Shrinker& shrinker_;
  const SourceCandidates candidates_;
  std::set<std::string> refused_;
};

}  // namespace

void cut_statements(Shrinker& shrinker) { StatementCutter(shrinker).cut(); }

}  // namespace clc::replay
