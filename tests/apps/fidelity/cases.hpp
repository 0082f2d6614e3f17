#pragma once

#include <initializer_list>

#include "tests/apps/support/session.hpp"

using CaseFunction = void (*)(Session&);

// Adds a file's cases to the program, each as "topic.name".
struct Topic {
  Topic(const std::string& topic, std::initializer_list<std::pair<const char*, CaseFunction>> cases);
};
