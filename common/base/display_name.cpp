#include <algorithm>
#include <charconv>

#include "common/base/fmt.hpp"
#include "common/base/hash.hpp"
#include "common/base/one_of.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

constexpr std::string_view kTypeNamePrefix = "_ZTS";
constexpr size_t kLongestStem = 40;

bool is_library_word(std::string_view word) {
  return word.starts_with('_') ||
         is_one_of<std::string_view>(
             word, {"sycl", "cl", "detail", "ext", "oneapi", "experimental", "id", "item", "nd_item"});
}

// Whether digits behind an E are an enumerator's value or a lambda's number, and no identifier's length.
bool ends_a_number(std::string_view rest) {
  const bool word_follows = rest.size() > 1 && std::islower(static_cast<unsigned char>(rest[1])) != 0;
  return (rest.starts_with('E') && !word_follows) || (rest.starts_with('_') && !rest.starts_with("__"));
}

// The application's own identifiers, in order, after the name of a library's kernel. Read from the mangled
// name, which a demangler may refuse.
std::vector<std::string> words_in(std::string_view mangled) {
  std::vector<std::string> words;
  bool has_lambda = false;
  bool is_in_library = false;
  for (char previous = ' '; !mangled.empty();) {
    size_t length = 0;
    size_t skipped =
        std::from_chars(mangled.data(), mangled.data() + mangled.size(), length).ptr - mangled.data();
    const std::string_view rest = mangled.substr(skipped);
    if (length > 0 && length <= rest.size() && !(previous == 'E' && ends_a_number(rest))) {
      const std::string word(rest.substr(0, length));
      // What follows a library's namespace, or a reference back to one, is the library's too.
      is_in_library =
          is_library_word(word) || is_one_of(previous, {'_', 't'}) || (previous == ' ' && is_in_library);
      if ((!is_in_library || (words.empty() && !is_library_word(word))) &&
          std::ranges::count(words, word) == 0)
        words.push_back(word);
      mangled = rest.substr(length);
      previous = ' ';
      continue;
    }
    const size_t past_index = mangled.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
    const bool is_reference =
        is_one_of(mangled[0], {'S', 'T', 'A'}) && past_index <= 3 && mangled[past_index] == '_';
    const bool is_literal =
        mangled.size() > 1 && mangled[0] == 'L' && std::islower(static_cast<unsigned char>(mangled[1])) != 0;
    has_lambda |= mangled.starts_with("Ul");
    if (is_reference) skipped = past_index;
    if (is_literal) skipped = std::min(mangled.find('E'), mangled.size());
    previous = mangled[0];
    mangled.remove_prefix(std::max<size_t>(skipped, 1));
  }
  if (has_lambda && words.size() < 2) words.emplace_back("lambda");
  return words;
}

}  // namespace

std::string display_name(const std::string& kernel) {
  if (!kernel.starts_with(kTypeNamePrefix)) return demangle(kernel);
  std::string stem;
  for (const std::string& word : words_in(std::string_view(kernel).substr(kTypeNamePrefix.size()))) {
    if (stem.empty()) {
      stem = word.substr(0, kLongestStem);
    } else if (stem.size() + word.size() + 2 <= kLongestStem) {
      stem += "::" + word;
    }
  }
  if (demangle(kernel) == "typeinfo name for " + stem) return stem;
  // What was left out may be all that tells two kernels apart.
  return fmt::format("{}.{}", stem.empty() ? "sycl" : stem, hash128(bytes_of(kernel)).hex().substr(0, 6));
}

}  // namespace clc
