#include "frontend/text/source_files.hpp"

#include <algorithm>

#include "common/base/c_literal.hpp"
#include "common/base/error.hpp"
#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "frontend/text/directives.hpp"

namespace clc::frontend {
namespace {

constexpr std::string_view kHeaderStem = "header";

// The application's own names may be absolute, or clash. What is found beside a header needs a folder.
fs::path header_path(const SourceTree& tree, size_t index) {
  const std::string stem = fmt::format("{}{}", kHeaderStem, index);
  return fs::path(tree[index].findable.empty() ? "" : stem) / (stem + ".h");
}

std::string new_directive(const SourceTree& tree, const Include& include, std::string_view text) {
  std::string name = tree[include.file].name.substr(0, 200);
  std::ranges::replace_if(
      name,
      [](char letter) {
        return letter < ' ' || letter > '~' || letter == '*' || letter == '\\' || letter == '?';
      },
      '_');
  // In angle brackets, it is not looked for beside the including file.
  const IncludeKind kind = kind_of(include, text);
  std::string directive =
      kind == IncludeKind::kTest
          ? "1"
          : fmt::format("{} <{}> /* {} */", kind == IncludeKind::kImport ? "import" : "#include",
                        header_path(tree, include.file).string(), name);
  // Later lines keep their numbers.
  for (auto lines = std::ranges::count(text.substr(include.offset, include.length), '\n'); lines > 0; --lines)
    directive += " \\\n";
  return directive;
}

// `ahead` goes in front of it, and `name` is what its lines are then said to be of, unless that is empty.
std::string rewritten(const SourceTree& tree, const SourceFile& file, std::string ahead,
                      const std::string& name) {
  const std::string_view text = file.text;
  size_t copied = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  std::string body;
  for (const Include& include : file.includes) {
    const size_t begin = std::max<size_t>(include.offset, copied);
    if (begin + include.length > text.size() || include.file >= tree.size())
      fail("an #include in {} is out of place", printable(file.name));
    const std::string directive = new_directive(tree, include, text);
    if (include.length == 0) ahead += directive + "\n";
    body.append(text.substr(copied, begin - copied)).append(include.length == 0 ? "" : directive);
    copied = begin + include.length;
  }
  if (ahead.empty() && name.empty() && file.includes.empty()) return file.text;
  if (!ahead.empty() || !name.empty())
    ahead += name.empty() ? "#line 1\n" : "#line 1 " + c_string_literal(name) + "\n";
  return ahead.append(body).append(text.substr(copied));
}

// A name cannot be both a file and a folder.
bool has_room_for(const std::map<std::string, std::string>& files, const fs::path& path) {
  const auto inside = files.lower_bound(path.string() + "/");
  if (inside != files.end() && inside->first.starts_with(path.string() + "/")) return false;
  for (fs::path folder = path; !folder.empty(); folder = folder.parent_path()) {
    if (files.contains(folder)) return false;
  }
  return true;
}

}  // namespace

size_t index_of_laid_out(const std::string& path) {
  const std::string stem = fs::path(path).stem();
  return stem.starts_with(kHeaderStem) ? std::strtoul(&stem[kHeaderStem.size()], nullptr, 10) : 0;
}

bool is_plain_header_name(std::string_view name) {
  constexpr size_t kLongest = 255;
  const fs::path path(name);
  return name.size() <= kLongest && name.find('\0') == std::string_view::npos && path.is_relative() &&
         path.has_filename() && path == path.lexically_normal() && name != "." && *path.begin() != "..";
}

SourceFiles lay_out_files(const SourceTree& tree, const SourceLayout& layout) {
  if (tree.empty()) fail("the program has no source");
  const bool sees_names = uses_file_macro(tree);
  // A driver has a name of its own for the source, which __FILE__ gave the application too.
  SourceFiles files{
      rewritten(tree, tree[0], layout.macros, layout.keeps_names && !sees_names ? tree[0].name : "")};
  for (size_t index = 1; index < tree.size(); ++index) {
    const SourceFile& file = tree[index];
    files.headers[header_path(tree, index)] =
        rewritten(tree, file, "", layout.keeps_names || sees_names ? file.name_for_compiler() : "");
  }
  for (size_t index = 0; index < tree.size(); ++index) {
    for (const std::string& name : tree[index].findable) {
      const fs::path path = index == 0 ? fs::path(name) : header_path(tree, index).parent_path() / name;
      if (is_plain_header_name(name) && has_room_for(files.headers, path))
        files.headers[path] = kUnsavedHeader;
    }
  }
  return files;
}

}  // namespace clc::frontend
