#include "common/base/c_literal.hpp"
#include "common/base/text.hpp"
#include "inspect/export/reproducer/field_table.hpp"
#include "inspect/export/reproducer/script.hpp"
#include "launch/compare.hpp"

namespace clc::inspect {
namespace {

// The variable of each table of fields, by its rows.
using FieldTables = std::map<std::vector<std::string>, std::string>;

std::string fields_variable(Script& script, const Type& type, FieldTables& tables) {
  std::vector<std::string> rows;
  for (const FieldRun& run : field_runs(type)) {
    rows.push_back(fmt::format("{}, '{}', {}, {}, {}, {}, {}, {}", c_string_literal(printable(run.path)),
                               kind_letter(run.scalar), size_of(run.scalar), run.offset, run.count,
                               run.stride, run.pool, default_rtol(run.scalar)));
  }
  const auto [entry, is_new] = tables.try_emplace(rows, "fields" + std::to_string(tables.size()));
  if (!is_new) return entry->second;
  script.lines.push_back(script.language.comment(comment_text(type.name) +
                                                 ": name, kind, size, offset, count, stride, pool, rtol"));
  for (const std::string& line : script.language.field_table(entry->second, rows))
    script.lines.push_back(line);
  return entry->second;
}

}  // namespace

void add_check_steps(Script& script) {
  const LaunchPlan& plan = script.plan;
  if (const std::string reason = plan.why_unverifiable(); !reason.empty()) {
    return script.call("return unverified", {c_string_literal(printable(reason))});
  }
  FieldTables tables;
  const std::vector<Stretch> stretches = plan.distinct_stretches();
  // The tables first, so that the checks stand together.
  for (const Stretch& stretch : stretches) fields_variable(script, *stretch.type, tables);
  for (const Stretch& stretch : stretches) {
    const std::string name = stretch.argument ? plan.arguments[*stretch.argument].name : stretch.stem;
    script.call("check", {c_string_literal(printable(name)), script.variables.at(stretch.allocation),
                          std::to_string(stretch.offset),
                          script.data_file(stretch, stretch.changed() ? Moment::kAfter : Moment::kBefore),
                          std::to_string(stretch.type->size), fields_variable(script, *stretch.type, tables),
                          c_string_literal(printable(untyped_remark(stretch.why_untyped)))});
  }
  const std::optional<std::string> doubt = plan.doubt();
  script.call("return verdict", {doubt ? c_string_literal(printable(*doubt)) : script.language.null()});
}

}  // namespace clc::inspect
