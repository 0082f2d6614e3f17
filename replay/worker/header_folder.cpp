#include "replay/worker/header_folder.hpp"

#include "common/base/hash.hpp"
#include "frontend/text/options.hpp"

namespace clc::replay {

HeaderFolder::HeaderFolder(const frontend::SourceFiles& files) {
  // Some drivers' caches go by the source and the options alone, so the name stands for the headers' text.
  uint64_t hash = 0;
  for (const auto& [path, text] : files.headers) hash = hash64(bytes_of(text), hash64(bytes_of(path), hash));
  name_ = fmt::format("headers-{:016x}", hash);
  const fs::path folder = fs::absolute(scratch_.path()) / name_;
  fs::create_directory(folder);
  for (const auto& [path, text] : files.headers) {
    fs::create_directories((folder / path).parent_path());
    write_file(folder / path, text);
  }
  fs::current_path(scratch_.path());
}

HeaderFolder::~HeaderFolder() {
  std::error_code gone;
  fs::current_path(before_, gone);
}

std::string HeaderFolder::options_with_headers(std::string_view options) const {
  std::string text = "-I " + name_;
  size_t copied = 0;
  size_t links = 0;
  text += ' ';
  for (const frontend::BuildOption& option : frontend::parse_options(options)) {
    const size_t at = options.find(option.typed, copied);
    if ((!option.names_folder() && option.flag != "-include") || at == std::string_view::npos) continue;
    // What lies behind it is not known, so no two builds name it alike.
    const std::string link = fmt::format("{}-given{}", scratch_.path().filename().string(), links++);
    const fs::path path = before_ / option.value;
    std::error_code ignored;
    if (!fs::exists(path, ignored)) continue;
    // A file is reached through its folder, so that it still has its neighbours.
    fs::create_symlink(option.names_folder() ? path : path.parent_path(), link, ignored);
    text.append(options.substr(copied, at - copied)).append(option.flag).append(" ").append(link);
    if (!option.names_folder()) text += "/" + frontend::option_word(path.filename().string());
    copied = at + option.typed.size();
  }
  return text.append(options.substr(copied));
}

}  // namespace clc::replay
