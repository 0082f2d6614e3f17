#pragma once

#include "launch/rules.hpp"

namespace clc {

// Throws Error, naming the line, for bad TOML, an unknown key or a value that does not fit.
std::vector<Rule> read_rules(const fs::path& path);

// As a rules file has them.
std::string rules_text(std::span<const Rule> rules);

}  // namespace clc
