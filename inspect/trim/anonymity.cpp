#include "inspect/trim/anonymity.hpp"

#include <algorithm>

#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"
#include "frontend/text/options.hpp"

namespace clc::inspect {
namespace {

std::string anonymous_change(std::string_view flag, const std::string& line) {
  const size_t value = line.starts_with('-') ? 0 : line.find('=') + 1;
  const std::string target = line.substr(0, value);
  if (flag == "replace") return target + fs::path(line.substr(value)).filename().string();
  if (flag != "options") return line;
  // An empty line would be no change at all.
  const std::string options = anonymous_options(line.substr(value));
  return target + (trim(options).empty() ? "-I ." : options);
}

}  // namespace

std::string message_without_folders(std::string_view text) {
  // A folder's name may hold spaces, so all goes up to the last slash.
  for (size_t at = text.find('/'); at != std::string_view::npos; at = text.find('/', at + 1)) {
    if (at == 0 || std::string_view(" '\"(=").find(text[at - 1]) != std::string_view::npos)
      return std::string(text.substr(0, at)).append(text.substr(text.rfind('/') + 1));
  }
  return std::string(text);
}

std::string line_markers_without_folders(std::string source) {
  for (const frontend::Directive& directive : frontend::outline_of(source).directives) {
    const auto name = std::ranges::find_if(
        directive.tokens, [](const frontend::Token& each) { return each.text.starts_with('"'); });
    if (!directive.is_line_marker() || name == directive.tokens.end()) continue;
    const std::string file = name->text.substr(name->text.rfind('/') + 1);
    const size_t size = name->end - name->offset;
    if (file != name->text)
      source.replace(name->offset, size, '"' + file + std::string(size - file.size() - 1, ' '));
  }
  return source;
}

std::string anonymous_options(std::string_view options, const Quirks& driver) {
  std::string kept = frontend::without_include_options(options, driver);
  std::vector<std::string> words;
  bool has_paths = false;
  for (const frontend::BuildOption& option : frontend::parse_options(kept, driver)) {
    const std::string& word = option.typed;
    const bool has_path = option.as_directive().empty() && word.find('/') != std::string::npos;
    const size_t equals = word.find('=');
    const std::string flag = !word.starts_with('-')    ? ""
                             : equals < word.find('/') ? word.substr(0, equals + 1)
                                                       : word.substr(0, word.find_first_of("\"/"));
    words.push_back(has_path ? flag + "path" : word);
    has_paths |= has_path;
  }
  return has_paths ? join(words, " ") : kept;
}

format::Manifest anonymous_manifest(format::Manifest manifest) {
  manifest.needs.insert(format::kNeedsBlanks);
  manifest.command.clear();
  manifest.directory.clear();
  manifest.starter.clear();
  manifest.job.clear();
  for (const char* path : {"output", "rules", "junit"}) manifest.options.erase(path);
  for (const char* flag : format::kChangeFlags) {
    const auto given = manifest.options.find(flag);
    if (given == manifest.options.end()) continue;
    std::vector<std::string> lines = split(given->second, '\n');
    for (std::string& line : lines) line = anonymous_change(flag, line);
    given->second = join(lines, "\n");
  }
  return manifest;
}

std::string anonymous_notice(const std::string& text, const format::Manifest& original) {
  for (const char* flag : format::kChangeFlags) {
    const auto given = original.options.find(flag);
    if (given == original.options.end()) continue;
    for (const std::string& line : split(given->second, '\n')) {
      const std::string subject = format::change_subject(flag, line);
      if (!text.starts_with(subject)) continue;
      std::string outcome = text.substr(subject.size());
      // A compiler's words may have paths of any form.
      if (const size_t reason = outcome.find(": ");
          outcome.starts_with(format::kChangeNotApplied) && outcome.find('/', reason) != std::string::npos)
        outcome = outcome.substr(0, reason) + ": the original capture says why";
      return format::change_subject(flag, anonymous_change(flag, line)) + message_without_folders(outcome);
    }
  }
  return "the original capture has a notice of something that it lacks";
}

}  // namespace clc::inspect
