#include "launch/change/build_options.hpp"

#include <cctype>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"

namespace clc {
namespace {

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

}  // namespace

std::string without_macros(std::string_view options, const std::set<std::string>& names,
                           const Quirks& driver) {
  std::vector<std::string> kept;
  for (const frontend::BuildOption& option : frontend::parse_options(options, driver)) {
    if (!names.contains(option.macro())) kept.push_back(option.typed);
  }
  return join(kept, " ");
}

std::string with_added_options(std::string_view options, std::string_view added, const Quirks& driver) {
  const std::string kept = without_macros(frontend::without_include_options(options, driver),
                                          frontend::macros_defined_by(added), driver);
  return (kept.empty() || added.empty() ? kept : kept + " ") + std::string(added);
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_identifier_letter(text[at - 1])) &&
        (end == text.size() || !is_identifier_letter(text[end]))) {
      return true;
    }
  }
  return false;
}

}  // namespace clc
