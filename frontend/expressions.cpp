#include "frontend/expressions.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/helper_process.hpp"

namespace clc::frontend {
namespace {

// It must not reach past its own parentheses.
void require_self_contained(const std::string& text) {
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth < 0) break;
  }
  if (depth != 0) fail("its parentheses do not match");
  if (text.find("//") != std::string::npos)
    fail("it is C, in which / divides whole numbers, and // begins a comment");
  if (text.find_first_of(";{}#\"'\\\r\n") != std::string::npos || text.find("/*") != std::string::npos)
    fail("it is not one expression");
}

}  // namespace

std::vector<std::vector<std::optional<int64_t>>> evaluate(
    std::span<const std::vector<NamedExpression>> lists) {
  std::string source =
      "#define min(a, b) ((a) < (b) ? (a) : (b))\n#define max(a, b) ((a) > (b) ? (a) : (b))\n"
      "#define and &&\n#define or ||\n#define not !\nvoid all(void) {\n";
  for (const std::vector<NamedExpression>& list : lists) {
    source += "{";
    for (const auto& [name, text] : list) {
      require_self_contained(text);
      source += fmt::format("const long {} = ({});", name, text);
    }
    source += "}\n";
  }
  const std::vector<std::string> numbers = ask_helper({Question::kIntegers, source + "}\n"}).names;
  std::vector<std::vector<std::optional<int64_t>>> values(lists.size());
  size_t next = 0;
  for (size_t index = 0; index < lists.size(); ++index) {
    for (; values[index].size() < lists[index].size(); ++next)
      values[index].push_back(numbers.at(next).empty() ? std::nullopt
                                                       : std::optional(std::stoll(numbers[next])));
  }
  return values;
}

std::vector<std::string> split_expressions(std::string_view text) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    letter == ',' && depth == 0 ? void(pieces.emplace_back()) : pieces.back().push_back(letter);
  }
  for (std::string& piece : pieces) piece = std::string(trim(piece));
  return pieces;
}

}  // namespace clc::frontend
