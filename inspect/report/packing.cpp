#include "inspect/report/packing.hpp"

#include <zlib.h>

namespace clc::inspect {

std::string packed(std::string_view text) {
  constexpr int kLevel = 2;  // higher ones take several times as long on digits, to save a tenth
  uLongf size = compressBound(text.size());
  std::vector<Bytef> bytes(size + 2);
  if (compress2(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(), kLevel) !=
      Z_OK)
    throw std::bad_alloc();
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string base64;
  for (size_t at = 0; at < size; at += 3) {
    const uint32_t bits = bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2];
    for (size_t i = 0; i < 4; ++i) base64 += at + i <= size ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return base64;
}

}  // namespace clc::inspect
