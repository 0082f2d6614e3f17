#include "launch/change/build_options.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"

namespace clc {
namespace {

using frontend::BuildOption;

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

bool is_specified(const BuildOption& option) {
  return option.flag == "-w" || option.flag == "-Werror" || option.flag == "-g" ||
         std::ranges::any_of(kSpecifiedOptions, [&](auto known) { return option.flag.starts_with(known); });
}

// A word without a dash belongs to the option before it, and is kept or dropped with it.
std::vector<BuildOption> with_operands(std::string_view text, const Quirks& driver = {}) {
  std::vector<BuildOption> options;
  for (BuildOption& option : frontend::parse_options(text, driver)) {
    if (options.empty() || option.flag.starts_with('-')) {
      options.push_back(std::move(option));
    } else {
      options.back().flag += " " + option.flag;
      options.back().typed += " " + option.typed;
    }
  }
  return options;
}

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Empty unless the option is a -D.
std::string macro_defined_by(const BuildOption& option) {
  if (!option.flag.starts_with("-D")) return "";
  return {option.value.begin(), std::ranges::find_if_not(option.value, is_identifier_letter)};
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

BuildOptions replay_options(std::string_view captured, std::string_view appended, bool another_vendor,
                            const Quirks& driver) {
  std::vector<std::string> redefined;
  for (const BuildOption& option : with_operands(appended)) redefined.push_back(macro_defined_by(option));
  std::erase(redefined, "");

  BuildOptions result;
  std::vector<std::string> kept;
  for (const BuildOption& option :
       with_operands(frontend::without_include_options(captured, driver), driver)) {
    if (std::ranges::count(redefined, macro_defined_by(option)) > 0) continue;
    (another_vendor && !is_specified(option) ? result.dropped : kept).push_back(option.typed);
  }
  if (!appended.empty()) kept.emplace_back(appended);
  result.text = join(kept, " ");
  return result;
}

void yield_to_options(SourceFile& file, std::string_view options) {
  constexpr std::string_view kPrefix = "replaced_";
  std::string& source = file.text;
  for (const BuildOption& option : with_operands(options)) {
    const std::string name = macro_defined_by(option);
    if (name.empty()) continue;
    for (size_t at = 0; (at = find_identifier(source, name, at)) != std::string::npos; ++at) {
      const size_t line = source.rfind('\n', at) + 1;
      const std::string_view before = trim(std::string_view(source).substr(line, at - line));
      // Renaming keeps the line numbers, and copes with a definition of several lines.
      if (!before.starts_with('#') || trim(before.substr(1)) != "define") continue;
      source.insert(at, kPrefix);
      for (Include& include : file.includes) include.offset += include.offset > at ? kPrefix.size() : 0;
    }
  }
}

bool mentions(std::string_view text, std::string_view name) {
  return find_identifier(text, name, 0) != std::string_view::npos;
}

}  // namespace clc
