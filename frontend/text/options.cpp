#include "frontend/text/options.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::frontend {
namespace {

// The words as they were typed, quotes and all.
std::vector<std::string_view> typed_words(std::string_view options) {
  constexpr std::string_view kSpace = " \t\r\n\v\f";
  std::vector<std::string_view> words;
  size_t at = 0;
  while ((at = options.find_first_not_of(kSpace, at)) != std::string_view::npos) {
    const size_t begin = at;
    for (bool quoted = false; at < options.size(); ++at) {
      if (options.substr(at).starts_with("\\\"")) {
        ++at;
      } else if (options[at] == '"') {
        quoted = !quoted;
      } else if (!quoted && kSpace.find(options[at]) != std::string_view::npos) {
        break;
      }
    }
    words.push_back(options.substr(begin, at - begin));
  }
  return words;
}

std::string unquoted(std::string_view word) {
  std::string result;
  for (size_t at = 0; at < word.size(); ++at) {
    if (word.substr(at).starts_with("\\\"")) {
      result += word[++at];
    } else if (word[at] != '"') {
      result += word[at];
    }
  }
  return result;
}

}  // namespace

bool BuildOption::names_folder() const { return flag == "-I" || flag == "-isystem" || flag == "-iquote"; }

std::vector<BuildOption> parse_options(std::string_view options) {
  const std::vector<std::string_view> words = typed_words(options);
  std::vector<BuildOption> parsed;
  for (size_t index = 0; index < words.size(); ++index) {
    BuildOption option{.flag = unquoted(words[index]), .typed = std::string(words[index])};
    for (const std::string_view flag : {"-D", "-U", "-I", "-include", "-isystem", "-iquote", "-cl-std="}) {
      if (!option.flag.starts_with(flag)) continue;
      option.value = option.flag.substr(flag.size());
      option.flag = flag;
      if (option.value.empty() && index + 1 < words.size()) {
        option.value = unquoted(words[++index]);
        option.typed.append(" ").append(words[index]);
      }
      break;
    }
    parsed.push_back(std::move(option));
  }
  return parsed;
}

bool has_option(std::string_view options, std::string_view flag) {
  return std::ranges::count(parse_options(options), flag, &BuildOption::flag) > 0;
}

std::string language_in(std::string_view options) {
  std::string language;
  for (const BuildOption& option : parse_options(options)) {
    if (option.flag == "-cl-std=") language = lowercase(option.value);
  }
  return language;
}

std::string without_include_options(std::string_view options) {
  std::vector<std::string> kept;
  for (const BuildOption& option : parse_options(options)) {
    if (!option.names_folder() && option.flag != "-include") kept.push_back(option.typed);
  }
  return join(kept, " ");
}

}  // namespace clc::frontend
