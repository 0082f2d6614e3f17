#include "icd_layer/launcher/piped_sources.hpp"

#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "format/write/publishing.hpp"
#include "launch/change/source_edit.hpp"
#include "launch/rerun.hpp"

namespace clc::launcher {

PipedSources::PipedSources(const Options& given, const fs::path& folder) : options(given) {
  std::map<std::string, fs::path> files;  // by the name that was given, which may come twice
  std::vector<std::string> lines;
  for (const Change& change : given.changes) {
    if (change.kind != Change::Kind::kReplace) continue;
    const auto [file, is_new] = files.try_emplace(change.text, change.text);
    std::string text = is_new ? read_source_edit(change.text).text : "";
    if (is_new && !can_be_read_again(change.text)) {
      file->second = fs::absolute(folder / (hash128(bytes_of(text)).hex() + ".cl")).lexically_normal();
      copies[file->second] = std::move(text);
    }
    lines.push_back(change.line.substr(0, change.line.find('=') + 1) + file->second.string());
  }
  if (copies.empty()) return;
  OptionTexts texts = given.texts;
  texts["replace"] = join(lines, "\n");
  options = Options::parse(texts);
}

void PipedSources::store() const {
  for (const auto& [file, text] : copies) {
    format::create_private_folder(file.parent_path());
    format::publish_file(file, text);
  }
}

}  // namespace clc::launcher
