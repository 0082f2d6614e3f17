#include "launch/change/source_edit.hpp"

#include <algorithm>
#include <tuple>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"
#include "frontend/text/options.hpp"
#include "frontend/text/source_files.hpp"

namespace clc {
namespace {

using HeadersByName = std::map<std::string, const SourceFile*>;

using IncludedNames = std::map<const Include*, std::string>;

// How a tree's files ask for each other, once all are in one folder.
struct Inclusions {
  IncludedNames names;  // empty where a macro gave it
  // That folder has no next one, so #include_next and __has_include_next get a name of their own to look for.
  std::map<const SourceFile*, std::string> texts;
};

Inclusions inclusions_of(const SourceTree& tree) {
  Inclusions found;
  if (tree.size() < 2) return found;
  const std::vector<frontend::Outline> outlines = frontend::outlines_of(tree);
  for (size_t index = 0; index < tree.size(); ++index) {
    const SourceFile& file = tree[index];
    std::string& text = found.texts[&file];
    size_t copied = 0;
    for (const Include& include : file.includes) {
      const frontend::Directive* directive =
          include.length > 0 ? outlines[index].at(include.offset) : nullptr;
      if (directive == nullptr) continue;
      std::string header = directive->header();
      bool is_next = directive->name == "include_next";
      for (const frontend::HeaderTest& test : directive->header_tests()) {
        if (test.offset == include.offset) std::tie(header, is_next) = std::pair(test.header, test.is_next);
      }
      std::string& name = found.names[&include];
      if (header.size() > 1) name = header.substr(1, header.size() - 2);
      if (!is_next || index == 0) continue;
      name = fmt::format("next{}/header.h", include.file);
      text.append(file.text, copied, include.offset - copied)
          .append(directive->includes() ? "#include <" + name + ">" : "1");
      copied = include.offset + include.length;
    }
    text.append(file.text, copied);
  }
  return found;
}

// Puts each header where its #include will find it again: two may have one name, in different folders.
HeadersByName where_included(const SourceTree& tree, IncludedNames& names) {
  HeadersByName placed;
  std::vector<std::pair<fs::path, const SourceFile*>> pending{{"", tree.data()}};
  for (size_t next = 0; next < pending.size() && next < 16 * tree.size(); ++next) {
    const auto [place, file] = pending[next];
    for (const Include& include : file->includes) {
      const SourceFile& header = tree.at(include.file);
      const std::string& name = names[&include];
      const bool lay_beside = (fs::path(file->name).parent_path() / name).lexically_normal() == header.name;
      const fs::path own = name.empty() ? header.name
                           : lay_beside ? (place.parent_path() / name).lexically_normal().string()
                                        : name;
      if (placed.emplace(own, &header).second) pending.emplace_back(own, &header);
    }
  }
  return placed;
}

// An edit may also name a header as it was found, or as any #include did.
std::vector<SourceFile> captured_headers(const SourceTree& tree) {
  auto [names, texts] = inclusions_of(tree);
  HeadersByName by_name = tree.empty() ? HeadersByName() : where_included(tree, names);
  for (const SourceFile& file : tree) {
    for (const Include& include : file.includes) {
      const SourceFile& header = tree.at(include.file);
      by_name.emplace(header.name, &header);
      if (const std::string& name = names[&include]; !name.empty()) by_name.emplace(name, &header);
    }
  }
  std::vector<SourceFile> headers;
  headers.reserve(by_name.size());
  for (const auto& [name, header] : by_name)
    headers.push_back({name, texts[header], {}, header->name_for_compiler()});
  for (const SourceFile& file : tree) {
    const fs::path folder = &file == tree.data() ? "" : fs::path(file.name).parent_path();
    for (const std::string& name : file.findable)
      headers.push_back({folder / name, std::string(frontend::kUnsavedHeader)});
  }
  return headers;
}

// Signedness aside, which changes no bits and which SPIR-V does not record.
bool same_scalar(Scalar a, Scalar b) { return size_of(a) == size_of(b) && is_floating(a) == is_floating(b); }

bool same_layout(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.size != b.size || !same_scalar(a.scalar, b.scalar) || a.count != b.count)
    return false;
  if (a.element && b.element) return same_layout(*a.element, *b.element);
  return std::ranges::equal(a.fields, b.fields, [](const Field& left, const Field& right) {
    return left.offset == right.offset && same_layout(*left.type, *right.type);
  });
}

// Reading a buffer through wider vectors, or from constant memory, changes nothing for the caller.
bool takes_same_argument(const Parameter& was, const Parameter& now) {
  using Kind = Parameter::Kind;
  const auto unified = [](Kind kind) { return kind == Kind::kConstant ? Kind::kGlobal : kind; };
  if (unified(was.kind) != unified(now.kind)) return false;
  if (was.kind == Kind::kImage) return was.type_name == now.type_name;
  if (was.kind == Kind::kLocal || same_layout(*was.type, *now.type)) return true;
  if (was.type->kind == Type::Kind::kBytes || now.type->kind == Type::Kind::kBytes) {
    return was.kind != Kind::kValue || was.type->size == now.type->size || was.type->size == 1;
  }
  const auto is_numeric = [](const Type& type) { return type.kind <= Type::Kind::kVector; };
  return was.kind != Kind::kValue && is_numeric(*was.type) && is_numeric(*now.type) &&
         same_scalar(was.type->scalar, now.type->scalar);
}

std::string declaration_of(const Parameter& parameter, const Parameter& other) {
  const bool same_words = parameter.type_name == other.type_name;
  const char* space = parameter.kind == Parameter::Kind::kLocal ? "local " : "";
  const std::string meaning = same_words ? fmt::format(" (of {})", parameter.type->name) : "";
  return fmt::format("'{}{}'{}", space, trim(parameter.type_name + " " + parameter.name), meaning);
}

}  // namespace

SourceEdit source_edit(const fs::path& path, std::string text) {
  SourceEdit edit{path, std::move(text)};
  if (frontend::is_spirv(edit.text)) return edit;
  if (edit.text.starts_with("\xEF\xBB\xBF")) edit.text.erase(0, 3);
  // A source has NULs where the application counted its terminator, but not among its first letters.
  if (edit.text.find('\0') < 8 || edit.text.starts_with("\xFF\xFE") || edit.text.starts_with("\xFE\xFF")) {
    fail("{} is neither SPIR-V nor text; if it is UTF-16, save it as UTF-8", path.string());
  }
  if (trim(edit.text).empty()) fail("{} is empty", path.string());
  return edit;
}

std::string module_in(const SourceEdit& edit) {
  if (frontend::is_spirv_assembly(edit.text)) return frontend::assemble_spirv(edit.text);
  return frontend::is_spirv(edit.text) ? edit.text : "";
}

std::string first_error_in(const std::string& log) {
  for (const std::string& line : split(log, '\n')) {
    if (lowercase(line).find("error") != std::string::npos) return std::string(trim(line));
  }
  return "";
}

SourceTree tree_of_edit(const SourceEdit& edit, const SourceTree& original, const std::string& options,
                        const frontend::Macros& macros) {
  if (!frontend::may_include(edit.text, options)) return {{edit.path.string(), edit.text}};
  const fs::path folder = fs::absolute(edit.path).parent_path();
  std::vector<SourceFile> headers = captured_headers(original);
  std::erase_if(headers, [&](const SourceFile& header) {
    std::error_code ignored;
    return fs::path(header.name).is_relative() && fs::exists(folder / header.name, ignored);
  });
  SourceTree tree = frontend::resolve_includes(
      edit.text, fmt::format("-I {} {}", frontend::option_word(folder.string()), options), macros, headers);
  tree.at(0).name = edit.path.string();
  return tree;
}

bool add_found_headers(SourceTree& tree, std::string problem, const std::string& options,
                       const frontend::Macros& macros) {
  if (problem.empty() && !frontend::has_option(options, "-include")) return false;
  std::string forced;
  for (const Include& include : tree.at(0).includes) {
    if (include.length == 0) forced += "-include " + frontend::option_word(tree.at(include.file).name) + " ";
  }
  SourceTree found =
      frontend::resolve_includes(tree[0].text, forced + options, macros, captured_headers(tree), &problem);
  if (!problem.empty()) fail("the options need all of the program's headers, but {}", problem);
  found.at(0).name = tree[0].name;
  tree = std::move(found);
  return true;
}

std::string signature_change(const Signature& captured, const Signature& edited) {
  const std::vector<Parameter>& was = captured.parameters;
  const std::vector<Parameter>& now = edited.parameters;
  const auto has = [](const std::vector<Parameter>& parameters, const std::string& name) {
    return !name.empty() && std::ranges::count(parameters, name, &Parameter::name) > 0;
  };
  for (size_t i = 0; i < std::max(was.size(), now.size()); ++i) {
    if (now.size() > was.size() && (i == was.size() || !has(was, now[i].name))) {
      return fmt::format("parameter {} '{}' is new, and the application gives it no value", i, now[i].name);
    }
    if (now.size() < was.size() && (i == now.size() || !has(now, was[i].name))) {
      return fmt::format("parameter {} '{}' is gone", i, was[i].name);
    }
    const bool moved = was[i].name != now[i].name && has(was, now[i].name) && has(now, was[i].name);
    if (moved || !takes_same_argument(was[i], now[i])) {
      return fmt::format("parameter {} was {} and is now {}", i, declaration_of(was[i], now[i]),
                         declaration_of(now[i], was[i]));
    }
  }
  return "";
}

}  // namespace clc
