#include "probe/counts/counter.hpp"

#include <clang/Basic/SourceManager.h>

namespace clc::probe {

using namespace clang;

Counter::Counter(CountedKernel& kernel, const Function& function)
    : kernel_(kernel), body_(function), addressed_(addressed_in(function.definition)) {}

ProbedFunction Counter::write() {
  const bool is_kernel = function_ == 0;
  list_lines();
  if (is_kernel) {
    body_.add_declaration("CLC_CONTEXT = &" + body_.declare("clc_context", " = {0}"));
    body_.add_declaration("const uint clc_path = 0");
    body_.add_to_prologue("clc_begin(clc, clc_counts)");
  }
  body_.add_to_prologue(begin_block());
  listing_.functions.push_back(counter_);
  statement(*body_.function.getBody());
  return {"", is_kernel ? "__global struct clc_counts* clc_counts" : "CLC_CONTEXT, uint clc_path",
          body_.finish(std::move(splices_), is_kernel ? "clc_leave(clc);" : "")};
}

void Counter::list_lines() {
  const SourceManager& sources = body_.context.getSourceManager();
  const auto [file, begin] = sources.getDecomposedLoc(sources.getExpansionLoc(body_.function.getLocation()));
  const auto [last_file, end] = sources.getDecomposedLoc(sources.getExpansionLoc(body_.function.getEndLoc()));
  const std::string_view text = sources.getBufferData(file);
  for (size_t at = begin; file == last_file && at <= end; at = std::min(text.find('\n', at), text.size()) + 1)
    line_at(sources.getComposedLoc(file, at));
}

uint32_t Counter::line_at(SourceLocation location) {
  const Site place = body_.unit.site_at(location);
  const auto [known, is_new] =
      kernel_.lines.try_emplace({place.unit, place.file, place.line}, listing_.lines.size());
  if (is_new) {
    const SourceManager& sources = body_.context.getSourceManager();
    location = sources.getFileLoc(location);
    const char* const start =
        sources.getCharacterData(location) - (sources.getSpellingColumnNumber(location) - 1);
    listing_.lines.push_back({place, std::string(start, std::strspn(start, " \t"))});
  }
  return known->second;
}

std::string Counter::begin_block() { return call_of("CLC_COUNT", counter_ = listing_.counters++); }

std::string Counter::key(size_t left_out) const {
  std::string text = "clc_path";
  for (size_t depth = 0; depth + left_out < loops_.size(); ++depth)
    text = fmt::format("({} * 0x01000193 + {})", text, loops_[depth].round);
  return text;
}

std::string Counter::sample(Sample sample, const std::string& value, size_t left_out) {
  if (!kernel_.takes_samples) return "";
  listing_.samples.push_back(std::move(sample));
  return call_of("CLC_SAMPLE", listing_.samples.size() - 1, key(left_out), "(" + value + ")");
}

bool Counter::is_invariant(const Expr& expression, const Loop& loop) const {
  bool varies = expression.HasSideEffects(body_.context);
  for_each_within(&expression, [&](const Stmt& each) {
    const auto* const named = dyn_cast<DeclRefExpr>(&each);
    const auto* const cast = dyn_cast<CastExpr>(&each);
    varies |= named != nullptr && (loop.changed.contains(named->getDecl()) ||
                                   addressed_.contains(dyn_cast<VarDecl>(named->getDecl())));
    varies |= cast != nullptr && cast->getCastKind() == CK_LValueToRValue &&
              !isa<DeclRefExpr, CompoundLiteralExpr>(without_lanes(*cast->getSubExpr()));
  });
  return !varies;
}

Operation& Counter::add(Effort effort, const Expr& expression) {
  Operation operation{.effort = effort,
                      .line = line_at(expression.getExprLoc()),
                      .function = function_,
                      .counter = counter_,
                      .hoisted_counter = counter_};
  if (!loops_.empty()) operation.loop = loops_.back().index;
  for (size_t depth = loops_.size();
       effort <= Effort::kFunction && depth > 0 && is_invariant(expression, loops_[depth - 1]); --depth)
    operation.hoisted_counter = listing_.loops[loops_[depth - 1].index].entries;
  return listing_.operations.emplace_back(std::move(operation));
}

}  // namespace clc::probe
