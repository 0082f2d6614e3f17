#include "frontend/helper/header_search.hpp"

#include "common/base/error.hpp"
#include "frontend/helper/lexed_outline.hpp"
#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/options.hpp"

namespace clc::frontend {
namespace {

constexpr uintmax_t kMaxHeaderSize = 32 << 20;

}  // namespace

HeaderSearch::HeaderSearch(const Request& request) : folders_{std::string(kEmbeddedFolder), "."} {
  for (const BuildOption& option : parse_options(request.options)) {
    if (option.names_folder() && !option.value.empty()) folders_.push_back(option.value);
  }
  // Of two headers with one name, OpenCL takes the first.
  for (const SourceFile& header : request.embedded) {
    const std::string path = (fs::path(kEmbeddedFolder) / header.name).lexically_normal();
    embedded_.try_emplace(path, header.text);
    embedded_file_macros_.try_emplace(path, header.name_for_compiler());
  }
}

std::vector<std::string> HeaderSearch::arguments() const {
  std::vector<std::string> arguments;
  for (const std::string& folder : folders_) arguments.insert(arguments.end(), {"-I", folder});
  return arguments;
}

const std::string* HeaderSearch::embedded_text(const fs::path& path) const {
  const auto found = embedded_.find(path.lexically_normal());
  return found != embedded_.end() ? &found->second : nullptr;
}

std::optional<HeaderSearch::Found> HeaderSearch::find(std::string_view operand, const Found& includer,
                                                      bool is_next) const {
  const bool quoted = operand.starts_with('"');
  const size_t end = operand.find(quoted ? '"' : '>', 1);
  if ((!quoted && !operand.starts_with('<')) || end == std::string_view::npos) return std::nullopt;
  const fs::path name = operand.substr(1, end - 1);
  std::error_code unreachable;
  const auto exists = [&](const fs::path& path) {
    return embedded_text(path) != nullptr || fs::is_regular_file(path, unreachable);
  };
  const size_t first = is_next ? includer.next_folder : 0;
  if (const fs::path beside = fs::path(includer.path).parent_path() / name;
      ((quoted && first == 0) || name.is_absolute()) && exists(beside))
    return Found{beside};
  for (size_t index = first; index < folders_.size(); ++index) {
    const auto is_same = [&](const std::string& other) {
      return fs::equivalent(other, folders_[index], unreachable);
    };
    // A folder that is named twice is searched only at its first place.
    if (exists(folders_[index] / name) && std::ranges::none_of(std::span(folders_).first(index), is_same))
      return Found{folders_[index] / name, index + 1};
  }
  return std::nullopt;
}

std::optional<std::string> HeaderSearch::read(const std::string& path) const {
  if (const std::string* text = embedded_text(path)) return *text;
  try {
    if (fs::file_size(path) <= kMaxHeaderSize) return read_file(path);
  } catch (const std::runtime_error&) {
    // No branch that was taken needs it.
  }
  return std::nullopt;
}

bool HeaderSearch::add_spelling(const std::string& path) {
  const std::string* text = embedded_text(path);
  if (text == nullptr || embedded_.contains(path)) return false;
  // Clang would take a copy for another file, and read it again.
  const bool is_read_once = std::ranges::any_of(lexed_outline(*text).directives, &Directive::is_pragma_once);
  if (is_read_once) forwarders_.insert(path);
  embedded_[path] =
      is_read_once ? fmt::format("#include \"{}\"\n", fs::path(path).lexically_normal().string()) : *text;
  return true;
}

std::string HeaderSearch::identity(const std::string& path) const {
  if (forwarders_.contains(path)) return path;
  std::error_code not_on_disk;
  const fs::path real = embedded_text(path) != nullptr ? "" : fs::canonical(path, not_on_disk);
  return real.empty() ? fs::path(path).lexically_normal() : real;
}

std::string HeaderSearch::display_name(const std::string& path) {
  if (path == kSourcePath) return fs::path(path).filename();
  const fs::path normal = fs::path(path).lexically_normal();
  return path.starts_with(kEmbeddedFolder) ? normal.lexically_relative(kEmbeddedFolder) : normal;
}

std::string HeaderSearch::file_macro(const std::string& path) const {
  const auto embedded = embedded_file_macros_.find(fs::path(path).lexically_normal());
  return embedded != embedded_file_macros_.end() ? embedded->second : path;
}

}  // namespace clc::frontend
