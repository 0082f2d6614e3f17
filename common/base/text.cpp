#include "common/base/text.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <memory>

#include "common/base/error.hpp"

namespace clc {
namespace {

std::string three_digits(double value, std::span<const char* const> units, double step) {
  size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= step;
  const int decimals = unit == 0 || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

// How many bytes the UTF-8 character at the start has; 1 for a byte that begins none.
size_t character_size(std::string_view text) {
  const size_t size = std::countl_one(static_cast<unsigned char>(text[0]));
  const auto continues = [](unsigned char byte) { return byte >> 6 == 2; };
  const bool is_whole = size >= 2 && size <= std::min<size_t>(text.size(), 4) &&
                        std::ranges::all_of(text.substr(1, size - 1), continues);
  return is_whole ? size : 1;
}

// The C1 controls count too, in UTF-8 and as bytes by themselves: 0x9b opens an escape sequence.
std::string escape_controls(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = text.substr(0, character_size(text));
    const auto code = static_cast<unsigned char>(character.back());
    const bool is_latin = character.size() == 1 || character[0] == '\xc2';
    if (is_latin && (code < 0x20 || (code >= 0x7f && code < 0xa0)) &&
        kept.find(character) == std::string_view::npos) {
      result += fmt::format("\\x{:02x}", code);
    } else {
      result += character;
    }
    text.remove_prefix(character.size());
  }
  return result;
}

// Spells a word that shell_quote has put in quotes with printf, since dash lacks $'...'.
std::string with_escapes(std::string_view quoted) {
  if (printable(quoted) == quoted) return std::string(quoted);
  // A substitution drops the line breaks at its end. One is what IFS holds behind its space and its tab.
  std::string ending;
  for (quoted.remove_suffix(1); quoted.ends_with('\n'); quoted.remove_suffix(1)) ending += "${IFS#??}";
  std::string escaped;
  for (bool is_in_quotes = false; !quoted.empty();) {
    const bool is_apostrophe = !is_in_quotes && quoted.starts_with("\\'");
    const std::string_view character = quoted.substr(0, is_apostrophe ? 2 : character_size(quoted));
    quoted.remove_prefix(character.size());
    is_in_quotes = is_in_quotes != (character == "'");
    if (character == "\n" || character == "\\") {
      escaped += character == "\n" ? "\\n" : "\\\\";
    } else if (printable(character) == character) {
      escaped += character;
    } else {
      for (const unsigned char byte : character) escaped += fmt::format("\\0{:03o}", byte);
    }
  }
  return fmt::format("\"$(printf %b {}'){}\"", escaped, ending);
}

}  // namespace

std::string format_count(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string count_of(uint64_t count, std::string_view noun) {
  const bool takes_es = noun.ends_with("ch") || noun.ends_with('s');
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : takes_es ? "es" : "s");
}

std::string format_bytes(double bytes) {
  return three_digits(bytes, std::array{"B", "KiB", "MiB", "GiB", "TiB"}, 1024);
}

std::string format_duration(double nanoseconds) {
  return three_digits(nanoseconds, std::array{"ns", "us", "ms", "s"}, 1000);
}

std::string format_work_size(std::span<const uint64_t> size) {
  std::string text;
  for (const uint64_t extent : size) text += fmt::format("{}{}", text.empty() ? "" : "x", extent);
  return text.empty() ? "auto" : text;
}

uint64_t parse_number(std::string_view text, std::string_view what) {
  text = trim(text);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail("{} must be a whole number, not '{}'", what, printable(text));
  }
  return value;
}

double parse_amount(std::string_view text, std::string_view flag) {
  text = trim(text);
  double value = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || !std::isfinite(value) || value < 0) {
    fail("{} takes a number that is not negative, not '{}'", flag, text);
  }
  return value;
}

uint64_t parse_size(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string unit = lowercase(trim(text.substr(end - text.data())));
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool named = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (named && error == std::errc() && value >= 0 && value < 0x1p63) return static_cast<uint64_t>(value);
    value *= 1024;
  }
  fail("'{}' is not a size; write it like 512M or 4G", printable(text));
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const size_t length = std::min(text.find(separator), text.size());
    if (length > 0) pieces.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string printable(std::string_view text) { return escape_controls(text, ""); }

std::string printable_lines(std::string_view text) {
  std::string lines(text);
  std::erase(lines, '\r');
  return escape_controls(lines, "\n\t");
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./:=,+@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string shell_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::string printable_command(std::string_view command) {
  constexpr std::string_view kApostrophe = "'\\''";
  std::string line;
  for (size_t open = 0; (open = command.find('\'')) != std::string_view::npos;) {
    size_t close = command.find('\'', open + 1);
    while (close != std::string_view::npos && command.substr(close).starts_with(kApostrophe))
      close = command.find('\'', close + kApostrophe.size());
    if (close == std::string_view::npos) break;
    line += printable(command.substr(0, open)) + with_escapes(command.substr(open, close + 1 - open));
    command.remove_prefix(close + 1);
  }
  return line + printable(command);
}

std::string shell_path(const std::string& path) {
  return printable_command(shell_quote(path.starts_with('-') ? "./" + path : path));
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&free)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &free);
  return plain ? plain.get() : name;
}

}  // namespace clc
