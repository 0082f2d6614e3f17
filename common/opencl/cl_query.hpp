#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <string>
#include <vector>

namespace clc {

// The answer of a clGet...Info function; zero or empty if it refuses.
template <typename T, typename Function, typename... Args>
T query(Function function, Args... args) {
  T value{};
  return function(args..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename T, typename Function, typename... Args>
std::vector<T> query_list(Function function, Args... args) {
  size_t size = 0;
  if (function(args..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::vector<T> values((size + sizeof(T) - 1) / sizeof(T));
  if (function(args..., size, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <typename Function, typename... Args>
std::string query_text(Function function, Args... args) {
  const std::vector<char> letters = query_list<char>(function, args...);
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

}  // namespace clc
