#pragma once

#include "frontend/expressions.hpp"
#include "replay/plan/request.hpp"

namespace clc::replay {

// A choice of sizes, and then of each tuned macro's values.
using Point = std::vector<uint32_t>;

struct Configured {
  std::optional<Variant> variant;  // none if an expression divides by zero or gives no size, or else
  bool is_ruled_out = false;       // by --tune-where
};

// All combinations of what the tuning flags name.
class Configurations {
 public:
  // Each is on top of one of `sizes`. Throws Error for an expression that is none.
  Configurations(const Tune& tune, std::vector<Variant> sizes, const std::string& captured_options);

  // How many choices there are, along each axis of a point.
  const std::vector<uint32_t>& extents() const { return extents_; }
  double count() const;
  // With the captured values, as far as they are among the choices.
  const Point& nearest_to_captured() const { return nearest_; }
  std::vector<Configured> at(std::span<const Point> points) const;

 private:
  bool is_expression(const std::string& value) const;
  void order_macros();
  // Those of the macros that are numbers, and then the conditions, sizes and arguments.
  std::vector<frontend::NamedExpression> expressions_at(const Point& point) const;
  bool is_ruled_out(const std::map<std::string, int64_t>& values) const;
  std::optional<Variant> variant_at(const Point& point, const std::map<std::string, int64_t>& values) const;
  void check_expressions() const;

  const Tune& tune_;
  const std::vector<Variant> sizes_;
  std::vector<uint32_t> extents_;
  Point nearest_;
  std::vector<size_t> order_;  // of the macros: each behind those that it is computed from
  std::vector<frontend::NamedExpression> constants_;
  std::vector<frontend::NamedExpression> results_;
};

// As a build option.
std::string definition(const std::string& name, const std::string& value);

}  // namespace clc::replay
