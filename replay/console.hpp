#pragma once

#include <string>

// clreplay's standard error.
namespace clc::replay {

// One line, shown once however often it is given.
void note(const std::string& text);

// What a kernel or a driver printed.
void relay_output(std::string_view text);

// On a terminal, a line that the next one replaces.
void show_progress(size_t done, size_t total, std::string_view what);
void clear_progress();

}  // namespace clc::replay
