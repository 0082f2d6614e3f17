#include "inspect/diff/builds.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "frontend/frontend.hpp"
#include "frontend/text/options.hpp"
#include "inspect/diff/text_diff.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/program_text.hpp"

namespace clc::inspect {
namespace {

bool compiled_to(const format::Program& program, const format::Program& binary) {
  if (binary.build.origin != format::Origin::Binary || binary.build.files.empty()) return false;
  return std::ranges::all_of(binary.build.files, [&](const auto& file) {
    return std::ranges::find(program.binaries, file->file, &format::Binary::file) != program.binaries.end();
  });
}

// What a build consists of, in a form that can be matched with another's.
struct Ingredients {
  std::vector<std::string> options;
  std::map<std::string, std::string> files;  // headers go by their last name, since folders vary
  bool has_text = false;
};

void add_options(const format::Build& build, std::vector<std::string>& options) {
  for (const frontend::BuildOption& option : frontend::parse_options(build.options)) {
    // The headers that these led to are compared themselves.
    if ((option.names_folder() || option.flag == "-include") && build.header_problem.empty()) continue;
    const bool stands_apart = !option.value.empty() && option.flag.size() > 2 && !option.flag.ends_with('=');
    options.push_back(option.flag + (stands_apart ? " " : "") + option.value);
  }
  for (const auto& constant : build.specializations) {
    options.push_back(fmt::format("(specialization {} = {})", constant->id,
                                  format_value(*untyped_bytes(), std::as_bytes(std::span(constant->value)))));
  }
}

Ingredients ingredients_of(const Capture& capture, const format::Program& program) {
  Ingredients ingredients;
  if (!program.inputs.empty()) add_options(program.build, ingredients.options);
  const std::vector<const format::Program*> units = units_of(program);
  for (size_t i = 0; i < units.size(); ++i) {
    const format::Build& build = units[i]->build;
    add_options(build, ingredients.options);
    const bool is_source = build.origin == format::Origin::Source;
    for (const auto& file : build.files) {
      std::string bytes = capture.read_program_file(file->file);
      ingredients.has_text = ingredients.has_text || is_source || frontend::is_spirv(bytes);
      std::string name = !is_source                      ? (frontend::is_spirv(bytes) ? "SPIR-V" : "binary")
                         : &file == &build.files.front() ? "source"
                                                         : fs::path(file->name).filename().string();
      if (units.size() > 1) name = fmt::format("unit {}: {}", i, name);
      while (ingredients.files.contains(name)) name += '\'';
      ingredients.files.emplace(std::move(name), std::move(bytes));
    }
  }
  return ingredients;
}

FileChange compare_files(const std::string& name, const std::string& a, const std::string& b) {
  FileChange change{name};
  if (name.find("binary") != std::string::npos && (a + b).find('\0') != std::string::npos) {
    change.remark = "the bytes differ; capture with --reject-binaries to compare the source";
  } else if (frontend::is_spirv(a) && frontend::is_spirv(b)) {
    try {
      change.hunks = spirv_diff(a, b);
      if (change.hunks.empty()) change.remark = "only ids, order or the header differ";
    } catch (const Error& error) {
      change.remark = fmt::format("the bytes differ; {}", error.what());
    }
  } else if (frontend::is_spirv(a) || frontend::is_spirv(b)) {
    change.remark = a.empty() ? "only in B" : "only in A";
  } else {
    change.hunks = unified_diff(a, b);
    if (change.hunks.empty()) change.remark = "only line ends differ";
  }
  return change;
}

std::vector<std::string> words_missing(const std::vector<std::string>& words,
                                       const std::vector<std::string>& from) {
  std::vector<std::string> missing;
  for (const std::string& word : words) {
    if (std::ranges::find(from, word) == from.end()) missing.push_back(word);
  }
  return missing;
}

}  // namespace

std::optional<BuildChange> compare_builds(const Capture& a_capture, const format::Program& a,
                                          const Capture& b_capture, const format::Program& b) {
  BuildChange change{&a.portable(), &b.portable()};
  if (a.key == b.key || change.a->key == change.b->key) return std::nullopt;
  if (compiled_to(*change.a, b) || compiled_to(*change.b, a)) return std::nullopt;
  Ingredients from = ingredients_of(a_capture, *change.a);
  Ingredients to = ingredients_of(b_capture, *change.b);
  change.options_removed = words_missing(from.options, to.options);
  change.options_added = words_missing(to.options, from.options);
  if (from.options != to.options && change.options_removed.empty() && change.options_added.empty()) {
    change.remarks.emplace_back("the options are in another order");
  }
  if (from.has_text != to.has_text) {
    change.remarks.push_back(fmt::format("{} has no text to compare: {}", from.has_text ? "B" : "A",
                                         why_no_text(from.has_text ? *change.b : *change.a)));
    return change;
  }
  for (const auto& [name, bytes] : to.files) from.files.try_emplace(name);
  for (const auto& [name, bytes] : from.files) {
    if (bytes != to.files[name]) change.files.push_back(compare_files(name, bytes, to.files[name]));
  }
  if (from.options == to.options && change.files.empty()) return std::nullopt;
  return change;
}

}  // namespace clc::inspect
