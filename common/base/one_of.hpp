#pragma once

#include <algorithm>
#include <initializer_list>
#include <type_traits>

namespace clc {

template <typename T>
constexpr bool is_one_of(const T& value, std::initializer_list<std::type_identity_t<T>> values) {
  return std::ranges::find(values, value) != values.end();
}

}  // namespace clc
