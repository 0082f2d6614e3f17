#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "common/base/error.hpp"

// LEB128 numbers, signed ones zigzagged first, for the records of packed.hpp.
namespace clc::format {

constexpr size_t kMaxNumberSize = 10;

template <typename T>
inline char* put_number(char* at, T number) {
  auto value = static_cast<uint64_t>(number);
  if constexpr (std::is_signed_v<T>) value = (value << 1) ^ (number < 0 ? UINT64_MAX : 0);
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at++ = static_cast<char>(value);
  return at;
}

template <typename Record>
constexpr size_t kFieldCount = std::tuple_size_v<decltype(std::declval<Record>().fields())>;

template <typename Record>
[[gnu::flatten]] inline char* put_fields(char* at, Record record) {
  std::apply([&](const auto&... fields) { ((at = put_number(at, fields)), ...); }, record.fields());
  return at;
}

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  template <typename T = uint64_t>
  T number() {
    uint64_t value = 0;
    for (size_t i = 0; i < rest_.size() && i < kMaxNumberSize; ++i) {
      value |= static_cast<uint64_t>(rest_[i] & 0x7f) << (7 * i);
      if ((rest_[i] & 0x80) != 0) continue;
      rest_.remove_prefix(i + 1);
      if constexpr (std::is_signed_v<T>) value = (value >> 1) ^ (0 - (value & 1));
      // A large value must not wrap around to one that is known.
      if constexpr (std::is_enum_v<T>) value = std::min<uint64_t>(value, UINT8_MAX);
      return static_cast<T>(value);
    }
    fail("a record ends inside a number");
  }

  // Bytes that follow their length.
  std::string_view bytes() {
    const uint64_t size = number();
    if (size > rest_.size()) fail("a record ends inside a value");
    const std::string_view result = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return result;
  }

  // A record of an earlier version ends after its kFirstFields.
  template <typename Record>
  Record fields() {
    Record record;
    size_t needed = kFieldCount<Record>;
    if constexpr (requires { Record::kFirstFields; }) needed = Record::kFirstFields;
    size_t count = 0;
    const auto read = [&]<typename T>(T& field) {
      if (count++ < needed || !done()) field = number<T>();
    };
    std::apply([&](auto&... fields) { (read(fields), ...); }, record.fields());
    return record;
  }

 private:
  std::string_view rest_;
};

}  // namespace clc::format
