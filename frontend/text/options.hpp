#pragma once

#include <set>

#include "common/opencl/quirks.hpp"
#include "frontend/frontend.hpp"

namespace clc::frontend {

// One build option. The preprocessor's options and -cl-std= have a value, in the same word or the next.
struct BuildOption {
  std::string flag;   // "-D"; the whole word, for an option with no value
  std::string value;  // without quotes
  std::string typed;  // as the application wrote it

  bool names_folder() const;
  // The name that a -D or a -U is of; empty for any other, and where it has none.
  std::string macro() const;
  // A -D or a -U as a line of source; empty for any other.
  std::string as_directive() const;
};

// Splits the text as `driver` does. In the common spelling, which is the default, words end at white space
// outside double quotes, and a backslash escapes only a double quote.
std::vector<BuildOption> parse_options(std::string_view options, const Quirks& driver = {});
std::string in_common_spelling(std::string_view options, const Quirks& driver);
// Any text as one word of the common spelling.
std::string option_word(std::string_view text);

// Less -I and -include, since a capture holds the headers.
std::string without_include_options(std::string_view options, const Quirks& driver = {});

// Less those that a later -U takes back.
std::set<std::string> macros_defined_by(std::string_view options);

bool has_option(std::string_view options, std::string_view flag);

// The value of the last -cl-std=, in lower case; empty without one.
std::string language_in(std::string_view options);

}  // namespace clc::frontend
