#include "frontend/helper/header_search.hpp"

#include "common/base/error.hpp"
#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/directives.hpp"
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

std::optional<std::string> HeaderSearch::find(std::string_view operand, const std::string& includer) const {
  const bool quoted = operand.starts_with('"');
  const size_t end = operand.find(quoted ? '"' : '>', 1);
  if ((!quoted && !operand.starts_with('<')) || end == std::string_view::npos) return std::nullopt;
  std::vector<std::string> folders = folders_;
  if (quoted) folders.insert(folders.begin(), fs::path(includer).parent_path());
  for (const std::string& folder : folders) {
    const fs::path path = fs::path(folder) / operand.substr(1, end - 1);
    std::error_code unreachable;
    if (embedded_text(path) != nullptr || fs::is_regular_file(path, unreachable)) return path;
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
  const bool is_read_once = std::ranges::any_of(outline_of(*text).directives, [](const Directive& each) {
    return each.name == "pragma" && each.operand.starts_with("once");
  });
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
