#include <algorithm>
#include <numeric>

#include "common/base/error.hpp"
#include "frontend/syntax.hpp"
#include "replay/plan/minimize.hpp"
#include "replay/reduce/source_candidates.hpp"
#include "replay/reduce/statements.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

// C-Vise would find all this too, but one line or token at a time, and each success costs three builds.
class StatementCutter {
 public:
  explicit StatementCutter(Shrinker& shrinker) : shrinker_(shrinker), candidates_(shrinker.specimen()) {}

  void cut() {
    for (size_t size = SIZE_MAX; source().size() < size && !shrinker_.must_stop();) {
      size = source().size();
      // From the outside in, since a loop less makes every later check quicker.
      for (int depth = 0;
           std::ranges::count(parsed().syntax.statements, depth, &frontend::Statement::depth) > 0; ++depth) {
        try_changes(removals(parsed(), depth));
        try_changes(unwrappings(parsed(), depth));
      }
      try_changes(unused_variables(parsed()));
      try_changes(plain_initializers(parsed()));
      try_changes(unused_variables(parsed()));
      try_changes(unused_parameters(parsed()));
      strip_unused_code(shrinker_);
    }
    try_changes(large_integers(parsed()));
    strip_unused_code(shrinker_);
  }

 private:
  const std::string& source() const { return shrinker_.specimen().code; }

  const ParsedSource& parsed() {
    if (parsed_.text == source()) return parsed_;
    parsed_ = {source()};
    const auto& [process, launch] = candidates_.whole.origin;
    try {
      parsed_.syntax = frontend::syntax_of(source(), candidates_.kernel, candidates_.whole.options,
                                           process->device_of(*launch).macros);
    } catch (const Error& error) {
      shrinker_.remarks.insert(fmt::format("its statements could not be removed: {}", error.what()));
    }
    return parsed_;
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
  ParsedSource parsed_;
  std::set<std::string> refused_;
};

}  // namespace

void cut_statements(Shrinker& shrinker) { StatementCutter(shrinker).cut(); }

}  // namespace clc::replay
