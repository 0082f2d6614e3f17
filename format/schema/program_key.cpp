#include "format/schema/program_key.hpp"

#include "common/base/fmt.hpp"
#include "common/base/hash.hpp"

namespace clc::format {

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
  for (const std::string& key : input_keys) text += " input " + key;
  return hash128(bytes_of(text)).hex().substr(0, 16);
}

}  // namespace clc::format
