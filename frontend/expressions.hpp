#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clc::frontend {

// An integer expression of C, which may use min, max, and, or, not, and the names before it.
struct NamedExpression {
  std::string name;
  std::string text;
};

// The values of each list. One has none if it divides by zero. Throws Error for what is no expression.
std::vector<std::vector<std::optional<int64_t>>> evaluate(
    std::span<const std::vector<NamedExpression>> lists);

// At the commas that no parenthesis encloses.
std::vector<std::string> split_expressions(std::string_view text);

}  // namespace clc::frontend
