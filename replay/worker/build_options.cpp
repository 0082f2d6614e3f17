#include "replay/worker/build_options.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"
#include "frontend/frontend.hpp"

namespace clc::replay {
namespace {

constexpr auto kSpecifiedOptions = std::to_array<std::string_view>({"-D",
                                                                    "-U",
                                                                    "-cl-std=",
                                                                    "-cl-single-precision-constant",
                                                                    "-cl-denorms-are-zero",
                                                                    "-cl-fp32-correctly-rounded-divide-sqrt",
                                                                    "-cl-opt-disable",
                                                                    "-cl-strict-aliasing",
                                                                    "-cl-mad-enable",
                                                                    "-cl-no-signed-zero",
                                                                    "-cl-unsafe-math-optimizations",
                                                                    "-cl-finite-math-only",
                                                                    "-cl-fast-relaxed-math",
                                                                    "-cl-uniform-work-group-size",
                                                                    "-cl-no-subgroup-ifp",
                                                                    "-cl-kernel-arg-info",
                                                                    "-create-library",
                                                                    "-enable-link-options",
                                                                    "-x spir",
                                                                    "-spir-std="});

bool is_specified(std::string_view option) {
  return option == "-w" || option == "-Werror" || option == "-g" ||
         std::ranges::any_of(kSpecifiedOptions, [&](auto known) { return option.starts_with(known); });
}

// Each option as it was written, quotes and all, together with an operand that stands apart.
std::vector<std::string> options_in(std::string_view text) {
  std::vector<std::string> options;
  while (!(text = trim(text)).empty()) {
    size_t length = 0;
    for (bool quoted = false; length < text.size() && (quoted || !trim(text.substr(length, 1)).empty());) {
      quoted ^= text[length] == '"';
      length += text[length] == '\\' ? 2 : 1;
    }
    const std::string word(text.substr(0, length));
    if (options.empty() || word.starts_with('-')) {
      options.push_back(word);
    } else {
      options.back() += " " + word;
    }
    text.remove_prefix(word.size());
  }
  return options;
}

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Empty unless the option is a -D.
std::string macro_defined_by(std::string_view option) {
  if (!option.starts_with("-D")) return "";
  const auto name = std::find_if(option.begin() + 2, option.end(), is_identifier_letter);
  return {name, std::find_if_not(name, option.end(), is_identifier_letter)};
}

size_t find_identifier(std::string_view text, std::string_view name, size_t from) {
  for (size_t at = text.find(name, from); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_identifier_letter(text[at - 1])) &&
        (end == text.size() || !is_identifier_letter(text[end]))) {
      return at;
    }
  }
  return std::string_view::npos;
}

}  // namespace

BuildOptions replay_options(std::string_view captured, std::string_view appended, bool another_vendor) {
  std::vector<std::string> redefined;
  for (const std::string& option : options_in(appended)) redefined.push_back(macro_defined_by(option));
  std::erase(redefined, "");

  BuildOptions result;
  std::vector<std::string> kept;
  for (const std::string& option : options_in(frontend::without_include_options(captured))) {
    if (std::ranges::count(redefined, macro_defined_by(option)) > 0) continue;
    (another_vendor && !is_specified(option) ? result.dropped : kept).push_back(option);
  }
  if (!appended.empty()) kept.emplace_back(appended);
  result.text = join(kept, " ");
  return result;
}

std::string yield_to_options(std::string source, std::string_view options) {
  for (const std::string& option : options_in(options)) {
    const std::string name = macro_defined_by(option);
    if (name.empty()) continue;
    for (size_t at = 0; (at = find_identifier(source, name, at)) != std::string::npos; ++at) {
      const size_t line = source.rfind('\n', at) + 1;
      const std::string_view before = trim(std::string_view(source).substr(line, at - line));
      // Renaming keeps the line numbers, and copes with a definition of several lines.
      if (before.starts_with('#') && trim(before.substr(1)) == "define") source.insert(at, "replaced_");
    }
  }
  return source;
}

bool mentions(std::string_view text, std::string_view name) {
  return find_identifier(text, name, 0) != std::string_view::npos;
}

}  // namespace clc::replay
