#pragma once

#include <algorithm>
#include <string_view>

// Finding one's way in OpenCL C that has no comments.
namespace clc::replay {

inline bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// The name or number that it begins with.
inline std::string_view name_at(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

// The place of the quote that closes the one at `quote`.
inline size_t end_of_literal(std::string_view text, size_t quote) {
  size_t at = quote + 1;
  while (at < text.size() && text[at] != text[quote] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at;
}

inline int bracket_step(char letter) {
  return letter == '(' || letter == '{' || letter == '['   ? 1
         : letter == ')' || letter == '}' || letter == ']' ? -1
                                                           : 0;
}

// The first of `letters` outside all brackets and literals; else the bracket that closes around it, or the
// end.
inline size_t find_outside_brackets(std::string_view text, std::string_view letters, size_t at) {
  for (int depth = 0; at < text.size(); ++at) {
    if (depth == 0 && letters.find(text[at]) != std::string_view::npos) return at;
    if ((depth += bracket_step(text[at])) < 0) return at;
    if (text[at] == '"' || text[at] == '\'') at = end_of_literal(text, at);
  }
  return text.size();
}

}  // namespace clc::replay
