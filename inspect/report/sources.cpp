#include "inspect/report/sources.hpp"

#include "frontend/text/options.hpp"
#include "inspect/model/program_text.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/build_options.hpp"

namespace clc::inspect {

Sources::Sources(const Capture& capture, CaptureTypes& types, size_t most_bytes)
    : capture_(capture), types_(types), room_(most_bytes) {}

size_t Sources::version_of(const results::Report& replay, const std::string& file) {
  if (replay.change.empty()) return 0;
  Version version{replay.change, file, replay.added_options};
  for (const results::EditedUnit& unit : replay.edits) {
    if (!unit.files.empty()) version.edits[unit.program] = unit.files;
  }
  const auto has_same_text = [](const auto& a, const auto& b) {
    return a.first == b.first &&
           std::ranges::equal(a.second, b.second, {}, &SourceFile::text, &SourceFile::text);
  };
  for (size_t i = 1; i < versions_.size(); ++i) {
    if (versions_[i].change == version.change &&
        std::ranges::equal(versions_[i].edits, version.edits, has_same_text))
      return i;
  }
  versions_.push_back(std::move(version));
  return versions_.size() - 1;
}

size_t Sources::add(const format::Program& program, size_t version) {
  Version& of = versions_.at(version);
  if (of.programs.contains(program.id())) return version;
  const auto is_edited = [&](const format::Program* unit) { return of.edits.contains(unit->id()); };
  if (!of.edits.empty() && std::ranges::none_of(units_of(program), is_edited)) return add(program);
  of.programs[program.id()] = list(program, of);
  return version;
}

Sources::Listed Sources::list(const format::Program& program, const Version& version) try {
  if (version.edits.empty() && version.change.starts_with("--source"))
    fail("{} does not hold the edit; replay it again", version.file);
  const std::vector<const format::Program*> units = units_of(program);
  std::vector<SourceTree> trees;
  for (const format::Program* unit : units) {
    const auto edit = version.edits.find(unit->id());
    trees.push_back(edit != version.edits.end() ? edit->second : text_of_unit(capture_, *unit));
  }
  if (!take_room(trees)) return {};
  Listed listed{.json = {{"files", Json::array()}, {"definitions", Json::object()}}};
  for (size_t i = 0; i < units.size(); ++i) {
    if (!trees[i].empty()) add_unit(*units[i], trees[i], version, units.size() == 1, listed);
  }
  if (listed.files.empty()) throw Error(why_no_text(program));
  return listed;
} catch (const Error& error) {
  return {.json = {{"problem", error.what()}}};
}

// The first program is there whatever its size.
bool Sources::take_room(const std::vector<SourceTree>& trees) {
  constexpr size_t kBytesOfAFile = 40;
  size_t bytes = 0;
  for (const SourceTree& tree : trees) {
    for (const SourceFile& file : tree) {
      if (bytes > room_.left()) break;
      bytes += kBytesOfAFile + (indices_.contains(file.text) ? 0 : packed_size(file.text));
    }
  }
  return room_.take(texts_.empty() ? std::min(bytes, room_.left()) : bytes);
}

size_t Sources::index_of(const std::string& text) {
  if (const auto known = indices_.find(text); known != indices_.end()) return known->second;
  const size_t index = texts_.size();
  return indices_[texts_.emplace_back(text).text()] = index;
}

void Sources::add_unit(const format::Program& unit, const SourceTree& tree, const Version& version,
                       bool is_alone, Listed& into) {
  const bool is_edited = version.edits.contains(unit.id());
  const bool is_spirv = frontend::is_spirv_assembly(tree.front().text);
  const SourceTree original = is_edited ? text_of_unit(capture_, unit) : SourceTree();
  const size_t first = into.files.size();
  for (const SourceFile& file : tree) {
    const bool is_main = &file == &tree.front();
    File& own = into.files.emplace_back(
        File{file.name.empty() ? "source" : file.name, file.name_for_compiler(), index_of(file.text)});
    if (is_main && own.compilers_name.empty())
      own.compilers_name = is_edited ? own.name : unit.build.files.at(0)->file;
    if (is_main && !is_alone) own.name += " of " + unit.id();
    Json entry{{"name", own.name}, {"text", own.text}, {"spirv", is_spirv}};
    const auto before = std::ranges::find_if(original, [&](const SourceFile& each) {
      return is_main || fs::path(each.name).filename() == fs::path(file.name).filename();
    });
    if (before != original.end() && before->text != file.text)
      entry["changed"] = texts_[own.text].lines_changed_from(SourceText(before->text));
    into.json["files"].push_back(std::move(entry));
  }
  const auto define = [&](const std::string& kernel, size_t file, uint64_t line) {
    into.json["definitions"][display_name(kernel)] = {{"file", file}, {"line", line}};
  };
  if (is_spirv) {
    for (const auto& [kernel, line] : texts_[into.files[first].text].entry_points())
      define(kernel, first, line);
    return;
  }
  for (const auto& [kernel, file, lines_below] : definitions_in(unit, tree, version)) {
    if (file < tree.size())
      define(kernel, first + file, texts_[into.files[first + file].text].line_count() - lines_below);
  }
}

// An added option may select another definition.
std::vector<frontend::Definition> Sources::definitions_in(const format::Program& unit, SourceTree tree,
                                                          const Version& version) try {
  if (version.options.empty() && !version.edits.contains(unit.id())) return types_.of(unit).definitions;
  yield_to_options(tree, version.options);
  const std::string own = frontend::in_common_spelling(unit.build.options, quirks_of(unit));
  return frontend::types_of_tree(tree, with_added_options(own, version.options),
                                 unit.device != nullptr ? unit.device->macros : frontend::Macros())
      .definitions;
} catch (const Error&) {
  return {};  // it opens at its top
}

Json Sources::find(const format::Program& program, size_t version, const results::SourceLine& place) {
  const std::vector<File>& files = versions_[version].programs.at(program.id()).files;
  const auto found = [&](size_t file, uint64_t line) -> Json {
    return {{"program", program.id()}, {"version", version}, {"file", file}, {"line", line}};
  };
  const auto find_renumbered = [&]() -> Json {
    for (size_t i = 0; i < files.size(); ++i) {
      if (const auto line = texts_[files[i].text].find_renumbered(place, files[i].compilers_name))
        return found(i, *line);
    }
    return nullptr;
  };
  // A build log gives no text to check by, so it cannot tell a file's linked parts or numberings apart.
  if (place.text.empty()) {
    if (!program.portable().inputs.empty()) return nullptr;
    if (Json renumbered = find_renumbered(); !renumbered.is_null()) return renumbered;
  }
  // Headers in two folders may share a name.
  for (const bool needs_whole_path : {true, false}) {
    for (size_t i = 0; i < files.size(); ++i) {
      if (needs_whole_path && files[i].compilers_name != place.file) continue;
      if (const auto line = texts_[files[i].text].find(place, files[i].compilers_name))
        return found(i, *line);
    }
  }
  return find_renumbered();
}

Json Sources::place_json(format::LaunchRef launch, size_t version, const results::SourceLine& place) {
  if (launch.launch == nullptr || place.line == 0) return nullptr;
  const format::Program* const program =
      launch.process->program_of(launch.process->kernel_of(*launch.launch));
  if (program == nullptr) return nullptr;
  Json found = find(*program, add(*program, version), place);
  // What is said of an edit may point into the original.
  return found.is_null() && version != 0 ? find(*program, add(*program), place) : found;
}

Json Sources::json() && {
  Json texts = Json::array();
  for (const SourceText& each : texts_) texts.push_back(each.text());
  Json versions = Json::array();
  for (Version& version : versions_) {
    std::map<std::string, Json> programs;
    for (auto& [id, listed] : version.programs) programs[id] = std::move(listed.json);
    versions.push_back({{"change", version.change}, {"file", version.file}, {"programs", programs}});
  }
  return {{"texts", std::move(texts)}, {"versions", std::move(versions)}};
}

}  // namespace clc::inspect
