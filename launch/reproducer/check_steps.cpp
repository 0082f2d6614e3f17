#include <algorithm>

#include "common/base/c_literal.hpp"
#include "common/base/text.hpp"
#include "launch/array_layout.hpp"
#include "launch/reproducer/field_table.hpp"
#include "launch/reproducer/script.hpp"

namespace clc::reproducer {
namespace {

// An argument that repeats another may have other rules, so each is checked.
std::vector<Stretch> stretches_to_check(const LaunchPlan& plan) {
  std::vector<Stretch> stretches = plan.stretches;
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.size() == 0; });
  return stretches;
}

void excuse_blanks(Script& script, const StoredBytes& expected) {
  const format::Marks* all = expected.marks();
  if (all == nullptr || !all->are_any()) return;
  const std::vector<format::Mark> marks = expected.reader->marks(*all, expected.offset, expected.size);
  if (std::ranges::count(marks, format::Mark::kWritten) == std::ssize(marks)) return;
  script.call("allow_unwritten", {script.side_file("unwritten", text_of(std::as_bytes(std::span(marks))))});
}

void allow_rounding(Script& script, const Expectation& expected) {
  const auto table_for = [&](bool is_foreign) {
    return script.rounding.table_of(expected.allocation->id, expected.offset, expected.range, is_foreign);
  };
  const std::array tables{table_for(false), table_for(true)};
  const auto file = [&](const std::string& table) {
    return table.empty() ? script.language.null() : script.side_file("rounding", table);
  };
  if (!tables[0].empty() || !tables[1].empty())
    script.call("allow_rounding", {file(tables[0]), file(tables[1])});
}

}  // namespace

std::string fields_variable(Script& script, const Standard& standard) {
  auto& tables = script.field_tables;
  std::vector<std::string> rows;
  for (const FieldRun& run : field_runs(*standard.type)) {
    const Allowance allowed = standard.allowance(run.scalar);
    rows.push_back(fmt::format("{}, '{}', {}, {}, {}, {}, {}, {}, {}, {}, {:d}",
                               c_string_literal(printable(run.path)), kind_letter(run.scalar),
                               size_of(run.scalar), run.offset, run.count, run.stride, allowed.rtol,
                               allowed.atol, allowed.ulp, allowed.rounding, allowed.is_by_noise));
  }
  const auto [entry, is_new] = tables.try_emplace(rows, "fields" + std::to_string(tables.size()));
  if (!is_new) return entry->second;
  script.lines.push_back(script.language.comment(
      comment_text(standard.type->name) +
      ": name, kind, size, offset, count, stride, rtol, atol, ulp, rounding, measured"));
  for (const std::string& line : script.language.field_table(entry->second, rows))
    script.lines.push_back(line);
  return entry->second;
}

void add_check(Script& script, const Expectation& expected) {
  const Standard standard = script.rounding.applied_to(expected.standard);
  const std::string name = c_string_literal(printable(expected.name));
  if (standard.ignored) return script.call("ignore", {name});
  const std::string fields = fields_variable(script, standard);
  if (expected.range.after) excuse_blanks(script, *expected.range.after);
  allow_rounding(script, expected);
  if (standard.unordered) script.call("allow_any_order", {});
  if (standard.norm && (holds_floats(*standard.type) || standard.covers_integers))
    script.call("allow_norm", {fmt::format("{}", *standard.norm)});
  script.call("check", {name, script.variables.at(expected.allocation), std::to_string(expected.offset),
                        expected.file, std::to_string(standard.type->size), fields,
                        c_string_literal(printable(untyped_remark(
                            standard.type == expected.range.type ? expected.range.why_untyped : "")))});
}

void add_check_steps(Script& script) {
  const LaunchPlan& plan = *script.plan;
  const std::vector<Stretch> stretches = stretches_to_check(plan);
  std::string reason = plan.why_unverifiable();
  if (reason.empty() &&
      std::ranges::all_of(stretches, [](const Stretch& each) { return each.standard.ignored; }))
    reason = "rules ignore all of its memory";
  if (!reason.empty()) return script.call("return unverified", {c_string_literal(printable(reason))});

  // The tables first, so that the checks stand together.
  for (const Stretch& stretch : stretches) {
    if (!stretch.standard.ignored) fields_variable(script, script.rounding.applied_to(stretch.standard));
  }
  for (const Stretch& stretch : stretches) {
    const std::string file =
        stretch.standard.ignored
            ? ""
            : script.data_file(stretch, stretch.changed() ? Moment::kAfter : Moment::kBefore);
    add_check(script, {stretch.argument ? stretch.name : stretch.stem, stretch.allocation, stretch.offset,
                       file, stretch.standard, stretch});
  }
  script.return_verdict(plan.doubt().value_or(""));
}

}  // namespace clc::reproducer
