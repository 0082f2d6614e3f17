#pragma once

#include <tuple>

namespace clc {

struct AnyField {
  template <typename T>
  operator T() const;
};

template <typename T, typename... Fields>
constexpr size_t count_fields() {
  if constexpr (requires { T{Fields()..., AnyField()}; }) return count_fields<T, Fields..., AnyField>();
  return sizeof...(Fields);
}

// References to all fields of a plain struct. Nothing lists them, so none can be forgotten.
template <typename T>
auto fields_of(T& value) {
  constexpr size_t kCount = count_fields<std::remove_const_t<T>>();
  static_assert(kCount <= 22, "add a line below");
  if constexpr (kCount == 0) return std::tie();
#define CLC_FIELDS(count, ...)       \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = value;     \
    return std::tie(__VA_ARGS__);    \
  }
  CLC_FIELDS(1, a)
  CLC_FIELDS(2, a, b)
  CLC_FIELDS(3, a, b, c)
  CLC_FIELDS(4, a, b, c, d)
  CLC_FIELDS(5, a, b, c, d, e)
  CLC_FIELDS(6, a, b, c, d, e, f)
  CLC_FIELDS(7, a, b, c, d, e, f, g)
  CLC_FIELDS(8, a, b, c, d, e, f, g, h)
  CLC_FIELDS(9, a, b, c, d, e, f, g, h, i)
  CLC_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  CLC_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  CLC_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  CLC_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  CLC_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  CLC_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  CLC_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  CLC_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  CLC_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  CLC_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  CLC_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  CLC_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  CLC_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
#undef CLC_FIELDS
}

}  // namespace clc
