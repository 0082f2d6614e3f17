#include <algorithm>
#include <set>
#include <utility>

#include "common/base/text.hpp"
#include "frontend/outlines.hpp"
#include "replay/plan/source_items.hpp"
#include "replay/plan/source_text.hpp"

namespace clc::replay {
namespace {

struct NamedItem : SourceItem {
  std::set<std::string> defines;
  std::set<std::string> uses;
};

// Cuts a source into items. A declaration defines the names outside all brackets that a declarator could end
// with, and an enumeration those within it too.
class ItemCutter {
 public:
  explicit ItemCutter(std::string_view source) : source_(source), outline_(frontend::outline_of(source)) {}

  std::vector<NamedItem> cut() && {
    for (size_t at = 0; at < source_.size(); ++at) {
      const char letter = source_[at];
      if (const frontend::Directive* directive = outline_.at(at);
          directive != nullptr && at < directive->end) {
        add_directive(*directive);
        at = directive->end - 1;
      } else if (letter == '"' || letter == '\'') {
        at = end_of_literal(source_, at);
      } else if (is_name_letter(letter)) {
        at += add_name(at) - 1;
      } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
        add_punctuation(at);
      }
    }
    end_item(source_.size());
    return std::move(items_);
  }

 private:
  void add_directive(const frontend::Directive& directive) {
    const bool stands_alone = item_.uses.empty();
    if (directive.macro() != nullptr) item_.defines.insert(directive.macro()->text);
    for (size_t index = 2; index < directive.tokens.size(); ++index)
      item_.uses.insert(directive.tokens[index].text);
    item_.pastes |= directive.pastes();
    if (stands_alone) end_item(directive.end);
  }

  size_t add_name(size_t at) {
    const std::string name(name_at(source_.substr(at)));
    const size_t next = source_.find_first_not_of(" \t\r\n", at + name.size());
    const bool ends_declarator = next != std::string_view::npos &&
                                 std::string_view("([{=,;").find(source_[next]) != std::string_view::npos;
    const bool precedes_attribute =
        next != std::string_view::npos && source_.substr(next).starts_with("__attribute");
    if (depth_ == 0
            ? (ends_declarator || (precedes_attribute && item_.uses.contains("typedef"))) &&
                  !name.starts_with("__attribute") && name != "struct" && name != "union" && name != "enum"
            : is_enumeration_)
      item_.defines.insert(name);
    is_enumeration_ |= depth_ == 0 && name == "enum";
    item_.uses.insert(name);
    last_ = name.back();
    return name.size();
  }

  void add_punctuation(size_t at) {
    const char letter = source_[at];
    if (letter == '{' && depth_ == 0)
      is_function_ = last_ == ')' && !item_.uses.contains("typedef") && !has_initializer_;
    has_initializer_ |= letter == '=' && depth_ == 0;
    depth_ += bracket_step(letter);
    last_ = letter;
    if (depth_ == 0 && (letter == ';' || (letter == '}' && is_function_))) end_item(at + 1);
  }

  void end_item(size_t end) {
    for (const std::string& line : split(source_.substr(begin_, end - begin_), '\n')) {
      // A blank line ends a macro whose last line has a backslash.
      if (!trim(line).empty() || item_.text.ends_with("\\\n"))
        item_.text += line.substr(0, line.find_last_not_of(" \t\r") + 1) + "\n";
    }
    if (item_.text.ends_with("\\\n")) item_.text += "\n";
    if (!item_.text.empty()) items_.push_back(std::move(item_));
    item_ = {};
    begin_ = end;
    is_function_ = is_enumeration_ = has_initializer_ = false;
  }

  const std::string_view source_;
  const frontend::Outline outline_;
  std::vector<NamedItem> items_;
  NamedItem item_;
  size_t begin_ = 0;
  int depth_ = 0;
  char last_ = 0;
  bool is_function_ = false;
  bool is_enumeration_ = false;
  bool has_initializer_ = false;
};

}  // namespace

std::vector<SourceItem> items_for_kernel(std::string_view source, const std::string& kernel) {
  std::vector<NamedItem> items = ItemCutter(source).cut();
  std::set<std::string> used{kernel};
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (NamedItem& item : items) {
      const auto is_used = [&](const std::string& name) { return used.contains(name); };
      if (item.is_needed || (!item.defines.empty() && std::ranges::none_of(item.defines, is_used))) continue;
      item.is_needed = has_grown = true;
      used.merge(item.uses);
    }
  }
  return {items.begin(), items.end()};
}

}  // namespace clc::replay
