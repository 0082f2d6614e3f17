#include "common/values/parse_value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"

namespace clc {
namespace {

uint64_t float_bits(Scalar scalar, const std::string& word) {
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(word.c_str(), &end);
  const std::string_view suffix = end;
  if (end == word.c_str() || (!suffix.empty() && suffix != "f")) fail("'{}' is not a number", word);
  const bool is_past_double = errno == ERANGE && (value == 0 || std::isinf(value));
  const uint64_t bits = bits_of_float(scalar, value);
  const double stored = scalar_as_double(scalar, reinterpret_cast<const std::byte*>(&bits));
  if (is_past_double || std::isinf(stored) != std::isinf(value) || (stored == 0) != (value == 0))
    fail("{} is out of the range of {}", word, name_of(scalar));
  return bits;
}

uint64_t integer_bits(Scalar scalar, const std::string& word) {
  std::string_view digits = word;
  const bool is_negative = digits.starts_with('-');
  digits.remove_prefix(is_negative || digits.starts_with('+') ? 1 : 0);
  const bool is_hexadecimal = digits.starts_with("0x");
  digits.remove_prefix(is_hexadecimal ? 2 : 0);
  digits = digits.substr(0, digits.find_last_not_of("ul") + 1);
  uint64_t size = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), size, is_hexadecimal ? 16 : 10);
  if (digits.empty() || end != digits.data() + digits.size())
    fail("{} takes a whole number, not '{}'", name_of(scalar), word);
  const uint64_t most = UINT64_MAX >> (64 - 8 * size_of(scalar) + (is_signed(scalar) ? 1 : 0));
  const uint64_t most_below_zero = is_signed(scalar) ? most + 1 : 0;
  if (error != std::errc() || size > (is_negative ? most_below_zero : most))
    fail("{} does not fit {}, which holds {}{} to {}", word, name_of(scalar), is_signed(scalar) ? "-" : "",
         most_below_zero, most);
  return is_negative ? -size : size;
}

}  // namespace

void parse_value(const Type& type, std::string_view text, std::span<std::byte> into) {
  if ((type.kind != Type::Kind::kScalar && type.kind != Type::Kind::kVector) ||
      type.scalar == Scalar::kPointer || into.size() != type.size)
    fail("only a scalar or a vector can be given, and this is a {}", type.name);
  text = trim(text);
  if (const std::string cast = "(" + type.name + ")"; text.starts_with(cast)) text.remove_prefix(cast.size());
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string> words = split(lowercase(text), ',');
  const size_t given = std::ranges::count(text, ',') + 1;
  if (words.size() != given) fail("a number is missing");
  if (given != 1 && given != type.count)
    fail("{} takes {}, not {}", type.name, count_of(type.count, "number"), given);
  for (size_t lane = 0; lane < type.count; ++lane) {
    const std::string word(trim(words[given == 1 ? 0 : lane]));
    const uint64_t bits =
        is_floating(type.scalar) ? float_bits(type.scalar, word) : integer_bits(type.scalar, word);
    std::memcpy(&into[lane * size_of(type.scalar)], &bits, size_of(type.scalar));
  }
}

}  // namespace clc
