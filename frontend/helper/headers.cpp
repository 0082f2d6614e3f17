#include "frontend/helper/headers.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/helper/header_search.hpp"
#include "frontend/helper/lexed_outline.hpp"
#include "frontend/helper/probes.hpp"
#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/options.hpp"
#include "frontend/text/source_files.hpp"

namespace clc::frontend {
namespace {

constexpr size_t kMaxUnusedHeaders = 2000;
constexpr int kMaxParses = 16;

using IncludesByOffset = std::map<uint32_t, Include>;

struct Header : HeaderSearch::Found {
  std::string text;
  Outline outline;
  IncludesByOffset includes;
};

// One time that the preprocessor read a file.
struct Visit {
  uint32_t header = 0;
  uint32_t directive = 0;                // the offset of the #include, in the file before it
  size_t recursion = 0;                  // how many visits of the same file it is inside
  std::map<uint32_t, uint32_t> unusual;  // directives that led elsewhere than they first did
};

// Builds the tree from what clang included, and adds what other branches would include.
class TreeBuilder {
 public:
  TreeBuilder(const TranslationUnit& unit, const HeaderSearch& search) : unit_(unit), search_(search) {
    index_of(unit.source());
  }

  SourceTree run() {
    add_taken_includes();
    // Grows on the way.
    for (size_t next = 0; next != headers_.size();) add_other_includes(headers_[next++]);
    for (const Header& header : headers_) add_entry(header, {});
    add_unusual_visits();
    if (uses_file_macro(tree_)) {
      for (size_t index = 1; index < tree_.size(); ++index)
        tree_[index].file_macro = search_.file_macro(paths[index]);
    }
    return std::move(tree_);
  }

  // The paths of headers that clang missed and the search finds.
  std::vector<std::string> overlooked;
  std::string missing;
  std::vector<std::string> paths;  // of the tree's files
  std::set<std::string> names;     // that a directive may have looked for, in any branch
  bool includes_through_macro = false;
  bool tests_for_files = false;
  bool tests_through_macro = false;
  std::string beyond_replay;  // why some file may not be found again

 private:
  uint32_t add_header(const HeaderSearch::Found& found, std::string_view text, Outline outline) {
    headers_.push_back({found, std::string(text), std::move(outline)});
    return by_identity_[search_.identity(found.path)] = headers_.size() - 1;
  }

  uint32_t index_of(CXFile file, size_t next_folder = 0) {
    if (const auto known = by_file_.find(file); known != by_file_.end()) return known->second;
    const std::string path = string_of(clang_getFileName(file));
    const auto known = by_identity_.find(search_.identity(path));
    return by_file_[file] = known != by_identity_.end() ? known->second
                                                        : add_header({path, next_folder}, unit_.text_of(file),
                                                                     lexed_outline(unit_.text_of(file)));
  }

  static void link(Header& header, size_t begin, size_t end, uint32_t target) {
    header.includes.try_emplace(begin, Include{uint32_t(begin), uint32_t(end - begin), target});
  }

  // Where its Include begins, as IncludeKind has it.
  static size_t start_of(const Directive& directive) {
    return directive.name == "import" ? directive.tokens[1].offset : directive.offset;
  }

  void add_taken_includes() {
    for (const CXCursor& cursor : children_of(unit_.root())) {
      if (clang_getCursorKind(cursor) != CXCursor_InclusionDirective) continue;
      const Place place = place_of(clang_getCursorLocation(cursor));
      if (place.file == nullptr) continue;
      Header& includer = headers_[index_of(place.file)];
      const Directive* directive = includer.outline.at(place.offset);
      CXFile included = clang_getIncludedFile(cursor);
      const std::string name = string_of(clang_getCursorSpelling(cursor));
      const bool is_angled = directive != nullptr && directive->header().starts_with('<');
      const auto found = search_.find(is_angled ? '<' + name + '>' : '"' + name + '"', includer,
                                      directive != nullptr && directive->name == "include_next");
      if (included != nullptr && directive != nullptr) {
        link(includer, start_of(*directive), directive->operand_end(),
             index_of(included, found ? found->next_folder : 0));
        continue;
      }
      if (missing.empty()) missing = fmt::format("the header '{}' was not found", printable(name));
      if (found) overlooked.push_back(found->path);
    }
  }

  std::optional<uint32_t> add_unused_header(std::string_view operand, const Header& includer, bool is_next) {
    const auto found = search_.find(operand, includer, is_next);
    if (!found) return std::nullopt;
    if (const auto known = by_identity_.find(search_.identity(found->path)); known != by_identity_.end()) {
      return known->second;
    }
    const std::optional<std::string> text = search_.read(found->path);
    if (!text || ++unused_ > kMaxUnusedHeaders) return std::nullopt;
    // Pasted into a branch that is not taken, an unbalanced file would still break the program.
    Outline outline = lexed_outline(*text);
    return outline.balanced ? std::optional(add_header(*found, *text, std::move(outline))) : std::nullopt;
  }

  void add_other_includes(Header& header) {
    for (const Directive& directive : header.outline.directives) {
      for (const HeaderTest& test : directive.header_tests()) add_test(header, test);
      if (directive.name == "embed") beyond_replay = "the file that an #embed names is not saved";
      if (!directive.includes()) continue;
      const std::string operand = directive.header();
      includes_through_macro |= operand.empty();
      if (operand.size() > 1) names.insert(operand.substr(1, operand.size() - 2));
      if (header.includes.contains(start_of(directive))) continue;
      if (const auto target = add_unused_header(operand, header, directive.name == "include_next"))
        link(header, start_of(directive), directive.operand_end(), *target);
    }
  }

  // Without the file on disk, a __has_include would silently choose the other branch.
  void add_test(Header& header, const HeaderTest& test) {
    tests_for_files = true;
    tests_through_macro |= test.header.empty();
    if (test.header.empty() && test.is_next)
      beyond_replay = "__has_include_next behind a macro cannot be answered again";
    const auto found = search_.find(test.header, header, test.is_next);
    if (!found) return;
    std::optional<uint32_t> target = add_unused_header(test.header, header, test.is_next);
    // The answer is all that a replay needs of a file that cannot be saved.
    if (!target) {
      headers_.push_back({*found, std::string(kUnsavedHeader)});
      target = headers_.size() - 1;
    }
    link(header, test.offset, test.end, *target);
  }

  uint32_t add_entry(const Header& header, const std::map<uint32_t, uint32_t>& unusual) {
    tree_.push_back({HeaderSearch::display_name(header.path), header.text, includes_of(header, unusual)});
    paths.push_back(header.path);
    return tree_.size() - 1;
  }

  static std::vector<Include> includes_of(const Header& header, const std::map<uint32_t, uint32_t>& unusual) {
    std::vector<Include> includes;
    for (auto [offset, include] : header.includes) {
      if (unusual.contains(offset)) include.file = unusual.at(offset);
      includes.push_back(include);
    }
    return includes;
  }

  // A directive whose operand is a macro can lead to another file each time. Such a visit gets an entry of
  // its own, as does each level of a recursion.
  void add_unusual_visits() {
    visits_.emplace_back();
    const auto on_visit = [](CXFile file, CXSourceLocation* stack, unsigned depth, CXClientData builder) {
      if (depth > 0) static_cast<TreeBuilder*>(builder)->enter(file, place_of(stack[0]), depth);
    };
    clang_getInclusions(unit_.get(), on_visit, this);
    while (visits_.size() > 1) leave();
    tree_[0].includes = includes_of(headers_[0], visits_[0].unusual);
  }

  void enter(CXFile file, Place from, size_t depth) {
    if (!by_file_.contains(file) || !by_file_.contains(from.file)) return;
    const uint32_t includer = by_file_[from.file];
    while (visits_.size() > 1 && (visits_.size() > depth || visits_.back().header != includer)) leave();
    const Directive* directive = headers_[includer].outline.at(from.offset);
    if (directive == nullptr) return;
    const size_t recursion = std::ranges::count(visits_, by_file_[file], &Visit::header);
    visits_.push_back({by_file_[file], uint32_t(start_of(*directive)), recursion});
  }

  void leave() {
    const Visit visit = std::move(visits_.back());
    visits_.pop_back();
    uint32_t entry = visit.header;
    if (visit.recursion > 0 || !visit.unusual.empty()) {
      const auto [found, is_new] = variants_.try_emplace({visit.header, visit.recursion, visit.unusual});
      if (is_new) found->second = add_entry(headers_[visit.header], visit.unusual);
      entry = found->second;
    }
    const IncludesByOffset& usual = headers_[visits_.back().header].includes;
    const auto first = usual.find(visit.directive);
    if (first != usual.end() && first->second.file != entry) visits_.back().unusual[visit.directive] = entry;
  }

  const TranslationUnit& unit_;
  const HeaderSearch& search_;
  std::deque<Header> headers_;
  std::map<std::string, uint32_t> by_identity_;
  std::map<CXFile, uint32_t> by_file_;
  size_t unused_ = 0;
  std::vector<Visit> visits_;
  std::map<std::tuple<uint32_t, size_t, std::map<uint32_t, uint32_t>>, uint32_t> variants_;
  SourceTree tree_;
};

std::vector<std::string> deciding_paths(const TreeBuilder& built, const Request& request) {
  if (built.tests_for_files) return {};
  std::set<std::string> names = built.names;
  if (built.includes_through_macro) {
    // Any other name is some end of a header's path.
    for (const std::string& path : std::span(built.paths).subspan(1)) {
      for (size_t start = 0; start < path.size(); start = std::min(path.find('/', start), path.size()) + 1)
        names.insert(path.substr(start));
    }
  }
  const HeaderSearch search(request);
  std::set<fs::path> folders(search.folders().begin(), search.folders().end());
  for (const std::string& path : built.paths) folders.insert(fs::path(path).parent_path());
  std::set<std::string> deciding(built.paths.begin(), built.paths.end());
  for (const std::string& name : names) {
    for (const fs::path& folder : folders) deciding.insert(folder / name);
  }
  return {deciding.begin(), deciding.end()};
}

// Parses the source with each -include as a directive in front of it.
Reply parse_for_headers(const Request& request, std::vector<std::string> arguments) {
  std::string prefix;
  for (const BuildOption& option : parse_options(request.options)) {
    if (option.flag == "-include") prefix += fmt::format("#include \"{}\"\n", option.value);
  }
  std::string source = request.source;
  if (source.starts_with(kByteOrderMark))
    source.replace(0, kByteOrderMark.size(), kByteOrderMark.size(), ' ');

  HeaderSearch search(request);
  for (const std::string& argument : search.arguments()) arguments.push_back(argument);
  Reply reply;
  for (int parses = 0, respelled = 1; respelled > 0 && parses < kMaxParses; ++parses) {
    std::map<std::string, std::string> files = search.embedded();
    files[kSourcePath] = prefix + source;
    const TranslationUnit unit(
        arguments, files,
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies);
    TreeBuilder builder(unit, search);
    reply.tree = builder.run();
    reply.missing_header = builder.missing;
    for (const CompileError& error : unit.errors()) {
      if (reply.missing_header.empty() && error.text.starts_with("expected \"FILENAME\"")) {
        reply.missing_header = "an #include's macro gave no file name";
      }
    }
    if (request.options.find(kHasInclude) != std::string::npos)
      builder.tests_for_files = builder.tests_through_macro = true;
    if (reply.missing_header.empty() && builder.tests_through_macro)
      reply.missing_header =
          add_findable_names(reply.tree, builder.paths, search, files_found(arguments, files));
    if (reply.missing_header.empty()) reply.missing_header = builder.beyond_replay;
    reply.deciding_paths =
        reply.missing_header.empty() ? deciding_paths(builder, request) : std::vector<std::string>();
    respelled = 0;
    for (const std::string& path : builder.overlooked) respelled += search.add_spelling(path) ? 1 : 0;
  }

  reply.tree[0].text = request.source;
  for (Include& include : reply.tree[0].includes) {
    if (include.offset < prefix.size()) include.length = 0;
    include.offset -= std::min<size_t>(include.offset, prefix.size());
  }
  return reply;
}

}  // namespace

Reply find_headers(const Request& request) {
  std::vector<std::string> arguments = device_arguments(request);
  Reply reply = parse_for_headers(request, arguments);
  if (reply.missing_header.empty()) return reply;

  // Drivers disagree on whether the quotes of -DHEADER="a.h" belong to the macro.
  const size_t plain_count = arguments.size();
  for (const BuildOption& option : parse_options(request.options)) {
    const size_t quote = option.typed.find("=\"");
    if (option.flag != "-D" || quote == std::string::npos) continue;
    arguments.push_back("-D" + option.value.substr(0, option.value.find('=')) + option.typed.substr(quote));
  }
  if (arguments.size() == plain_count) return reply;
  Reply with_quotes = parse_for_headers(request, arguments);
  return with_quotes.missing_header.empty() ? with_quotes : reply;
}

}  // namespace clc::frontend
