#pragma once

#include <set>

#include "probe/noise/bounds.hpp"
#include "probe/rewriter/body.hpp"

namespace clc::probe {

// What the functions of one kernel share, while noise is written into them.
struct NoisyKernel {
  // Returns its number, which has that of its source in the low bits.
  uint32_t add_site(const NoiseSource& source);

  const Program& program;
  const Request& request;
  std::vector<NoiseSource> sources;
  uint32_t sites = 0;
  std::set<std::string> types;  // that runtime/noise.cl is needed for
};

// Writes one function with noise.
class Mover {
 public:
  Mover(NoisyKernel& kernel, const Function& function);

  ProbedFunction write();

 private:
  // How an operation's type is computed with. Half is done in float.
  struct Format {
    std::string widened(const std::string& text) const {
      return own == wide ? text : call_of("convert_" + wide, text);
    }
    std::string narrowed(const std::string& text) const {
      return own == wide ? text : call_of("convert_" + own, text);
    }

    std::string own;
    std::string wide;
    size_t column = 0;  // of a bound
    unsigned spare = 0;
    unsigned lanes = 1;
  };
  struct Operand {
    std::string text;
    clang::QualType type;
    bool is_constant = false;
  };
  // As clc_move takes them.
  struct Move {
    std::string ulps;
    std::string scale;
    std::string absolute = "0";
    std::string cause = "0";
    bool is_exact_if_short = false;
  };

  void collect(const clang::Stmt* node, std::vector<Splice>& splices);
  std::string text_within(const clang::Stmt& node);
  std::string text_of(const clang::Expr& expression);
  // Empty for one that stays as it is.
  std::string rewritten(const clang::Expr& expression);
  bool is_constant(const clang::Expr& expression) const;
  void mark_needless_doubles(const clang::Expr& expression);
  Format format_of(clang::QualType type, const clang::Expr& expression);
  Operand operand(const clang::Expr& expression);
  std::string arithmetic(clang::BinaryOperatorKind operation, clang::QualType type, const Format& format,
                         Operand left, Operand right);
  std::string compound_assignment(const clang::CompoundAssignOperator& assignment);
  std::string narrowing(const clang::CastExpr& cast);
  std::string moved(uint32_t site, const Format& format, const std::string& value, const Move& move) const;

  // In builtins.cpp.
  std::string builtin(const clang::CallExpr& call, const std::string& name);
  std::string bounded(const std::string& name, const Bound& bound, const clang::CallExpr& call, Steps& steps,
                      Steps arguments);
  std::string image_read(const clang::CallExpr& call, const std::string& name);
  std::string image_write(const clang::CallExpr& call);
  Steps kept_arguments(const clang::CallExpr& call, Steps& steps);

  NoisyKernel& kernel_;
  Body body_;
  const std::string& options_;
  const bool keeps_order_;
  std::set<const clang::Expr*> needless_doubles_;
};

// The number of ULPs by which a rounded result is to move, so that it strays from the true one as far as the
// bound.
std::string ulps_text(double bound);

}  // namespace clc::probe
