#include "frontend/helper/probes.hpp"

#include <sys/mman.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/source_files.hpp"

namespace clc::frontend {
namespace {

// Empty if `path` is not spelled as something in `folder`.
std::string name_within(const std::string& path, const fs::path& folder) {
  const auto without_dots = [](const fs::path& spelled) {
    fs::path plain;
    for (const fs::path& part : spelled) {
      if (!part.empty() && part != ".") plain /= part;
    }
    return plain.string();
  };
  std::string start = without_dots(folder);
  if (!start.empty() && !start.ends_with('/')) start += '/';
  const std::string whole = without_dots(path);
  const std::string name = whole.starts_with(start) ? whole.substr(start.size()) : "";
  return is_plain_header_name(name) ? name : "";
}

}  // namespace

std::vector<std::string> files_found(std::vector<std::string> arguments,
                                     std::map<std::string, std::string> files) {
  // Clang tells only as a rule for make. The descriptor ends with the helper, which answers one request.
  const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("rule", 0));
  arguments.insert(arguments.end(), {"-MD", "-MT", "found", "-MF", path});
  const TranslationUnit unit(arguments, std::move(files), CXTranslationUnit_SkipFunctionBodies);
  const std::string rule = read_file(path);
  std::vector<std::string> words(1);
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const bool is_escaped =
        rule.compare(at, 2, "\\ ") == 0 || rule.compare(at, 2, "\\#") == 0 || rule.compare(at, 2, "$$") == 0;
    if (is_escaped || (rule[at] != ' ' && rule[at] != '\n' && rule.compare(at, 2, "\\\n") != 0)) {
      words.back() += rule[is_escaped ? ++at : at];
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

std::string add_findable_names(SourceTree& tree, const std::vector<std::string>& paths,
                               const HeaderSearch& search, const std::vector<std::string>& found) {
  std::string problem;
  for (const std::string& path : found) {
    const bool is_ours = path.starts_with("/.clcapture/") && !path.starts_with(HeaderSearch::kEmbeddedFolder);
    bool has_name = is_ours;
    const auto add = [&](SourceFile& file, const fs::path& folder) {
      const std::string name = is_ours ? "" : name_within(path, folder);
      has_name |= !name.empty();
      if (!name.empty() && std::ranges::count(file.findable, name) == 0) file.findable.push_back(name);
    };
    for (const std::string& folder : search.folders()) add(tree[0], folder);
    for (size_t index = 1; index < tree.size(); ++index)
      add(tree[index], fs::path(paths[index]).parent_path());
    if (!has_name)
      problem =
          fmt::format("__has_include behind a macro may have looked for '{}', which replay cannot put there",
                      printable(path));
  }
  return problem;
}

}  // namespace clc::frontend
