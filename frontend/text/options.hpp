#pragma once

#include "frontend/frontend.hpp"

namespace clc::frontend {

// One build option. The preprocessor's options and -cl-std= have a value, in the same word or the next.
struct BuildOption {
  std::string flag;   // "-D"; the whole word, for an option with no value
  std::string value;  // without quotes
  std::string typed;  // as the application wrote it

  bool names_folder() const;
};

// Splits the text as drivers do: at white space outside double quotes.
std::vector<BuildOption> parse_options(std::string_view options);

bool has_option(std::string_view options, std::string_view flag);

// The value of the last -cl-std=, in lower case; empty without one.
std::string language_in(std::string_view options);

}  // namespace clc::frontend
