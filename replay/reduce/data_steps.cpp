#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "common/values/values.hpp"
#include "replay/plan/minimize.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

using format::Id;
using Region = Specimen::Region;

bool is_named_by_argument(const Specimen& specimen, const Region& region) {
  return std::ranges::any_of(specimen.arguments, [&](const format::Argument& argument) {
    return argument.names_memory() && specimen.shares_allocation(region, argument.id);
  });
}

bool points_into(std::string_view bytes, const format::Memory& target) {
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    if (load<uint64_t>(&bytes[at]) - target.address <= target.size) return true;
  }
  return false;
}

// The regions' memory that the arguments lead to, through any chain of pointers.
std::set<Id> reachable_memory(const Specimen& specimen) {
  std::set<Id> reached;
  std::vector<std::string_view> unread;
  for (const format::Argument& argument : specimen.arguments) unread.emplace_back(argument.bytes);
  const auto reach = [&](const auto& is_reached) {
    for (const Region& region : specimen.regions) {
      if (reached.contains(region.memory) || !is_reached(region)) continue;
      reached.insert(region.memory);
      unread.emplace_back(*region.before);
    }
  };
  reach([&](const Region& region) {
    return is_named_by_argument(specimen, region) || !specimen.memory.at(region.memory).variable.empty();
  });
  while (!unread.empty()) {
    const std::string_view bytes = unread.back();
    unread.pop_back();
    reach([&](const Region& region) {
      return points_into(bytes, specimen.memory.at(specimen.memory.at(region.memory).allocation));
    });
  }
  return reached;
}

// The least of `unit` times a power of two that `works` takes, given that it takes `now`.
template <typename Works>
void search_down(uint64_t now, uint64_t unit, Works works) {
  if (now <= unit || works(unit)) return;
  int low = 1;
  for (int high = std::bit_width((now - 1) / unit); low < high;) {
    const int middle = (low + high) / 2;
    if (works(unit << middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
}

// Null if something else lies in the part that would go.
std::optional<Specimen> with_buffer_cut(Specimen specimen, size_t index, uint64_t size) {
  const Region& region = specimen.regions[index];
  const uint64_t end = specimen.memory.at(region.memory).offset + size;
  const auto is_beside = [&](const Region& other) {
    return specimen.shares_allocation(region, other.memory);
  };
  if (std::ranges::count_if(specimen.regions, is_beside) > 1) return std::nullopt;
  for (auto& [id, view] : specimen.memory) {
    if (!specimen.shares_allocation(region, id)) continue;
    if (view.offset >= end || view.kind == format::MemoryKind::Image) return std::nullopt;
    view.size = std::min(view.size, end - view.offset);
  }
  for (const format::Argument& argument : specimen.arguments) {
    if (argument.names_memory() && argument.offset >= specimen.memory.at(argument.id).size)
      return std::nullopt;
  }
  return specimen;
}

Specimen with_image_cut(Specimen specimen, size_t index, uint64_t width, uint64_t height) {
  Region& region = specimen.regions[index];
  format::Memory& image = specimen.memory.at(region.memory);
  std::string pixels;
  for (uint64_t row = 0; row < height; ++row)
    pixels += region.before->substr(row * image.width * image.pixel_size, width * image.pixel_size);
  std::tie(image.width, image.height, image.size) = std::tuple(width, height, pixels.size());
  region.before = std::make_shared<std::string>(std::move(pixels));
  return specimen;
}

void cut_region(Shrinker& shrinker, size_t index) {
  const auto memory = [&] {
    return shrinker.specimen().memory.at(shrinker.specimen().regions[index].memory);
  };
  if (memory().kind != format::MemoryKind::Image) {
    return search_down(memory().size, shrinker.specimen().regions[index].element_size, [&](uint64_t size) {
      const std::optional<Specimen> cut = with_buffer_cut(shrinker.specimen(), index, size);
      return cut && shrinker.attempt(*cut);
    });
  }
  const auto is_view = [&](const auto& entry) { return entry.second.allocation == memory().id; };
  if (memory().image_type != CL_MEM_OBJECT_IMAGE2D ||
      std::ranges::count_if(shrinker.specimen().memory, is_view) > 1)
    return;
  search_down(memory().height, 1, [&](uint64_t height) {
    return shrinker.attempt(with_image_cut(shrinker.specimen(), index, memory().width, height));
  });
  search_down(memory().width, 1, [&](uint64_t width) {
    return shrinker.attempt(with_image_cut(shrinker.specimen(), index, width, memory().height));
  });
}

// Where each work-item has its own element, the elements that are left can move to the front.
void slide_to_origin(Shrinker& shrinker) {
  Specimen slid = shrinker.specimen();
  if (slid.offset.size() != 1 || slid.offset[0] == 0) return;
  for (Region& region : slid.regions) {
    const uint64_t size = slid.memory.at(region.memory).size;
    std::string bytes = region.before->substr(0, size);
    if (const uint64_t front = slid.offset[0] * region.element_size; front < size)
      std::rotate(bytes.begin(), bytes.begin() + front, bytes.end());
    region.before = std::make_shared<std::string>(std::move(bytes));
  }
  slid.offset.clear();
  shrinker.attempt(std::move(slid));
}

// Keeps the lower half or the upper one, for as long as either fails.
void halve_axis(Shrinker& shrinker, size_t axis) {
  const uint64_t group = shrinker.specimen().local.empty() ? 1 : shrinker.specimen().local[axis];
  const auto keep = [&](uint64_t skipped, uint64_t groups) {
    Specimen part = shrinker.specimen();
    part.global[axis] = groups * group;
    if (skipped > 0) {
      part.offset.resize(part.global.size());
      part.offset[axis] += skipped * group;
    }
    return shrinker.attempt(std::move(part));
  };
  search_down(shrinker.specimen().global[axis] / group, 1, [&](uint64_t groups) { return keep(0, groups); });
  for (uint64_t groups = 0; (groups = shrinker.specimen().global[axis] / group) > 1;) {
    if (!keep(groups / 2, groups - groups / 2) && !keep(0, groups / 2)) break;
  }
  if (shrinker.specimen().local.empty() || shrinker.specimen().global[axis] != group) return;
  Specimen singly = shrinker.specimen();
  singly.local[axis] = 1;
  if (group > 1 && shrinker.attempt(std::move(singly))) return halve_axis(shrinker, axis);
  search_down(group, 1, [&](uint64_t items) {
    Specimen part = shrinker.specimen();
    part.global[axis] = part.local[axis] = items;
    return shrinker.attempt(std::move(part));
  });
}

}  // namespace

Specimen without_unreachable(Specimen specimen) {
  const std::set<Id> reached = reachable_memory(specimen);
  specimen.forget_regions([&](const Region& region) { return !reached.contains(region.memory); });
  return specimen;
}

void drop_unreachable_allocations(Shrinker& shrinker) {
  Specimen lean = without_unreachable(shrinker.specimen());
  if (lean.regions.size() < shrinker.specimen().regions.size()) shrinker.attempt(std::move(lean));
}

void drop_arguments(Shrinker& shrinker) {
  const Specimen whole = shrinker.specimen();
  std::vector<size_t> buffers;
  for (size_t index = 0; index < whole.arguments.size(); ++index) {
    if (whole.arguments[index].names_memory() &&
        is_one_of(whole.declared[index].kind, {TypedArgument::Kind::kBuffer, TypedArgument::Kind::kPointer}))
      buffers.push_back(index);
  }
  minimized(buffers, [&](const std::vector<size_t>& kept) {
    Specimen lean = whole;
    for (const size_t index : buffers) {
      if (std::ranges::count(kept, index) == 0)
        lean.arguments[index] = {.kind = format::Argument::Kind::kEmpty, .size = sizeof(cl_mem)};
    }
    return shrinker.attempt(without_unreachable(std::move(lean)));
  });
}

void cut_work_size(Shrinker& shrinker) {
  for (size_t axis = shrinker.specimen().global.size(); axis-- > 0;) halve_axis(shrinker, axis);
  slide_to_origin(shrinker);
}

void cut_numbers(Shrinker& shrinker) {
  for (size_t index = 0; index < shrinker.specimen().arguments.size(); ++index) {
    const TypeRef type = shrinker.specimen().declared[index].type;
    const std::string bytes = shrinker.specimen().arguments[index].bytes;
    if (type->kind != Type::Kind::kScalar || is_floating(type->scalar) || bytes.size() != type->size)
      continue;
    // Larger ones are seeds, masks and addresses.
    const uint64_t value = scalar_bits(type->scalar, bytes_of(bytes).data());
    search_down(value < INT32_MAX ? value : 0, 1, [&](uint64_t smaller) {
      Specimen changed = shrinker.specimen();
      std::memcpy(changed.arguments[index].bytes.data(), &smaller, bytes.size());
      return shrinker.attempt(std::move(changed));
    });
  }
}

void cut_data(Shrinker& shrinker, uint64_t small_enough) {
  drop_unreachable_allocations(shrinker);
  for (size_t index = 0; index < shrinker.specimen().regions.size(); ++index) {
    const Specimen& now = shrinker.specimen();
    if (now.memory.at(now.regions[index].memory).size > small_enough) cut_region(shrinker, index);
  }
}

}  // namespace clc::replay
