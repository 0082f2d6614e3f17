#include "format/schema/program_key.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/hash.hpp"

namespace clc::format {
namespace {

// The layer must know from an id alone whether to refuse binaries, in order to meet that program.
constexpr std::string_view kBinaryMark = "b17e";
constexpr size_t kHashDigits = 16;

std::string_view hash_in(std::string_view key) {
  return key.substr(key.size() - std::min(key.size(), kHashDigits));
}

}  // namespace

std::string program_key(const Build& build, std::span<const std::string> input_keys) {
  std::string text = fmt::format("{} {} {}:{}", static_cast<int>(build.origin), build.compile_only,
                                 build.options.size(), build.options);
  for (const auto& file : build.files) {
    text += fmt::format(" file {}", file->file);
    for (const auto& include : file->includes)
      text += fmt::format(" {}>{}", include.offset(), include.file());
    if (!file->file_macro.empty()) text += " as " + file->file_macro;
    for (const std::string& name : file->findable) text += " finds " + name;
  }
  for (const auto& constant : build.specializations) {
    text += fmt::format(" constant {}={}", constant->id,
                        hash128(std::as_bytes(std::span(constant->value))).hex());
  }
  for (const std::string& key : input_keys) text += fmt::format(" input {}", hash_in(key));
  const bool has_binary =
      build.origin == Origin::Binary ||
      std::ranges::any_of(input_keys, [](const std::string& key) { return key.size() > kHashDigits; });
  return std::string(has_binary ? kBinaryMark : "") + hash128(bytes_of(text)).hex().substr(0, kHashDigits);
}

bool is_id_of_binary(std::string_view id) { return id.starts_with(kBinaryMark); }

bool is_id_of(const std::string& key, std::string_view id) {
  return key.starts_with(id) || hash_in(key).starts_with(id);
}

}  // namespace clc::format
