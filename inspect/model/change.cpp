#include "inspect/model/change.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "launch/judge.hpp"

namespace clc::inspect {
namespace {

Change change_of(MemoryRange range, const Window& window) {
  Change change{.range = std::move(range)};
  const Type& type = *change.range.type;
  const StoredBytes& before = change.range.before;
  const std::optional<StoredBytes>& after = change.range.after;
  try {
    if (after) change.comparison = judge({change.range.type, {.ulp = 0}}, {before.hashed(), after->hashed()});
    const uint64_t elements = (before.size + type.size - 1) / type.size;
    change.from =
        std::min(window.from.value_or(change.changed() ? change.comparison->first_index : 0), elements);
    const uint64_t size = std::min(window.elements, elements) * type.size;
    change.before = before.read(change.from * type.size, size);
    if (after) change.after = after->read(change.from * type.size, size);
  } catch (const Error& error) {
    change.damage = error.what();
  }
  return change;
}

}  // namespace

std::string Change::summary() const {
  if (!damage.empty()) return "unreadable: " + damage;
  if (!comparison) return "";
  if (!changed()) return "unchanged";
  const char* noun = range.memory->kind == format::MemoryKind::Image                   ? "pixel"
                     : range.type->size == 1 && range.type->kind == Type::Kind::kBytes ? "byte"
                                                                                       : "element";
  return fmt::format("changed {} of {}, the first at [{}]{}", format_count(comparison->differing),
                     count_of(comparison->elements, noun), comparison->first_index, comparison->first_path);
}

std::string Change::quote(ByteView elements) const {
  const Type& type = *range.type;
  std::vector<std::string> values;
  for (uint64_t at = 0; at < elements.size(); at += type.size) {
    values.push_back(format_value(type, elements.subspan(at, std::min(type.size, elements.size() - at))));
  }
  if (from * type.size + elements.size() < range.before.size) values.emplace_back("...");
  return fmt::format("[{}] {}", from, join(values, ", "));
}

std::vector<Change> changes_of(const CapturedLaunch& launch, const Window& window) {
  std::vector<Change> changes;
  for (const MemoryRange& range : launch.ranges) {
    if (range.role != MemoryRange::Role::kOutOfReach)
      changes.push_back(change_of(range.as_indexed(), window));
  }
  return changes;
}

}  // namespace clc::inspect
