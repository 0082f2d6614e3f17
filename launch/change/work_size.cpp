#include "launch/change/work_size.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

// Empty unless it has one to three extents, each from 1 to `largest`.
WorkSize parse_extents(std::string_view text, std::string_view flag, uint64_t largest) {
  std::string list = lowercase(text);
  std::ranges::replace(list, 'x', ',');
  WorkSize size;
  for (const std::string& piece : split(list, ','))
    size.push_back(parse_number(piece, fmt::format("each size of {}", flag)));
  const auto is_sane = [&](uint64_t extent) { return extent > 0 && extent <= largest; };
  return size.size() <= 3 && std::ranges::all_of(size, is_sane) ? size : WorkSize();
}

}  // namespace

uint64_t items_in(const WorkSize& size) {
  return std::accumulate(size.begin(), size.end(), uint64_t{1}, std::multiplies());
}

bool divides(const WorkSize& local, const WorkSize& global) {
  return std::ranges::equal(local, global,
                            [](uint64_t part, uint64_t whole) { return part != 0 && whole % part == 0; });
}

bool exceeds(const WorkSize& size, const WorkSize& other) {
  return size.size() == other.size() && !std::ranges::equal(size, other, std::less_equal());
}

WorkSize rounded_up(WorkSize global, const WorkSize& local) {
  for (size_t axis = 0; axis < std::min(global.size(), local.size()); ++axis)
    global[axis] = (global[axis] + local[axis] - 1) / local[axis] * local[axis];
  return global;
}

WorkSize parse_local_size(std::string_view text) {
  if (lowercase(trim(text)) == "auto") return {};
  WorkSize size = parse_extents(text, "--local", 1 << 20);
  if (size.empty()) fail("--local takes one to three work-group sizes, like 16,16, or auto, not '{}'", text);
  return size;
}

WorkSize parse_global_size(std::string_view text) {
  WorkSize size = parse_extents(text, "--global", uint64_t{1} << 40);
  if (size.empty()) fail("--global takes one to three counts of work-items, like 1024,768, not '{}'", text);
  return size;
}

WorkSize parse_work_item(std::string_view text) {
  std::string_view list = trim(text);
  if (list.starts_with('(') && list.ends_with(')')) list = list.substr(1, list.size() - 2);
  WorkSize id;
  for (const std::string& piece : split(list, ','))
    id.push_back(parse_number(piece, "each number of --follow"));
  if (id.size() > 3 || id.size() != static_cast<size_t>(std::ranges::count(list, ',')) + 1)
    fail("--follow takes a work-item's global id, like 63 or 12,7, not '{}'", text);
  return id;
}

bool has_work_item(const WorkSize& global, const WorkSize& offset, const WorkSize& id) {
  const auto along = [](const WorkSize& size, size_t axis, uint64_t usual) {
    return axis < size.size() ? size[axis] : usual;
  };
  return std::ranges::all_of(std::array<size_t, 3>{0, 1, 2}, [&](size_t axis) {
    return along(id, axis, 0) >= along(offset, axis, 0) &&
           along(id, axis, 0) - along(offset, axis, 0) < along(global, axis, 1);
  });
}

uint64_t grown_local_bytes(uint64_t bytes, const WorkSize& own_group, const WorkSize& group) {
  const uint64_t items = std::max<uint64_t>(items_in(own_group), 1);
  return own_group.empty() ? bytes : bytes * ((items_in(group) + items - 1) / items);
}

}  // namespace clc
