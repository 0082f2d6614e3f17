#include "inspect/model/program_text.hpp"

#include <set>

#include "frontend/frontend.hpp"
#include "frontend/text/listing.hpp"

namespace clc::inspect {

std::vector<const format::Program*> units_of(const format::Program& program) {
  std::vector<const format::Program*> units;
  std::vector<const format::Program*> pending{&program};
  std::set<const format::Program*> seen;
  while (!pending.empty()) {
    const format::Program* next = &pending.back()->portable();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    if (next->inputs.empty()) units.push_back(next);
    pending.insert(pending.end(), next->inputs.rbegin(), next->inputs.rend());
  }
  return units;
}

SourceTree text_of_unit(const Capture& capture, const format::Program& unit) {
  if (unit.build.origin == format::Origin::Source) return capture.source_tree(unit);
  if (unit.build.files.empty() || !format::is_known(unit.build.origin)) return {};
  // Some drivers take SPIR-V as a binary, too.
  const std::string module = capture.read_program_file(unit.build.files.front()->file);
  if (!frontend::is_spirv(module)) return {};
  return {{.name = "module.spvasm", .text = frontend::disassemble_spirv(module)}};
}

Listing listing_of(const Capture& capture, const format::Program& program, bool with_headers) {
  Listing listing;
  const std::vector<const format::Program*> units = units_of(program);
  for (const format::Program* unit : units) {
    const SourceTree tree = text_of_unit(capture, *unit);
    if (tree.empty()) continue;
    if (units.size() > 1) listing.text += frontend::part_heading(unit->id());
    listing.text += with_headers && tree.size() > 1 ? frontend::flatten(tree) : tree.front().text;
    if (!with_headers) listing.headers_left_out += tree.size() - 1;
  }
  return listing;
}

std::string build_log(const Capture& capture, const format::Program& program) {
  std::string log;
  if (!program.result) return log;
  for (const std::string& file : program.result->logs) {
    if (!file.empty()) log += capture.read_program_file(file);
  }
  return log;
}

std::string why_no_text(const format::Program& program) {
  if (program.build.origin == format::Origin::BuiltIn) return "it is built into the device";
  if (program.build.origin == format::Origin::Il) return "its intermediate language is not SPIR-V";
  if (!format::is_known(program.build.origin)) return "it needs a newer version of clcapture";
  return "the application loaded it as a binary; capture with --reject-binaries to get the source";
}

}  // namespace clc::inspect
