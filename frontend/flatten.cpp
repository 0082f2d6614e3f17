#include <algorithm>
#include <charconv>
#include <set>

#include "common/base/c_literal.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"

namespace clc::frontend {
namespace {

constexpr size_t kMaxIncludeDepth = 200;  // clang's own limit
constexpr size_t kMaxFlattenedSize = 64 << 20;

struct TooLarge {};

std::string line_marker(uint64_t line, std::string_view quoted_name) {
  return fmt::format("#line {} {}\n", line, quoted_name);
}

// Pastes each header in place of its #include, in every branch, since another device may take another. A
// header that can only be included once is left out wherever an earlier copy is sure to have been read.
class Flattener {
 public:
  // With `trust_guards`, what a guarded header includes counts as read once that header has been. That is
  // wrong only if something else defines the guard, which the text then checks for.
  Flattener(const SourceTree& tree, const std::vector<Outline>& outlines, bool trust_guards)
      : tree_(tree), outlines_(outlines), trust_guards_(trust_guards) {
    std::map<std::pair<std::string_view, std::string_view>, size_t> identities;
    for (const SourceFile& file : tree)
      identities_.push_back(identities.try_emplace({file.name, file.text}, identities_.size()).first->second);
    for (size_t file = 0; file < tree.size(); ++file) {
      for (const Directive& directive : outlines[file].directives) {
        if (directive.name == "undef") undefined_.insert(directive.operand());
      }
      for (const Include& include : tree[file].includes) {
        if (include.file >= tree.size()) fail("an #include names a header that is not there");
        if (kind_of(include, tree[file].text) == IncludeKind::kImport)
          imported_.insert(identities_[include.file]);
      }
    }
  }

  std::string run() {
    paste(0);
    return std::move(output_);
  }

 private:
  // How far one copy of a file has been written.
  struct Copy {
    size_t file = 0;
    std::string name;         // quoted
    uint64_t line_shift = 0;  // from the file's own #line
    size_t offset = 0;
    size_t next_include = 0;
    std::vector<size_t> branches;  // for each open conditional, the size of read_order_ at its start
    bool renumbered = false;
  };

  void write(std::string_view text) {
    output_ += text;
    if (output_.size() + work_ > kMaxFlattenedSize) throw TooLarge();
  }

  void copy_up_to(Copy& copy, size_t end) {
    if (end <= copy.offset) return;
    std::string text = tree_[copy.file].text.substr(copy.offset, end - copy.offset);
    // A compiler reads past a NUL in a header, but a driver may take one for the end of the source.
    std::replace(text.begin(), text.end(), '\0', ' ');
    write(text);
    copy.offset = end;
  }

  // Goes on after a directive, with the file's own line numbers.
  void resume_after(Copy& copy, const Directive& directive) {
    const std::string_view text = tree_[copy.file].text;
    write("\n" + line_marker(directive.next_line + copy.line_shift, copy.name));
    copy.offset = directive.end + (text.substr(directive.end).starts_with("\r\n") ? 2 : 1);
    copy.renumbered = true;
  }

  bool is_guarded(size_t file) const {
    return !outlines_[file].guard.empty() && !undefined_.contains(outlines_[file].guard);
  }

  std::string once_macro(size_t file) const { return fmt::format("CLCAPTURE_ONCE_{}", identities_[file]); }

  void note_as_read(size_t file) {
    if (read_.insert(identities_[file]).second) read_order_.push_back(identities_[file]);
  }

  void include(size_t file, bool is_import) {
    work_ += 16;  // so that even includes which write nothing come to an end
    const size_t identity = identities_[file];
    if (read_.contains(identity)) {
      if (!trust_guards_) return;
      write(fmt::format("#ifndef {}\n#error a header was wrongly left out of this branch\n#endif",
                        imported_.contains(identity) ? fmt::format("CLCAPTURE_READ_{}", identity)
                        : outlines_[file].once       ? once_macro(file)
                                                     : outlines_[file].guard));
      return;
    }
    // From its first #import on, a header is read only if it never was, whichever directive names it.
    if (is_import) {
      write(fmt::format("#define CLCAPTURE_IMPORTED_{}\n", identity));
      note_as_read(file);
    }
    if (imported_.contains(identity)) {
      write(
          fmt::format("#if !defined(CLCAPTURE_IMPORTED_{0}) || !defined(CLCAPTURE_READ_{0})\n#define "
                      "CLCAPTURE_READ_{0}\n",
                      identity));
    }
    if (std::find(open_.begin(), open_.end(), file) != open_.end()) {
      // Recursion that took place has an entry in the tree for each level.
      write("#error this header includes itself more deeply than it did when it was captured");
    } else {
      paste(file);
    }
    if (imported_.contains(identity)) write("\n\n#endif");
  }

  void paste(size_t file) {
    if (open_.size() > kMaxIncludeDepth) fail("headers nest more than {} deep", kMaxIncludeDepth);
    const Outline& outline = outlines_[file];
    const std::string& text = tree_[file].text;
    const bool once = file != 0 && std::ranges::any_of(outline.directives, &Directive::is_pragma_once);
    if ((once && outline.once) || is_guarded(file)) note_as_read(file);
    work_ += text.size() / 4 + tree_[file].includes.size();
    open_.push_back(file);
    Copy copy{.file = file,
              .name = c_string_literal(tree_[file].name_for_compiler()),
              .offset = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0};
    if (once) write(fmt::format("#ifndef {}\n", once_macro(file)));
    paste_forced_includes(copy);
    write(line_marker(1, copy.name));
    for (const Directive& directive : outline.directives) paste_directive(copy, directive, once);
    copy_up_to(copy, text.size());
    // The first line end may be spliced away by a backslash.
    write(once ? "\n\n#endif\n" : "\n");
    open_.pop_back();
  }

  void paste_forced_includes(Copy& copy) {
    for (const Include& forced : tree_[copy.file].includes) {
      if (forced.length != 0) break;
      include(forced.file, false);
      write("\n");
      ++copy.next_include;
    }
  }

  void paste_directive(Copy& copy, const Directive& directive, bool once) {
    const std::vector<Include>& includes = tree_[copy.file].includes;
    for (; copy.next_include < includes.size(); ++copy.next_include) {
      const Include& found = includes[copy.next_include];
      if (found.offset >= directive.end) break;
      if (found.offset < std::max(copy.offset, directive.offset)) fail("an #include is out of place");
      const IncludeKind kind = kind_of(found, tree_[copy.file].text);
      deny_next_headers(copy, directive, found.offset);
      copy_up_to(copy, kind == IncludeKind::kTest ? found.offset : directive.offset);
      if (kind != IncludeKind::kTest) {
        include(found.file, kind == IncludeKind::kImport);
        resume_after(copy, directive);
      } else {
        write("1");  // a __has_include
        copy.offset += found.length;
      }
    }
    deny_next_headers(copy, directive, directive.end);
    if (once && directive.is_pragma_once()) {
      copy_up_to(copy, directive.offset);
      write("#define " + once_macro(copy.file));
      resume_after(copy, directive);
    }
    if (copy.file != 0 && (directive.name == "if" || directive.name == "elif"))
      respell_neighbours(copy, directive);
    if (directive.is_line_marker()) follow_line_directive(copy, directive);
    follow_conditional(copy, directive);
  }

  // A __has_include_next that found nothing would, once pasted, search from the first folder again.
  void deny_next_headers(Copy& copy, const Directive& directive, size_t end) {
    for (const HeaderTest& test : directive.header_tests()) {
      if (copy.file == 0 || !test.is_next || test.header.empty() || test.offset < copy.offset ||
          test.end > end)
        continue;
      copy_up_to(copy, test.offset);
      write("0");
      copy.offset = test.end;
    }
  }

  // A pasted header no longer has its neighbours beside it, for a macro's __has_include to find.
  void respell_neighbours(Copy& copy, const Directive& directive) {
    const SourceFile& file = tree_[copy.file];
    for (const Token& token : directive.tokens) {
      if (token.offset < copy.offset || !token.text.starts_with('"')) continue;
      const std::string name = token.text.substr(1, token.text.size() - 2);
      const auto from_anywhere = std::ranges::find_if(
          tree_[0].findable, [&](const std::string& other) { return other.ends_with("/" + name); });
      if (from_anywhere != tree_[0].findable.end() && std::ranges::count(file.findable, name) > 0) {
        copy_up_to(copy, token.offset);
        write(c_string_literal(*from_anywhere));
        copy.offset = token.end;
      }
    }
  }

  static void follow_line_directive(Copy& copy, const Directive& directive) {
    const std::string operand =
        directive.name == "line" ? directive.operand() : directive.name + " " + directive.operand();
    uint32_t line = 0;
    const auto [end, error] = std::from_chars(operand.data(), operand.data() + operand.size(), line);
    if (error != std::errc()) return;
    copy.line_shift = line - directive.next_line;
    if (const std::string_view name = trim(end); name.starts_with('"'))
      copy.name = name.substr(0, name.rfind('"') + 1);
  }

  void follow_conditional(Copy& copy, const Directive& directive) {
    if (directive.opens_conditional()) copy.branches.push_back(read_order_.size());
    const bool ends = directive.name == "endif";
    if (copy.branches.empty() || !(ends || directive.continues_conditional())) return;
    const Outline& outline = outlines_[copy.file];
    const bool trusted = trust_guards_ && is_guarded(copy.file) && &directive == &outline.directives.back();
    for (; !trusted && read_order_.size() > copy.branches.back(); read_order_.pop_back()) {
      read_.erase(read_order_.back());
    }
    if (ends) copy.branches.pop_back();
    if (!copy.renumbered) return;
    // A #line in a branch that is not taken has no effect.
    copy_up_to(copy, directive.end);
    resume_after(copy, directive);
    copy.renumbered = !copy.branches.empty();
  }

  const SourceTree& tree_;
  const std::vector<Outline>& outlines_;
  const bool trust_guards_;
  std::vector<size_t> identities_;  // several entries of the tree can be one file
  std::set<size_t> imported_;       // anywhere
  std::set<std::string> undefined_;
  std::vector<size_t> open_;
  std::set<size_t> read_;
  std::vector<size_t> read_order_;
  std::string output_;
  size_t work_ = 0;
};

}  // namespace

std::string flatten(const SourceTree& tree) {
  if (tree.empty()) fail("the program has no source");
  if (tree[0].includes.empty()) return tree[0].text;
  const std::vector<Outline> outlines = outlines_of(tree);
  for (const bool trust_guards : {false, true}) {
    try {
      return Flattener(tree, outlines, trust_guards).run();
    } catch (const TooLarge&) {
      // Guarded headers that all include each other double the text at every level.
    }
  }
  fail("the source and its headers come to more than {}", format_bytes(kMaxFlattenedSize));
}

std::string without_line_markers(const std::string& flattened) {
  if (flattened.find("__LINE__") != std::string::npos || flattened.find("__FILE") != std::string::npos)
    return flattened;
  std::string text;
  size_t copied = 0;
  for (const Directive& directive : outline_of(flattened).directives) {
    if (!directive.is_line_marker()) continue;
    text.append(flattened, copied, directive.offset - copied);
    copied = directive.end;
  }
  return text.append(flattened, copied);
}

}  // namespace clc::frontend
