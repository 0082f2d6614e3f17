#pragma once

#include <fmt/core.h>

#include <string>

namespace clc {

// Any bytes as a C string literal in plain ASCII.
inline std::string c_string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code > '~') {
      literal += fmt::format("\\{:03o}", code);
      continue;
    }
    // Two question marks could begin a trigraph.
    if (letter == '"' || letter == '\\' || (letter == '?' && literal.back() == '?')) literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

}  // namespace clc
