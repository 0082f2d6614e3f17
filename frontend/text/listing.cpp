#include "frontend/text/listing.hpp"

#include "common/base/text.hpp"

namespace clc::frontend {
namespace {

constexpr std::string_view kHeading = "// linked from program ";

}  // namespace

std::string part_heading(std::string_view program_id) {
  return std::string("\n").append(kHeading).append(program_id).append("\n");
}

std::map<std::string, std::string> parts_of_listing(std::string_view text) {
  std::map<std::string, std::string> parts;
  if (!trim(text).starts_with(kHeading)) return parts;
  for (size_t at = text.find(kHeading); at != std::string_view::npos;) {
    const size_t line_end = std::min(text.find('\n', at), text.size());
    const size_t next = text.find("\n" + std::string(kHeading), line_end);
    const std::string_view id = trim(text.substr(at, line_end - at).substr(kHeading.size()));
    const std::string_view part = text.substr(line_end, next - line_end);
    parts[lowercase(id)] = part.substr(part.empty() ? 0 : 1);
    at = next == std::string_view::npos ? next : next + 1;
  }
  return parts;
}

}  // namespace clc::frontend
