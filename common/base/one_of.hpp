#pragma once

#include <algorithm>
#include <initializer_list>

namespace clc {

template <typename T>
constexpr bool is_one_of(T value, std::initializer_list<T> values) {
  return std::ranges::find(values, value) != values.end();
}

}  // namespace clc
