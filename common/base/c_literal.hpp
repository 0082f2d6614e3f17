#pragma once

#include <string>

#include "common/base/fmt.hpp"

namespace clc {

// Any bytes as a C string literal in plain ASCII. Python reads it alike, as Latin-1.
inline std::string c_string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // Two question marks could begin a trigraph.
    if (code < ' ' || code > '~' || (letter == '?' && literal.back() == '?')) {
      literal += fmt::format("\\{:03o}", code);
      continue;
    }
    if (letter == '"' || letter == '\\') literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

}  // namespace clc
