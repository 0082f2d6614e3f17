#include "frontend/text/options.hpp"

#include <algorithm>
#include <cctype>

#include "common/base/text.hpp"

namespace clc::frontend {
namespace {

constexpr std::string_view kSpace = " \t\r\n\v\f";

bool starts_with_escape(std::string_view text, const Quirks& driver) {
  if (text.size() < 2 || text[0] != '\\') return false;
  if (text[1] == '"') return !driver.has_no_escape_for_quotes;
  if (text[1] == ' ') return driver.unescapes_spaces;
  return (text[1] == '\\' || text[1] == '\'') && driver.unescapes_backslashes_and_apostrophes;
}

// The words as they were typed, quotes and all.
std::vector<std::string_view> typed_words(std::string_view options, const Quirks& driver) {
  std::vector<std::string_view> words;
  size_t at = 0;
  while ((at = options.find_first_not_of(kSpace, at)) != std::string_view::npos) {
    const size_t begin = at;
    for (bool quoted = false; at < options.size(); ++at) {
      if (starts_with_escape(options.substr(at), driver)) {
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

std::string unquoted(std::string_view word, const Quirks& driver) {
  std::string result;
  for (size_t at = 0; at < word.size(); ++at) {
    if (starts_with_escape(word.substr(at), driver)) {
      result += word[++at];
    } else if (word[at] != '"') {
      result += word[at];
    } else if (driver.option_quotes_leave_spaces && at > 0 && at + 1 < word.size() && word.find('=') < at) {
      result += ' ';
    }
  }
  return result;
}

}  // namespace

std::string option_word(std::string_view text) {
  std::string word;
  for (const char letter : text) word += letter == '"' ? "\\\"" : std::string(1, letter);
  const size_t last_space = word.find_last_of(kSpace);
  // The quote closes early, where no backslash can stand before it.
  return last_space == std::string::npos ? word : '"' + word.insert(last_space + 1, "\"");
}

bool BuildOption::names_folder() const { return flag == "-I" || flag == "-isystem" || flag == "-iquote"; }

std::vector<BuildOption> parse_options(std::string_view options, const Quirks& driver) {
  const std::vector<std::string_view> words = typed_words(options, driver);
  std::vector<BuildOption> parsed;
  for (size_t index = 0; index < words.size(); ++index) {
    BuildOption option{.flag = unquoted(words[index], driver), .typed = std::string(words[index])};
    for (const std::string_view flag : {"-D", "-U", "-I", "-include", "-isystem", "-iquote", "-cl-std="}) {
      if (!option.flag.starts_with(flag)) continue;
      option.value = option.flag.substr(flag.size());
      option.flag = flag;
      if (option.value.empty() && index + 1 < words.size()) {
        option.value = unquoted(words[++index], driver);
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

std::string without_include_options(std::string_view options, const Quirks& driver) {
  std::vector<std::string> kept;
  for (const BuildOption& option : parse_options(options, driver)) {
    if (!option.names_folder() && option.flag != "-include") kept.push_back(option.typed);
  }
  return join(kept, " ");
}

std::string in_common_spelling(std::string_view options, const Quirks& driver) {
  std::vector<std::string> words;
  for (const std::string_view word : typed_words(options, driver)) {
    const bool differs = word.find('\\') != std::string_view::npos;
    words.push_back(differs ? option_word(unquoted(word, driver)) : std::string(word));
  }
  return join(words, " ");
}

std::string BuildOption::as_directive() const {
  std::string text = value.substr(0, value.find_first_of("\r\n"));
  if (flag == "-U") return "#undef " + text + "\n";
  if (flag != "-D") return "";
  const size_t equals = text.find('=');
  // The comment keeps a backslash at the end from joining the next line.
  return "#define " + (equals == std::string::npos ? text + " 1" : text.replace(equals, 1, " ")) +
         (text.ends_with('\\') ? "/**/\n" : "\n");
}

std::string BuildOption::macro() const {
  const std::string_view text = flag == "-D" || flag == "-U" ? trim(value) : "";
  const auto is_of_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
  };
  return {text.begin(), std::ranges::find_if_not(text, is_of_name)};
}

std::set<std::string> macros_defined_by(std::string_view options) {
  std::set<std::string> names;
  for (const BuildOption& option : parse_options(options)) {
    if (option.flag == "-D") names.insert(option.macro());
    if (option.flag == "-U") names.erase(option.macro());
  }
  names.erase("");
  return names;
}

}  // namespace clc::frontend
