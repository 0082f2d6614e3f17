#include "results/xml_text.hpp"

#include <array>
#include <bit>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::results {
namespace {

// The bytes of the character at the start; 0 if that is not UTF-8, or is one that XML forbids.
size_t legal_character_size(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const size_t size = std::countl_one(first);
  if (size == 0) return 1;
  if (size < 2 || size > std::min<size_t>(text.size(), 4)) return 0;
  uint32_t code = first & (0x7f >> size);
  for (const unsigned char byte : text.substr(1, size - 1)) {
    if (byte >> 6 != 2) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<uint32_t, 3> kLeastOfSize{0x80, 0x800, 0x10000};
  const bool is_forbidden = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
  return code < kLeastOfSize.at(size - 2) || code > 0x10ffff || is_forbidden ? 0 : size;
}

// The text has no control characters left.
std::string escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "<>&\"";
  constexpr std::array kEntities{"&lt;", "&gt;", "&amp;", "&quot;"};
  std::string xml;
  while (!text.empty()) {
    const size_t size = legal_character_size(text);
    if (size == 0) {
      xml += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (const size_t markup = kMarkup.find(text[0]); markup != std::string_view::npos) {
      xml += kEntities.at(markup);
    } else {
      xml += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return xml;
}

}  // namespace

std::string xml_text(std::string_view text) { return escaped(printable_lines(text)); }

std::string xml_attribute(std::string_view text) { return '"' + escaped(printable(text)) + '"'; }

}  // namespace clc::results
