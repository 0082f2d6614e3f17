#include "launch/change/added_macros.hpp"

#include <algorithm>
#include <map>

#include "frontend/outlines.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"

namespace clc {
namespace {

using frontend::Outline;
using frontend::Token;

// "define" or "undef" where the mention is the name that such a directive is of; else empty.
std::string_view role_of(const Token& mention, const Outline& outline) {
  const frontend::Directive* directive = outline.at(mention.offset);
  const Token* macro = directive != nullptr ? directive->macro() : nullptr;
  return macro != nullptr && macro->offset == mention.offset ? std::string_view(directive->name) : "";
}

// Where each #define and #undef of the mentioned macros has its name, in order. One #undef is left out: the
// one behind a macro's last definition, where code goes on to use that name for something else.
std::vector<std::vector<size_t>> overridden_names(const std::vector<Outline>& outlines) {
  std::map<std::string, std::set<const Outline*>> definers;
  for (const Outline& outline : outlines) {
    for (const Token& mention : outline.mentions) {
      if (role_of(mention, outline) == "define") definers[mention.text].insert(&outline);
    }
  }
  std::vector<std::vector<size_t>> places;
  for (const Outline& outline : outlines) {
    std::set<std::string> defined_later;
    std::map<std::string, bool> is_next_in_code;
    std::vector<size_t>& own = places.emplace_back();
    for (auto mention = outline.mentions.rbegin(); mention != outline.mentions.rend(); ++mention) {
      const std::string& name = mention->text;
      const std::string_view role = role_of(*mention, outline);
      if (role == "define") defined_later.insert(name);
      const bool frees_name =
          !defined_later.contains(name) && is_next_in_code[name] && definers[name] == std::set{&outline};
      if (!role.empty() && !frees_name) own.push_back(mention->offset);
      is_next_in_code[name] = outline.at(mention->offset) == nullptr;
    }
    std::ranges::reverse(own);
  }
  return places;
}

// Renaming keeps the line numbers, and copes with a definition of several lines.
void rename_own_macros(SourceTree& tree, const std::vector<Outline>& outlines) {
  constexpr std::string_view kPrefix = "replaced_";
  const std::vector<std::vector<size_t>> places = overridden_names(outlines);
  for (size_t index = 0; index < tree.size(); ++index) {
    SourceFile& file = tree[index];
    const std::vector<size_t>& own = places.at(index);
    std::string text;
    size_t copied = 0;
    for (const size_t place : own) {
      text.append(file.text, copied, place - copied).append(kPrefix);
      copied = place;
    }
    file.text = text.append(file.text, copied);
    for (Include& include : file.includes)
      include.offset += kPrefix.size() * (std::ranges::lower_bound(own, include.offset) - own.begin());
  }
}

// Reserved names steer the headers that a driver brings.
bool may_be_the_drivers(const std::string& name) {
  return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("CL_");
}

}  // namespace

void yield_to_options(SourceTree& tree, std::string_view added) {
  const std::set<std::string> names = frontend::macros_defined_by(added);
  if (!names.empty()) rename_own_macros(tree, frontend::outlines_of(tree, {names.begin(), names.end()}));
}

std::set<std::string> unread_macros(SourceTree tree, std::string_view own, std::string_view added,
                                    const frontend::Macros& device) {
  std::set<std::string> unread = frontend::macros_defined_by(added);
  std::erase_if(unread, may_be_the_drivers);
  std::set<std::string> repeated;
  for (const frontend::BuildOption& option : frontend::parse_options(own))
    repeated.insert(option.as_directive());
  for (const frontend::BuildOption& option : frontend::parse_options(added)) {
    if (repeated.contains(option.as_directive())) unread.erase(option.macro());
  }
  if (unread.empty()) return {};
  const std::string options = with_added_options(own, added);
  SourceTree with_options = tree;
  std::string& definitions = with_options.emplace_back().text;
  for (const frontend::BuildOption& option : frontend::parse_options(options))
    definitions += option.as_directive();
  const std::vector<Outline> outlines = frontend::outlines_of(with_options, {unread.begin(), unread.end()});
  bool pastes = false;
  for (const Outline& outline : outlines) {
    pastes |= std::ranges::any_of(outline.directives, &frontend::Directive::pastes);
    for (const Token& mention : outline.mentions) {
      if (role_of(mention, outline).empty()) unread.erase(mention.text);
    }
  }
  if (unread.empty() || !pastes) return unread;
  // Only the preprocessor knows which names it pastes together.
  rename_own_macros(tree, outlines);
  const std::vector<std::string> unused =
      frontend::unused_macros(tree, options, device, {unread.begin(), unread.end()});
  return {unused.begin(), unused.end()};
}

}  // namespace clc
