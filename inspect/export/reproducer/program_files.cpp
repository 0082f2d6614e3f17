#include "inspect/export/reproducer/program_files.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/text/directives.hpp"
#include "inspect/export/reproducer/launch_plan.hpp"

namespace clc::inspect {
namespace {

// The application's own names may be absolute, or clash.
std::string header_file_name(size_t index) { return fmt::format("header{}.h", index); }

std::string new_directive(const SourceTree& tree, const Include& include, std::string_view original) {
  if (original.starts_with(frontend::kHasInclude)) return "1";
  std::string name = comment_text(tree[include.file].name);
  std::replace(name.begin(), name.end(), '*', '_');
  // Line numbers stay as they were, but for the line that an -include needs.
  const size_t line_ends = original.empty() ? 1 : std::ranges::count(original, '\n');
  return fmt::format("#include \"{}\" /* {} */{}", header_file_name(include.file), name,
                     std::string(line_ends, '\n'));
}

std::string with_local_includes(const SourceTree& tree, const SourceFile& file) {
  const std::string_view text = file.text;
  size_t copied = text.starts_with(frontend::kByteOrderMark) ? frontend::kByteOrderMark.size() : 0;
  std::string result;
  for (const Include& include : file.includes) {
    const size_t begin = std::max<size_t>(include.offset, copied);
    if (begin + include.length > text.size() || include.file >= tree.size()) {
      fail("an #include in {} is out of place", printable(file.name));
    }
    result += text.substr(copied, begin - copied);
    result += new_directive(tree, include, text.substr(begin, include.length));
    copied = begin + include.length;
  }
  return result.append(text.substr(copied));
}

}  // namespace

std::string write_source_files(const SourceTree& tree, const std::string& options, const std::string& stem,
                               OutputFolder& folder) {
  std::string own_options = frontend::without_include_options(options);
  folder.write(stem + ".cl", tree.size() == 1 ? tree[0].text : with_local_includes(tree, tree.at(0)));
  if (tree.size() == 1) return own_options;
  for (size_t index = 1; index < tree.size(); ++index) {
    folder.write(stem + "_headers/" + header_file_name(index), with_local_includes(tree, tree[index]));
  }
  return std::string(trim(fmt::format("-I {}_headers {}", stem, own_options)));
}

}  // namespace clc::inspect
